//! Batch files and the lines of `cmd /c`. What is not sure in them is blind.

use std::collections::BTreeMap;

use crate::{
    Arg, Stream, Write,
    arg::SUBSTITUTION,
    walk::{
        CodeOrigin, Walker,
        launch::{BUILT, RunMode},
    },
    windows_quoting,
};

const UNREAD: &str = "it has batch code that we cannot follow";
const IDLE: &[&str] =
    &["cls", "color", "dir", "endlocal", "exit", "goto", "pause", "setlocal", "shift", "title"];
/// Where one of these stands, a line may run with other values than those set above it.
const JUMPS: &[&str] = &["goto", "call", "shift", "endlocal", "delayedexpansion"];

struct Batch<'w, 'a> {
    walker: &'w mut Walker<'a>,
    /// The values that are certain, by names in lower case.
    values: BTreeMap<String, String>,
    /// Nothing so far has been skipped or repeated.
    is_straight: bool,
}

/// One command of a line, with its redirections taken out.
#[derive(Default)]
struct BatchPiece {
    text: String,
    /// Each `<`, `>` or `>>`, with what follows it.
    redirects: Vec<(String, String)>,
    is_piped: bool,
}

impl Walker<'_> {
    /// Says whether there was a file to read.
    pub(super) fn batch_file(&mut self, file: &Arg, args: &[Arg]) -> bool {
        let versions = self.script_texts(file);
        // cmd reads the arguments as code too.
        if args.iter().any(|arg| arg.text.contains(['&', '|'])) {
            self.blind(Arg::join(args), Arg::join(args).into(), UNREAD);
        }
        for (path, text) in &versions {
            let Some(origin) = self.enter_script(path, text) else { continue };
            let folder = path.parent().unwrap_or(path).display();
            let mut values = BTreeMap::from([("~dp0".into(), format!("{folder}/"))]);
            let sure = args.iter().take(9).map_while(Arg::as_literal);
            let sure =
                sure.take_while(|it| !it.is_empty() && !it.contains([' ', '"', ',', ';', '=']));
            for (number, value) in (1..).zip(sure) {
                values.extend(
                    [format!("{number}"), format!("~{number}")].map(|it| (it, value.into())),
                );
            }
            self.batch(text, origin, values);
            self.active.pop();
        }
        !versions.is_empty()
    }

    pub(super) fn batch_line(&mut self, line: &str) {
        let origin = CodeOrigin { counts_lines: false, ..self.origin.clone() };
        self.batch(line, origin, BTreeMap::new());
    }

    fn batch(&mut self, text: &str, origin: CodeOrigin, mut values: BTreeMap<String, String>) {
        let code = format!("{}\n{text}", self.origin.code).into();
        let outer = std::mem::replace(&mut self.origin, CodeOrigin { code, ..origin });
        self.spend(self.origin.code.len());
        let lower = text.to_lowercase();
        let is_straight = !JUMPS.iter().any(|word| lower.contains(word));
        values.retain(|name, _| is_straight || name == "~dp0");
        self.nested(|walker| Batch { walker, values, is_straight }.lines(text));
        self.origin = outer;
    }
}

impl Batch<'_, '_> {
    fn lines(&mut self, text: &str) {
        let mut line = String::new();
        for (number, part) in (1..).zip(text.lines()) {
            let origin = &mut self.walker.origin;
            if origin.counts_lines
                && let Some(place) = origin.place.as_mut()
            {
                place.line = number;
            }
            let is_continued =
                part.ends_with('^') && !is_remark(part) && part.matches('"').count() % 2 == 0;
            line += if is_continued { part.strip_suffix('^').unwrap_or(part) } else { part };
            if !is_continued {
                self.line(&std::mem::take(&mut line));
            }
        }
        self.line(&line);
    }

    fn line(&mut self, line: &str) {
        if is_remark(line) {
            return;
        }
        let line = self.expanded(line);
        let pieces = pieces(&line);
        self.is_straight &= pieces.len() == 1;
        let mut output = Stream::Nothing;
        for piece in pieces {
            if !self.walker.spend(64 + piece.text.len()) {
                return;
            }
            let outer = self.walker.scope.stdin.clone();
            if piece.is_piped {
                self.walker.scope.stdin = Stream::made(output.source());
            }
            let mut writes = Vec::new();
            for (sign, file) in &piece.redirects {
                let target = self.walker.windows_path(&self.words(file).pop().unwrap_or_default());
                if target.text.eq_ignore_ascii_case("nul") || target.text.is_empty() {
                    continue;
                } else if sign == "<" {
                    self.walker.scope.stdin = self.walker.contents(&target);
                } else {
                    writes.push((
                        None,
                        Write { target, content: Stream::Nothing, append: sign == ">>" },
                    ));
                }
            }
            output = self.command(&piece.text);
            output = self.walker.note(&[], &RunMode { writes, in_shell: false }, output);
            self.walker.scope.stdin = outer;
        }
    }

    /// cmd puts values in before it parses. One that is not certain becomes [`SUBSTITUTION`].
    fn expanded(&mut self, line: &str) -> String {
        let (mut text, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once('%')
            && self.walker.spend(text.len() / 64)
        {
            let is_argument = after.starts_with(|c: char| c.is_ascii_digit() || "~*%".contains(c));
            let (name, after) = match after.split_once('%') {
                Some(both) if !is_argument => both,
                _ => {
                    let end = after.find(|c: char| !c.is_ascii_alphabetic() && !"~%".contains(c));
                    let is_last = |at: &usize| {
                        after.get(*at..).is_some_and(|it| {
                            it.starts_with(|c: char| c.is_ascii_digit() || c == '*')
                        })
                    };
                    let end = end.map_or(after.len(), |at| at + usize::from(is_last(&at)));
                    after.split_at(end)
                }
            };
            let usual = self.walker.environment(name);
            let usual = if usual.splits { None } else { usual.guess.as_ref() };
            let value = self.values.get(&name.to_lowercase()).or(usual);
            text.extend([before, value.map_or(SUBSTITUTION, String::as_str)]);
            rest = after;
        }
        text + rest
    }

    fn words(&self, text: &str) -> Vec<Arg> {
        let arg = |word: String| {
            let unknown_from = word.find(SUBSTITUTION).into_iter().chain(word.find('!')).min();
            let is_unknown = unknown_from.is_some();
            Arg { unknown_from, splits: is_unknown, unsure: is_unknown, ..Arg::literal(word) }
        };
        windows_quoting::split(text).into_iter().map(arg).collect()
    }

    fn command(&mut self, text: &str) -> Stream {
        let text = text.trim_start_matches(['@', ' ', '\t', '(', ')', ',', ';', '=']);
        let (name, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let name = name.to_lowercase();
        let words = self.words(rest);
        let is_operand = |word: &&Arg| !(word.text.starts_with('/') && word.text.len() <= 3);
        let paths: Vec<_> =
            words.iter().filter(is_operand).map(|it| self.walker.windows_path(it)).collect();
        let tool = match name.as_str() {
            "" | "rem" => return Stream::Nothing,
            name if IDLE.contains(&name) => return Stream::Nothing,
            name if name == "echo" || name.starts_with("echo.") => return Stream::made(rest),
            "if" | "else" | "for" | "call" | "start" => return self.compound(&name, rest),
            "set" => return self.set(rest),
            "cd" | "chdir" | "pushd" => {
                let before = self.walker.scope.cwds.clone();
                paths.first().inspect(|folder| self.walker.change_folder(folder));
                self.walker.also_in(&before);
                return Stream::Nothing;
            }
            "type" => "cat",
            "copy" | "xcopy" => "Copy-Item",
            "move" | "ren" | "rename" => "Move-Item",
            "del" | "erase" | "rd" | "rmdir" => "Remove-Item",
            _ => return self.program(text),
        };
        self.walker.run(&[&[Arg::literal(tool)], paths.as_slice()].concat(), &RunMode::default())
    }

    fn program(&mut self, text: &str) -> Stream {
        // A bracket at its end may close a block, or be part of the last argument.
        let text = if self.is_straight { text } else { text.trim_end_matches([' ', ')']) };
        let words = self.words(text);
        let Some((name, args)) = words.split_first() else { return Stream::Nothing };
        if !name.is_literal() || name.text.contains([',', ';', '=']) {
            self.walker.blind_in_code(text, BUILT);
        }
        self.walker.start(name, args)
    }

    /// Reads the command at the end of `if`, `for` and the like.
    fn compound(&mut self, name: &str, rest: &str) -> Stream {
        self.is_straight = false;
        let inner = match name {
            "if" => after_condition(rest),
            "for" => {
                self.values.retain(|name, _| name == "~dp0");
                let at = rest.to_ascii_lowercase().find(" do ");
                let (head, body) = rest.split_at(at.unwrap_or(rest.len()));
                // It may run a command in quotes, and read what that prints.
                self.walker.blind(format!("for {head}"), head.into(), UNREAD);
                body.get(" do ".len()..)
            }
            "call" if rest.trim_start().starts_with(':') => return Stream::Nothing,
            "start" => Some(after_start_options(rest)),
            _ => Some(rest),
        };
        let Some(inner) = inner else {
            self.walker.blind_in_code(&format!("{name} {rest}"), UNREAD);
            return Stream::made("");
        };
        let values = std::mem::take(&mut self.values);
        let (values, output) = self.walker.nested(|walker| {
            let mut batch = Batch { walker, values, is_straight: false };
            let output = batch.command(inner);
            (batch.values, output)
        });
        self.values = values;
        output
    }

    fn set(&mut self, text: &str) -> Stream {
        let text = text.trim_start();
        let quoted = text.strip_prefix('"').and_then(|it| Some(it.rsplit_once('"')?.0));
        match quoted.unwrap_or(text).split_once('=') {
            Some((name, value)) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                let is_certain = self.is_straight && !value.contains(SUBSTITUTION);
                self.values.remove(&name.to_lowercase());
                self.values.extend(is_certain.then(|| (name.to_lowercase(), value.into())));
                let value = Arg { unknown_from: (!is_certain).then_some(0), ..Arg::literal(value) };
                self.walker.export(&name.to_uppercase(), value);
            }
            // `set /p` and `set /a`
            _ => self.values.retain(|name, _| name == "~dp0"),
        }
        Stream::Nothing
    }
}

fn is_remark(line: &str) -> bool {
    let line = line.trim_start_matches(['@', ' ', '\t']);
    line.starts_with(':') || line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rem "))
}

/// Cuts a line at `&`, `&&`, `||` and `|`.
fn pieces(line: &str) -> Vec<BatchPiece> {
    let (mut pieces, mut piece) = (Vec::new(), BatchPiece::default());
    let (mut chars, mut quoted, mut in_target) = (line.chars().peekable(), false, false);
    while let Some(mut c) = chars.next() {
        match c {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '^' => c = chars.next().unwrap_or(' '),
            '&' | '|' => {
                let is_piped = chars.next_if_eq(&c).is_none() && c == '|';
                pieces.push(std::mem::replace(
                    &mut piece,
                    BatchPiece { is_piped, ..BatchPiece::default() },
                ));
                in_target = false;
                continue;
            }
            '<' | '>' => {
                if piece.text.ends_with(" 1") || piece.text.ends_with(" 2") {
                    piece.text.pop();
                }
                let sign = [c].into_iter().chain(chars.next_if_eq(&'>')).collect();
                in_target = chars.next_if_eq(&'&').and_then(|_| chars.next()).is_none();
                while in_target && chars.next_if_eq(&' ').is_some() {}
                piece.redirects.push((sign, String::new()));
                continue;
            }
            ' ' | '\t' => in_target = false,
            _ => {}
        }
        match piece.redirects.last_mut() {
            Some((_, target)) if in_target => target.push(c),
            _ => piece.text.push(c),
        }
    }
    pieces.push(piece);
    pieces
}

/// The first word with its quotes, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let (text, mut quoted) = (text.trim_start(), false);
    let end = text.find(|c: char| {
        quoted ^= c == '"';
        !quoted && c.is_whitespace()
    });
    text.split_at(end.unwrap_or(text.len()))
}

fn after_condition(mut text: &str) -> Option<&str> {
    let comparisons = ["==", "equ", "neq", "lss", "leq", "gtr", "geq"];
    let rest = loop {
        let (word, rest) = first_word(text);
        match word.to_lowercase().as_str() {
            "/i" | "not" => text = rest,
            "exist" | "defined" | "errorlevel" => break first_word(rest).1,
            word if word.contains("==") && !word.ends_with("==") => break rest,
            _ => {
                let (sign, rest) = first_word(rest);
                comparisons.contains(&sign.to_lowercase().as_str()).then_some(())?;
                break first_word(rest).1;
            }
        }
    };
    // `(a) else (b)` on one line.
    (!rest.to_lowercase().contains(") else")).then_some(rest)
}

/// Past the window's title and options such as `/wait`.
fn after_start_options(mut text: &str) -> &str {
    let mut has_title = false;
    loop {
        let (word, rest) = first_word(text);
        let is_title = word.starts_with('"') && !std::mem::replace(&mut has_title, true);
        if !is_title && !word.starts_with('/') {
            return text;
        }
        text = if word.eq_ignore_ascii_case("/d") { first_word(rest).1 } else { rest };
    }
}
