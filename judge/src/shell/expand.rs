//! From words to arguments, running the substitutions in them on the way.

use std::path::Path;

use super::{
    Arg, Stream,
    arg::SUBSTITUTION,
    scripts::Written,
    tree::{self, Body, Node, Piece, Word},
    walk::Walker,
};

/// Builds an argument and, beside it, its likely value.
#[derive(Default)]
pub(super) struct Builder {
    arg: Arg,
    likely: String,
    hopeless: bool,
    /// Where the first bare `{` stands, and whether a `,` or `..` has followed it.
    brace: Option<(usize, bool)>,
}

impl Builder {
    pub(super) fn quoted(&mut self, text: &str) {
        self.arg.text.push_str(text);
        self.likely.push_str(text);
    }

    pub(super) fn bare(&mut self, text: &str) {
        for (at, c) in text.char_indices() {
            match (c, &mut self.brace) {
                ('*' | '?', _) => self.arg.glob = true,
                (']', _) => self.arg.glob |= at > 0 || !self.arg.text.is_empty(),
                ('{', None) => self.brace = Some((self.arg.text.len() + at, false)),
                (',', Some((_, lists))) => *lists = true,
                ('.', Some((_, lists))) => {
                    *lists |= text.get(at..).is_some_and(|rest| rest.starts_with(".."))
                }
                ('}', Some((start, true))) => {
                    self.arg.unknown_from =
                        Some(self.arg.unknown_from.unwrap_or(*start).min(*start));
                    (self.arg.splits, self.arg.braces) = (true, true);
                }
                _ => {}
            }
        }
        self.quoted(text);
    }

    fn unknown(&mut self, written: &str, quoted: bool, guess: Option<&str>) {
        self.arg.unknown_from.get_or_insert(self.arg.text.len());
        self.arg.splits |= !quoted;
        self.arg.text.push_str(written);
        self.likely.push_str(guess.unwrap_or_default());
        self.hopeless |= guess.is_none();
    }

    pub(super) fn finish(self) -> Arg {
        let guess = (!self.hopeless && (self.likely != self.arg.text || self.arg.braces))
            .then_some(self.likely);
        Arg { guess, ..self.arg }
    }
}

impl Walker<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Vec<Arg> {
        words.iter().map(|word| self.expand(word)).collect()
    }

    pub(super) fn expand(&mut self, word: &Word) -> Arg {
        let mut builder = Builder::default();
        for (index, piece) in word.iter().enumerate() {
            let before = builder.likely.len();
            self.piece(piece, &mut builder);
            if let (0, Piece::Bare(text)) = (index, piece)
                && (text.starts_with("~/") || (text == "~" && word.len() == 1))
            {
                builder.likely.replace_range(..1, &self.context.home.to_string_lossy());
            }
            if !self.spend(1 + builder.likely.len() - before) {
                break;
            }
        }
        builder.finish()
    }

    fn piece(&mut self, piece: &Piece, builder: &mut Builder) {
        if let Piece::Variable { written, .. } | Piece::Expansion { written, .. } = piece {
            builder.arg.unsure |= written
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|name| self.is_unsure(name));
        }
        match piece {
            Piece::Quoted(text) => builder.quoted(text),
            Piece::Bare(text) => builder.bare(text),
            Piece::Variable { name, written, quoted } => {
                // Unquoted, bash splits a value and zsh does not.
                let is_one_word = |value: &str| {
                    !value.is_empty() && !value.contains([' ', '\t', '\n', '*', '?', '['])
                };
                match self.rounds.iter().find(|(variable, _)| variable == name) {
                    Some((_, value)) if *quoted || is_one_word(value) => builder.quoted(value),
                    _ => builder.unknown(written, *quoted, self.guess(name).as_deref()),
                }
            }
            Piece::Expansion { written, quoted, inner } => {
                let inner = self.nested(|this| this.expand_all(inner));
                // `"$@"` and `"${list[@]}"` give several arguments although they are quoted.
                let one = *quoted && !written.contains('@');
                builder.unknown(
                    written,
                    one,
                    self.guess_expansion(written, inner.first()).as_deref(),
                );
            }
            // `eval "$(ssh-agent -s)"` only sets variables.
            Piece::Output { body: Body::Parsed(node), .. } if starts_agent(node) => {
                builder.quoted("SSH_AUTH_SOCK=…")
            }
            Piece::Output { body, quoted } => {
                let output = match self.substitute(body) {
                    file @ Stream::File(_) => file.loaded(self.context.files),
                    other => other,
                };
                let guess = matches!(output, Stream::Text(_))
                    .then(|| output.source().trim_end_matches('\n'));
                // Of two paths, as from `find-root || pwd`, the first is the likely one.
                let guess = guess.map(|text| {
                    text.split_once("\n/")
                        .filter(|_| text.starts_with('/'))
                        .map_or(text, |(first, _)| first)
                });
                builder.unknown(SUBSTITUTION, *quoted, guess.filter(|guess| !guess.is_empty()));
            }
            Piece::Process { body, fed } => {
                let content = self.subshell(|this| {
                    if *fed {
                        this.scope.stdin = Stream::made(&this.origin.code);
                    }
                    this.substitute(body)
                });
                let path = format!("/dev/fd/{}", 63 + self.written.len());
                builder.quoted(&path);
                let content = if content == Stream::Nothing { Stream::made("") } else { content };
                self.written.insert(path.into(), Written { content, keeps_disk: false });
            }
        }
    }

    fn substitute(&mut self, body: &Body) -> Stream {
        self.subshell(|this| match body {
            Body::Parsed(node) => this.nested(|this| this.node(node)),
            Body::Source(code) => this.code(code),
        })
    }

    /// An argument may have been shifted into another's place.
    fn is_unsure(&self, name: &str) -> bool {
        self.unsure.contains(name)
            || (name.parse::<u8>().is_ok_and(|number| number > 0)
                && self.scope.parameters.iter().any(|arg| arg.unsure || !is_local(arg.path())))
    }

    fn guess(&self, name: &str) -> Option<String> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        match (name, self.guesses.get(name), name.parse::<usize>()) {
            ("PWD", ..) => self.scope.cwds.first().map(|cwd| text(cwd)),
            (_, Some(guess), _) => guess.clone(),
            ("HOME", ..) => Some(text(self.context.home)),
            // Only what the line adds to it matters.
            ("PATH", ..) => Some(String::new()),
            ("XDG_CONFIG_HOME", ..) => Some(text(&self.context.home.join(".config"))),
            ("USER", ..) => self.context.home.file_name().map(|name| text(name.as_ref())),
            ("TMPDIR", ..) => Some("/tmp".into()),
            ("BASH_SOURCE", ..) => self.origin.script.as_deref().map(text),
            (_, _, Ok(number)) => self.scope.parameters.get(number)?.path().map(str::to_owned),
            _ => None,
        }
    }

    /// The usual ways in which a script names its arguments, a default or its own folder.
    fn guess_expansion(&self, written: &str, operand: Option<&Arg>) -> Option<String> {
        let body = written.strip_prefix('$')?;
        let body = body.strip_prefix('{').and_then(|body| body.strip_suffix('}')).unwrap_or(body);
        if matches!(body, "@" | "*") {
            let rest = self.scope.parameters.get(1..).filter(|rest| !rest.is_empty())?;
            return shlex::try_join(rest.iter().map(Arg::likely)).ok();
        }
        let (name, operation) =
            body.split_at(body.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        let operation = ["[0]", "[@]", "[*]"]
            .iter()
            .find_map(|index| operation.strip_prefix(index))
            .unwrap_or(operation);
        let value = self.guess(name);
        match operation {
            "" | ":A" | ":a" => value,
            "%/*" | ":h" | ":A:h" | ":a:h" => {
                Some(Path::new(&value?).parent()?.to_string_lossy().into())
            }
            _ => {
                // A value from outside would win over a default, so only a path is worth a guess.
                let default = operation.strip_prefix(":-").or(operation.strip_prefix(":="))?;
                let (start, rest) = default.split_at(default.find('/').unwrap_or(default.len()));
                let variable = if start == "~" {
                    Some("HOME")
                } else {
                    start.strip_prefix('$').map(|name| name.trim_matches(['{', '}']))
                };
                let default = match (operand, variable) {
                    (Some(operand), _) => operand.path().map(str::to_owned),
                    (_, Some(name)) => self.guess(name).map(|start| start + rest),
                    _ => Some(default.into()),
                };
                value.or(default.filter(|path| path.starts_with(['.', '/']) && !path.contains('$')))
            }
        }
    }
}

pub(super) fn is_local(value: Option<&str>) -> bool {
    value.is_some_and(|value| !value.contains(':'))
}

fn starts_agent(node: &Node) -> bool {
    let Node::Sequence(nodes) = node else { return false };
    let [Node::Simple(simple)] = nodes.as_slice() else { return false };
    let words: Option<Vec<_>> = simple.words.iter().map(tree::literal).collect();
    simple.assignments.is_empty()
        && simple.redirects.is_empty()
        && words.is_some_and(|words| {
            matches!(words.join(" ").as_str(), "ssh-agent" | "ssh-agent -s" | "ssh-agent -k")
        })
}
