//! The files that a command may change.

use super::targets::Reach;
use crate::clients::guarded::is_settings_folder;
use judge::{
    shell::{
        Arg, Command, Stream,
        options::{self, has},
    },
    ssh,
};

/// Programs that change their operands, and how much of each.
const WRITERS: [(&str, Reach); 2] = [
    ("rm rmdir unlink shred trash", Reach::Tree),
    ("truncate sd ln link sponge patch vi vim nvim nano ed ex emacs sudoedit", Reach::File),
];
/// Programs that we know not to run their arguments, but that change a file which they name.
const MAY_WRITE: &str = "chmod chown chgrp gzip gunzip bzip2";
/// Further programs that only read the files which they name.
const READERS: &str = "awk ssh scp sftp du hexdump jsonlint";
/// Options that name where a program writes.
const OUTPUTS: [(&str, &str); 4] = [
    ("curl wget sort", "-o -O --output --output-document"),
    ("tar", "-C --directory"),
    ("unzip", "-d"),
    ("mv", "-t --target-directory"),
];
/// In inline code, these show that a file is changed.
const CHANGING: &str = "write dump( unlink remove rename replace rmtree rmsync append copy move( 'w' \"w\" 'a' \"a\" '>";
const MAX_TOUCHES: usize = 1024;

#[derive(Debug)]
pub(super) struct Touch {
    pub path: String,
    pub shown: String,
    pub reach: Reach,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub(super) enum Effect {
    Content {
        content: Stream,
        append: bool,
    },
    /// A program with this text changes the file in place.
    Edit(String),
    Remove,
    Unknown,
}

pub(super) fn touches(command: &Command) -> Vec<Touch> {
    let touch = |arg: &Arg, reach, effect: &Effect| Touch {
        path: arg.likely().into(),
        shown: arg.text.clone(),
        reach,
        effect: effect.clone(),
    };
    let written = command.writes.iter().filter(|write| !write.target.text.starts_with("/dev/"));
    let mut touches: Vec<_> = written
        .map(|write| {
            touch(
                &write.target,
                Reach::File,
                &Effect::Content { content: write.content.clone(), append: write.append },
            )
        })
        .collect();
    let spelt: Vec<_> = command.arguments().iter().flat_map(Arg::spellings).collect();
    let (program, args) = (command.program(), spelt.as_slice());
    let outputs =
        OUTPUTS.iter().find(|(names, _)| has(names, &program)).map_or("", |(_, options)| options);
    let parsed = options::permuted(args, outputs);
    let operands = parsed.operands.as_slice();
    let mut add = |args: &[&Arg], reach, effect| {
        touches.extend(args.iter().take(MAX_TOUCHES).map(|arg| touch(arg, reach, &effect)))
    };
    let in_place = parsed.has("-i --in-place --inplace");
    match program.as_str() {
        name if let Some((_, reach)) = WRITERS.iter().find(|(names, _)| has(names, name)) => {
            let effect = match name {
                "sponge" => {
                    Effect::Content { content: command.stdin.clone(), append: parsed.has("-a") }
                }
                _ if *reach == Reach::Tree => Effect::Remove,
                _ => Effect::Unknown,
            };
            let descends = name == "trash" || parsed.has("-r -R --recursive");
            add(
                operands,
                if *reach == Reach::Tree && !descends { Reach::Entry } else { *reach },
                effect,
            );
        }
        "mv" if parsed.has(outputs) => add(operands, Reach::Tree, Effect::Remove),
        "mv" => add(
            operands.split_last().map_or(&[], |(_, sources)| sources),
            Reach::Tree,
            Effect::Remove,
        ),
        "sed" | "gsed" | "perl" | "ruby" | "yq" | "awk" | "gawk" if in_place => {
            add(operands, Reach::File, Effect::Edit(Arg::join(&command.args)))
        }
        "tar"
            if !parsed.has("-x --extract")
                && !operands.first().is_some_and(|mode| mode.text.starts_with('x')) => {}
        _ if !outputs.is_empty() => {
            for output in parsed.values(outputs) {
                add(&[output], filling(output), Effect::Unknown);
            }
        }
        "scp" | "rsync" | "cp" => {
            let Some((target, sources)) = operands.split_last() else { return touches };
            let names = sources
                .iter()
                .filter_map(|source| source.likely().rsplit(['/', ':']).next())
                .filter(|name| !matches!(*name, "" | "." | "*"));
            let inside: Vec<_> =
                names.map(|name| Arg::literal(format!("{}/{name}", target.likely()))).collect();
            // What `cp` does to a single file is among the command's writes.
            if program != "cp" {
                add(&[target], Reach::File, Effect::Unknown);
            }
            if inside.len() < sources.len() {
                add(&[target], filling(target), Effect::Unknown);
            }
            if program != "cp" || parsed.has("-r -R -a --recursive --archive") {
                add(&inside.iter().collect::<Vec<_>>(), Reach::Tree, Effect::Unknown);
            }
        }
        "dd" => add(
            &args
                .iter()
                .filter(|arg| arg.text.starts_with("of="))
                .map(|arg| arg.after(3))
                .collect::<Vec<_>>()
                .iter()
                .collect::<Vec<_>>(),
            Reach::File,
            Effect::Unknown,
        ),
        "find" if args.iter().any(|arg| has("-delete rm mv truncate -i -pi", &arg.text)) => {
            add(operands.get(..1).unwrap_or_default(), Reach::File, Effect::Remove)
        }
        "git" if parsed.has("--staged --cached") && !parsed.has("--worktree -W") => {}
        "git" if operands.first().is_some_and(|verb| has("rm mv checkout restore", &verb.text)) => {
            add(operands, Reach::Named, Effect::Unknown)
        }
        // Tightening a file's mode changes nothing that it says.
        "chmod"
            if operands.first().is_some_and(|mode| {
                has("400 600 644 700 755 go-rwx go-w", mode.text.trim_start_matches('0'))
            }) => {}
        name if has(MAY_WRITE, name) => add(operands, Reach::Named, Effect::Unknown),
        name if ssh::is_inert(name) || has(READERS, name) => {}
        name => match ssh::inline_code(name, command) {
            Some(code)
                if CHANGING.split(' ').any(|sign| code.to_ascii_lowercase().contains(sign)) =>
            {
                let joined =
                    code.replace(' ', "").replace('"', "'").replace("','", "/").replace("'/'", "/");
                let both = format!("{code}\n{joined}");
                let quoted = both
                    .split(['\'', '"', '`', '}'])
                    .filter(|text| text.contains('/') && !text.contains('\n'))
                    .take(MAX_TOUCHES);
                // Code often joins the home folder to a path such as `.ssh/config` by itself.
                let in_home =
                    |path: &str| Arg::literal(format!("~/{}", path.trim_start_matches(['~', '/'])));
                let named: Vec<_> =
                    quoted.flat_map(|path| [Arg::literal(path), in_home(path)]).collect();
                add(
                    &named.iter().chain(operands.iter().copied()).collect::<Vec<_>>(),
                    Reach::Named,
                    Effect::Edit(code.clone()),
                );
            }
            Some(_) => {}
            None if args.iter().any(|arg| arg.text == "json.tool") && operands.len() < 3 => {}
            None => add(operands, Reach::Named, Effect::Unknown),
        },
    }
    touches
}

/// Unknown files that go into one of these folders likely hold its configuration.
fn filling(folder: &Arg) -> Reach {
    let name = folder.likely().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if name == ".ssh" || is_settings_folder(name) { Reach::Tree } else { Reach::File }
}
