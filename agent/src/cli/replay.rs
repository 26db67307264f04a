//! `maisecrets replay`

use std::{
    io::{self, BufReader, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clients::{Client, history, setup::Places};
use jiff::{Timestamp, tz::TimeZone};
use judge::text::{join, printable};
use policy_schema::{Key, Layers, Profile};
use sys::{dirs::Dirs, files};

use crate::{
    replay::{Counts, Replay, ReplaySummary, Saving},
    store::rules::Rules,
};

const SHOWN: usize = 10;

/// Show the questions that your past sessions would have raised, and what would save most
///
/// It judges their shell lines under today's settings, with consent on. Nothing runs and nothing
/// is sent.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  maisecrets replay --client claude-code")]
pub(super) struct Args {
    /// Transcripts, or folders of them [default: the clients' own]
    paths: Vec<PathBuf>,
    /// Only this client's sessions
    #[arg(long, ignore_case = true)]
    client: Option<Client>,
    /// Print one JSON object, with every session
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Args { mut paths, client, json }: Args, dirs: &Dirs) -> Result<ExitCode> {
    let is_wanted = |other: Client| client.is_none_or(|client| client == other);
    for path in &paths {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    }
    if paths.is_empty() {
        let clients = Client::all().filter(|client| is_wanted(*client));
        paths.extend(clients.map(|client| history::folder(client, &Places::own(&dirs.home))));
    }
    let rules = Rules::load(dirs, Timestamp::now());
    let summary = summary(&paths, is_wanted, dirs, &rules)?;
    super::print(&match summary.counts.lines {
        _ if json => super::json(&summary)?,
        0 => format!(
            "Found no shell line in {}.",
            join(paths.iter().map(|path| shown(path)), " or ")
        ),
        _ => in_words(&summary, rules.intended()),
    })
}

/// For a first run: what the past sessions would have asked, and which profiles would save most.
pub(super) fn outlook(dirs: &Dirs) -> Result<Option<String>> {
    let places = Places::own(&dirs.home);
    let paths: Vec<_> = Client::all().map(|client| history::folder(client, &places)).collect();
    let rules = Rules::load(dirs, Timestamp::now());
    let summary = summary(&paths, |_| true, dirs, &rules)?;
    let Counts { lines, questions, .. } = summary.counts;
    let looks = summary.profiles.iter().filter(|saving| !saving.add.contains(&Profile::Files));
    let past = format!(
        "Questions that your past sessions would have raised: {questions}, in {lines} shell lines. \
         `maisecrets replay` has the details."
    );
    let profiles = savings("READ PROFILES", looks, Key::ReadProfiles, rules.intended());
    Ok((lines > 0).then(|| join([past].into_iter().chain(profiles), "\n")))
}

fn summary(
    paths: &[PathBuf],
    is_wanted: impl Fn(Client) -> bool,
    dirs: &Dirs,
    rules: &Rules,
) -> Result<ReplaySummary> {
    let transcripts: Vec<_> =
        paths.iter().flat_map(|path| history::transcripts(path, usize::MAX)).collect();
    let (mut replay, mut notes) = (Replay::new(dirs, rules), rules.notes());
    for (number, path) in (1..).zip(transcripts.iter().map(walkdir::DirEntry::path)) {
        show_progress(&format!("Reading transcript {number} of {}", transcripts.len()));
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let read = files::open(path).and_then(|file| {
            history::read(BufReader::new(file), &name, |line| {
                if is_wanted(line.session.client) {
                    replay.add(line);
                }
            })
        });
        match read {
            Ok(0) => {}
            Ok(broken) => {
                notes.push(format!("Note: {} has rows that are not JSON: {broken}", shown(path)))
            }
            Err(error) => notes.push(format!("Note: cannot read {}: {error}", shown(path))),
        }
    }
    show_progress("");
    notes.iter().for_each(|note| eprintln!("{note}"));
    Ok(replay.finish())
}

/// Overwrites the last such line. A crate for progress bars would have every hook load libm.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        eprint!("{text:40}\r");
    }
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn in_words(summary: &ReplaySummary, layers: Layers<'_>) -> String {
    let (Counts { lines, reads, allowed, questions, denied }, sessions) =
        (summary.counts, summary.sessions.len());
    let asking: Vec<_> =
        summary.sessions.iter().filter(|session| session.counts.questions > 0).collect();
    let mut parts = vec![format!(
        "Sessions: {sessions}, of which {} would have asked\n\
         Shell lines: {lines} (reads: {reads}, allowed writes: {allowed}, refused: {denied})\n\
         Questions: {questions}, or {:.1} a session",
        asking.len(),
        questions as f64 / sessions as f64,
    )];
    if !asking.is_empty() {
        let rows = asking.iter().take(SHOWN).map(|session| {
            let started = session
                .started
                .map(|time| TimeZone::system().to_datetime(time).strftime("%F %R").to_string());
            let (counts, client) = (session.counts, session.client.into());
            [
                counts.questions.to_string(),
                counts.reads.to_string(),
                started.unwrap_or_default(),
                client,
                printable(&session.id),
                shown(&session.folder),
            ]
        });
        parts.push(super::table(
            ["QUESTIONS", "READS", "STARTED", "CLIENT", "SESSION", "FOLDER"],
            rows,
        ));
    }
    // `files` shows secrets too, so it is never the first advice.
    let (with_files, looks): (Vec<_>, Vec<_>) =
        summary.profiles.iter().partition(|saving| saving.add.contains(&Profile::Files));
    parts.extend(savings("READ PROFILES", looks, Key::ReadProfiles, layers));
    parts.extend(savings("READ PATHS", &summary.paths, Key::ReadPaths, layers));
    parts.extend(with_files.first().map(|Saving { add, saves }| {
        let names = join(add, " ");
        format!("The profiles `{names}` would save {saves}, and let the model see any file.")
    }));
    parts.extend(savings("HOSTS", &summary.hosts, Key::AutonomousHosts, layers));
    parts.join("\n\n")
}

fn savings<'s, T: ToString + 's>(
    what: &str,
    savings: impl IntoIterator<Item = &'s Saving<T>>,
    key: Key,
    layers: Layers<'_>,
) -> Option<String> {
    let names = |saving: &Saving<T>| {
        let word = |item: &T| {
            if key == Key::ReadPaths { super::quoted(&item.to_string()) } else { item.to_string() }
        };
        join(saving.add.iter().map(word), " ")
    };
    let mut savings = savings.into_iter().peekable();
    let best = names(savings.peek()?);
    let rows = savings.take(SHOWN).map(|saving| [saving.saves.to_string(), names(saving)]);
    let grant = format!("For one session, type: maisecrets: allow ssh {best}");
    let grant = (key == Key::AutonomousHosts && layers.grant_hours().value > 0).then_some(grant);
    let setting = layers
        .pinned(key)
        .is_none()
        .then(|| format!("For good, run: maisecrets settings {key} add {best}"));
    Some(join([super::table(["SAVES", what], rows)].into_iter().chain(grant).chain(setting), "\n"))
}
