//! Reads through a wrapper, as its row in the table describes it.

use super::{
    Arg, Stream, arg,
    launch::Run,
    options::{self, has},
    walk::Walker,
    wrappers::{ANOTHER_ACCOUNT, LAUNCHER, Wrapper},
};

impl Walker<'_> {
    pub(super) fn unwrap(&mut self, wrapper: &Wrapper, program: &str, args: &[Arg]) -> Stream {
        let args = args.get(usize::from(!wrapper.verb.is_empty())..).unwrap_or_default();
        let (mut options, mut command, _) = options::leading(args, wrapper.valued);
        // The lone dash of `su -` and `env -`.
        if let [dash, rest @ ..] = command
            && dash.text == "-"
        {
            let (more, rest, _) = options::leading(rest, wrapper.valued);
            options.extend(more);
            command = rest;
        }
        match args.iter().position(|arg| arg.text == "--").filter(|_| wrapper.after_dashes) {
            Some(dashes) => command = args.get(dashes + 1..).unwrap_or_default(),
            None if wrapper.operands > 0 => {
                let (more, rest, _) = options::leading(
                    command.get(wrapper.operands..).unwrap_or_default(),
                    wrapper.valued,
                );
                options.extend(more);
                command = rest;
            }
            None => {}
        }
        while let Some((name, value)) = command.first().and_then(Arg::assignment) {
            self.assign(name, value);
            command = command.get(1..).unwrap_or_default();
        }
        let given = |names| options.iter().filter(move |option| option.is(names));
        if given(wrapper.idle).next().is_some() {
            return Stream::Nothing;
        }
        let other_account = options.iter().any(|option| option.may_be(wrapper.account));
        let outer = self.scope.clone();
        self.scope.doubt =
            outer.doubt.or(wrapper.doubt).or(other_account.then_some(ANOTHER_ACCOUNT));
        given(wrapper.folder)
            .filter_map(|option| option.value.as_ref())
            .for_each(|folder| self.change_folder(folder));
        let code: Vec<_> = given(wrapper.code).filter_map(|option| option.value.clone()).collect();
        let output = match command {
            _ if !code.is_empty() => self
                .child(|this| this.code(&format!("{} {}", Arg::join(&code), arg::shown(command)))),
            [] if wrapper.shell => self.child(Self::read_stdin),
            // `sudo -s 'a b'` and `sg group 'a b'` give one word to a shell.
            [one] if (wrapper.shell || wrapper.doubt.is_some()) && one.text.contains(' ') => {
                self.child(|this| this.joined(command))
            }
            _ if wrapper.joins => self.child(|this| this.joined(command)),
            // We know few of a launcher's options, and the next word may be the value of one.
            [_, rest @ ..]
                if wrapper.doubt == Some(LAUNCHER)
                    && options
                        .last()
                        .is_some_and(|it| it.value.is_none() && it.name.starts_with("--")) =>
            {
                self.subshell(|this| this.run(rest, &Run::default()));
                self.run(command, &Run::default())
            }
            _ => self.run(command, &Run::default()),
        };
        // `command cd` and `time cd` change the shell's own folder.
        if has("command builtin time noglob nocorrect", program) {
            self.scope.doubt = outer.doubt;
        } else {
            self.scope = outer;
        }
        output
    }
}
