//! `maisecrets approve`

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use judge::text::printable;
use records::AnsweredBy;
use sys::dirs::Dirs;

use super::output::{print, say};
use crate::{
    gate,
    holding::{Answer, Meeting, Request, Said, Stopped, full_text},
};

/// Answer for the writes that the gate holds, or has stopped in the last hour
///
/// A Yes releases a held connection. For a stopped command it covers the next run, within 10
/// minutes. This needs a terminal that no agent has started.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets approve")]
pub(super) struct Args {}

pub(super) fn run(dirs: &Dirs) -> Result<ExitCode> {
    ensure!(
        !gate::is_under_agent(&dirs.user),
        "an agent has started this, and only a person may approve. Open a terminal of your own"
    );
    ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "approve needs a terminal");

    let mut has_asked = false;
    for meeting in Meeting::all(&dirs.user) {
        let requests = meeting.unanswered();
        let Some(answer) = ask("Held:", &requests)? else { continue };
        has_asked = true;
        if meeting.unanswered().iter().any(|request| requests.contains(request)) {
            meeting.answer(&answer)?;
        } else {
            say("That has stopped waiting, so your answer changes nothing.");
        }
    }
    for stopped in Stopped::all(&dirs.user) {
        let Some(answer) = ask("Stopped:", &stopped.requests(Timestamp::now()))? else { continue };
        has_asked = true;
        stopped.answer(&answer)?;
        if answer.reply == Said::Yes {
            say("Have the agent run the same command again, within 10 minutes.");
        }
    }
    if has_asked { Ok(ExitCode::SUCCESS) } else { print("Nothing is waiting for an answer.") }
}

/// `None` when there is nothing to ask.
fn ask(title: &str, requests: &[Request]) -> Result<Option<Answer>> {
    if requests.is_empty() {
        return Ok(None);
    }
    say(title);
    full_text(requests).lines().for_each(|line| say(&printable(line)));
    write!(io::stdout(), "Allow it? [y/N] ")?;
    io::stdout().flush()?;
    let mut typed = String::new();
    io::stdin().read_line(&mut typed)?;
    let is_yes = ["y", "yes"].iter().any(|word| typed.trim().eq_ignore_ascii_case(word));
    let reply = if is_yes { Said::Yes } else { Said::No };
    Ok(Some(Answer::to(requests, reply, AnsweredBy::Terminal)))
}
