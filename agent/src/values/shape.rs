//! The one shape of line that may carry a value. Pure.

use judge::ssh::Login;
use policy_schema::Host;
use shell::{Arg, Plain};

use super::{Placeholder, remote};

pub(crate) const ACCEPTED_FORM: &str = "printf '%s' ⟦PLACEHOLDER⟧ | ssh HOST 'grep -F -f - FILE'";

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub placeholder: Placeholder,
    /// The format is `%s\n`.
    pub newline: bool,
    pub host: Host,
    /// The arguments of ssh.
    pub args: Vec<String>,
    /// The keys that they set with `-o`, in lower case.
    pub keys: Vec<String>,
}

/// The line's parts, or why it is not of that shape.
pub(super) fn of(line: &str) -> Result<Shape, String> {
    let commands = shell::plain(line, &shell::Budget::new(&sys::SystemClock)).unwrap_or_default();
    let holds_one = |arg: &Arg| Placeholder::is_in(&arg.text);
    let is_ssh = |command: &&Plain| {
        command.args.first().is_some_and(|program| shell::program_name(&program.text) == "ssh")
    };
    if commands.iter().filter(is_ssh).any(|ssh| ssh.args.iter().any(holds_one)) {
        return Err("a placeholder in ssh's arguments would put the value on a command line".into());
    }
    let wrong =
        || "a value goes only straight from printf to ssh, in a line with nothing else".to_owned();
    let [printf, ssh] = commands.as_slice() else { return Err(wrong()) };
    let words: Vec<_> = printf.args.iter().map(|arg| arg.text.as_str()).collect();
    let (["printf", format @ ("%s" | "%s\\n"), word], [program, args @ ..]) =
        (words.as_slice(), ssh.args.as_slice())
    else {
        return Err(wrong());
    };
    let placeholder = Placeholder::whole(word).ok_or_else(wrong)?;
    if program.text != "ssh" || !ssh.piped || printf.redirected || ssh.redirected {
        return Err(wrong());
    }
    let login = Login::of(args);
    let host = login
        .plain_host()
        .map_err(|why| format!("the call must do no more than log in: {why}"))?
        .clone();
    if let Some(name) = login.alters_input() {
        return Err(format!("with {name} the value would not arrive as it is"));
    }
    let keys = login.keys().map(str::to_ascii_lowercase).collect();
    remote::takes_data(&Arg::join(login.remote))?;
    Ok(Shape {
        placeholder,
        newline: *format != "%s",
        host,
        keys,
        args: args.iter().map(|arg| arg.text.clone()).collect(),
    })
}
