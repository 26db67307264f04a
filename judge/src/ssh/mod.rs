//! From commands to calls: what connects to a server, to which, and whether it only reads.

mod call;
mod client;
mod connection;
mod copies;
mod drivers;
mod inline;
mod mentions;
mod names;
mod reads;
mod rsync;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use call::Kind;
pub use call::{Access, Call};
pub use client::Login;
pub use inline::{inline_code, starts_process};
pub use mentions::is_inert;
pub use names::names_a_program;

use crate::shell::{self, Arg, Assignment, Budget, Command, Files, Reading};

/// How many times we follow ssh into a remote line. Deeper ones are unreadable without a look.
const MAX_HOPS: usize = 3;

/// A reading in which calls are being looked for.
#[derive(Clone, Copy)]
struct Search<'a> {
    reading: &'a Reading,
    files: &'a dyn Files,
    budget: &'a Budget<'a>,
    hops: usize,
    /// The values of `RSYNC_RSH`.
    remote_shells: &'a [&'a Arg],
    /// The variables whose values name an ssh program.
    carriers: &'a [&'a Assignment],
    /// The text that the line writes into files, by their names.
    written: &'a BTreeMap<String, &'a str>,
}

/// Every call in a reading, once.
pub fn calls(reading: &Reading, files: &dyn Files, budget: &Budget<'_>) -> Vec<Call> {
    search(reading, files, budget, 0)
}

fn search(reading: &Reading, files: &dyn Files, budget: &Budget<'_>, hops: usize) -> Vec<Call> {
    let remote_shells: Vec<_> = reading.values("RSYNC_RSH").take(8).collect();
    let writes = reading.commands.iter().flat_map(|command| &command.writes);
    let written = writes
        .map(|write| (shell::program_name(write.target.likely()), write.content.source()))
        .collect();
    let carriers: Vec<_> = reading
        .assignments
        .iter()
        .filter(|set| !set.name.starts_with("GIT_SSH") && names_a_program(&set.value.text))
        .take(256)
        .collect();
    let search = Search {
        carriers: &carriers,
        reading,
        files,
        budget,
        hops,
        remote_shells: &remote_shells,
        written: &written,
    };
    let mut calls: Vec<_> = reading
        .past_limit
        .iter()
        .map(|limit| Call::unreadable("shell", "the whole line", limit))
        .collect();
    for command in &reading.commands {
        calls.extend(search.command(command).into_iter().map(|call| {
            let call = Call { place: command.place.clone(), ..call };
            match command.doubt {
                Some(why) => Call { text: command.shown(), ..call }.doubted(why),
                None => call,
            }
        }));
    }
    calls.extend(
        reading.assignments.iter().filter_map(|assignment| drivers::variable(search, assignment)),
    );
    calls.extend(search.unexplained());
    let mut seen = BTreeSet::new();
    calls.retain(|call| seen.insert(format!("{call:?}")));
    calls
}

impl<'a> Search<'a> {
    fn written(self, file: &Arg) -> Option<&'a str> {
        self.written.get(&shell::program_name(file.likely())).copied()
    }

    fn command(self, command: &Command) -> Vec<Call> {
        let program = command.program();
        if command.args.first().is_some_and(|path| path.text.starts_with("/etc/init.d/")) {
            return Vec::new();
        }
        if names::is_program(&program) {
            return self.program(&program, command).into_iter().collect();
        }
        drivers::call(self, &program, command)
            .map_or_else(|| mentions::calls(self, &program, command), |call| vec![call])
    }

    /// A call of one of the ssh programs, unless it connects to nothing.
    fn program(self, program: &str, command: &Command) -> Option<Call> {
        match program {
            "ssh" | "autossh" | "slogin" => client::call(self, command),
            "rsync" => rsync::call(self, command),
            _ => copies::call(self, program, command),
        }
    }

    /// The calls that another machine's shell would make from this code.
    fn remote(self, code: &str, sender: &Command) -> Vec<Call> {
        let input = sender.stdin.loaded(self.files);
        let may_call = |text| names_a_program(text) || drivers::is_named_in(text);
        match (may_call(code) || may_call(input.source()), self.hops < MAX_HOPS) {
            (false, _) => Vec::new(),
            (true, true) => search(
                &shell::read_remote(code, input, self.budget),
                &shell::NoFiles,
                self.budget,
                self.hops + 1,
            ),
            (true, false) => vec![Call::unreadable("ssh", code, "it nests too deeply")],
        }
    }

    /// The safety net: text that may run, and names an ssh program.
    fn unexplained(self) -> Vec<Call> {
        let blind = &self.reading.blind;
        let mut checked: Vec<(Rc<str>, bool)> = Vec::new();
        let mut calls = Vec::new();
        for blind in blind {
            // Many commands share one source, which may be long.
            let known =
                checked.iter().rev().take(64).find(|(source, _)| Rc::ptr_eq(source, &blind.source));
            let (named, first) = known.map_or_else(
                || (names_a_program(&blind.source), true),
                |(_, named)| (*named, false),
            );
            checked.extend(first.then(|| (blind.source.clone(), named)));
            if named
                || (blind.from_variables
                    && (!self.carriers.is_empty() || names::may_build_one(&blind.shown)))
            {
                let call = Call {
                    place: blind.place.clone(),
                    ..Call::unreadable("shell", &blind.shown, blind.why)
                };
                // `$SSH vault1`
                let rest = blind
                    .shown
                    .split_once(' ')
                    .filter(|(program, _)| blind.from_variables && names::may_build_one(program));
                let call = call.suspecting(
                    rest.iter().flat_map(|(_, rest)| self.hosts_in(&format!("ssh {rest}"))),
                );
                calls.push(call.suspecting(self.hosts_in(if first { &blind.source } else { "" })));
            }
        }
        calls
    }

    /// The hosts that seem to follow ssh programs in a text of any language. Only for restrictions.
    fn hosts_in(self, text: &str) -> Vec<String> {
        let search = Self { hops: MAX_HOPS, ..self };
        let mut names = Vec::new();
        for statement in
            text.split([';', '|', '&', '\n', ')']).filter(|it| names_a_program(it)).take(16)
        {
            let words = statement
                .split(|c: char| c.is_whitespace() || "'\"`,[]({=".contains(c))
                .filter(|it| !it.is_empty());
            let words = words.skip_while(|word| !names::is_program(&shell::program_name(word)));
            let command = Command::of(words.take(64).map(Arg::literal).collect());
            names.extend(
                search
                    .program(&command.program(), &command)
                    .iter()
                    .flat_map(Call::host_names)
                    .map(str::to_owned),
            );
        }
        names
    }
}
