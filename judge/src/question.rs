//! A judgement in words. Everything that the agent wrote is escaped here.

use policy_schema::{GrantHours, Host, Layer, Layers};

use crate::{
    Judgement,
    decide::{Rule, Ruling, Verdict},
    ssh::Access,
    text::{join, printable, unique},
};

const MAX_LINES: usize = 50;
const MAX_TEXT_CHARS: usize = 600;

/// The first line, and one for each write or guarded change.
pub fn describe(judgement: &Judgement<'_>) -> String {
    let verdict = judgement.verdict();
    let deciding = judgement.rulings.iter().filter(|ruling| ruling.verdict() == verdict);
    let hosts = unique(deciding.clone().flat_map(|ruling| &ruling.call.hosts));
    let sure = deciding.clone().all(|ruling| !matches!(ruling.access, Access::Unreadable(_)));
    let head = match verdict {
        Verdict::Deny => "maisecrets: refused.".into(),
        _ if sure && (1..=5).contains(&hosts.len()) => {
            format!("maisecrets: allow this on {}?", join(hosts, ", "))
        }
        _ => "maisecrets: allow this?".into(),
    };
    // The strictest come first, so that the cut below never hides them behind harmless ones.
    let mut lines: Vec<_> = (judgement.guarded.iter())
        .map(|guarded| {
            (
                guarded.verdict,
                format!("{}   ({})", shorten(&guarded.text), printable(&guarded.reason)),
            )
        })
        .chain(judgement.rulings.iter().map(|ruling| (ruling.verdict(), line(ruling))))
        .filter(|(verdict, _)| *verdict > Verdict::Read)
        .collect();
    lines.sort_by_key(|(verdict, _)| std::cmp::Reverse(*verdict));
    let lines = unique(lines.iter().map(|(_, line)| line));
    let more = (lines.len() > MAX_LINES).then(|| format!("and {} more", lines.len() - MAX_LINES));
    join([&head].into_iter().chain(lines.into_iter().take(MAX_LINES)).chain(&more), "\n  ")
}

/// `host: what   (why)`, after the script's place if the call is in one.
pub fn line(ruling: &Ruling<'_>) -> String {
    let call = ruling.call;
    let place =
        call.place.as_ref().map(|place| format!("{}:{}: ", place.file.display(), place.line));
    let hosts = (!call.hosts.is_empty()).then(|| format!("{}: ", join(&call.hosts, ", ")));
    let label = printable(&(place.unwrap_or_default() + &hosts.unwrap_or_default()));
    format!("{label}{}   ({})", shorten(&call.text), printable(&reason(ruling)))
}

/// Why a call is what it is, and which rule decides it.
pub fn reason(ruling: &Ruling<'_>) -> String {
    let access = match &ruling.access {
        Access::Read if ruling.shows_files => "a read of a file's content".into(),
        Access::Read => "a read".into(),
        Access::Write(why) => why.clone(),
        Access::Unreadable(why) => format!("unreadable: {why}"),
    };
    match (&ruling.rule, rule(&ruling.rule)) {
        (Rule::Denied(..), Some(rule)) => rule,
        (_, Some(rule)) => format!("{access}; {rule}"),
        (_, None) => access,
    }
}

/// What a rule says about a host, if it says anything.
pub fn rule(rule: &Rule) -> Option<String> {
    let owner =
        |layer: &Layer| if layer.is_policy() { "the machine policy" } else { "your settings" };
    Some(match rule {
        Rule::Denied(name, layer) => format!("{name} is denied by {}", owner(layer)),
        Rule::Protected(name, layer) => format!("{name} is protected by {}", owner(layer)),
        Rule::Unresolved(name, why) => {
            format!("cannot tell whether {name} is a restricted host: {why}")
        }
        Rule::Autonomous(layer) => format!("autonomous by {}", owner(layer)),
        Rule::Granted(name) => format!("{name} is granted"),
        Rule::Read(_) | Rule::OwnRead | Rule::Unreadable | Rule::Uncovered(_) => return None,
    })
}

/// The hosts whose grant would let the whole line run. Empty when no grant would.
pub fn grantable(judgement: &Judgement<'_>, layers: Layers<'_>) -> Vec<Host> {
    if layers.grant_hours().value > 0 { judgement.uncovered(layers) } else { Vec::new() }
}

pub fn offer(hosts: &[Host], life: GrantHours) -> String {
    format!(
        "To stop these questions for {}, type: maisecrets: allow ssh {}",
        hours(life),
        join(hosts, " ")
    )
}

pub fn hours(count: GrantHours) -> String {
    format!("{count} hour{}", if count == 1 { "" } else { "s" })
}

/// Long text keeps both ends, and says how much is missing between them.
pub fn shorten(text: &str) -> String {
    let hidden = text.chars().count().saturating_sub(MAX_TEXT_CHARS);
    if hidden == 0 {
        return printable(text);
    }
    let start: String = text.chars().take(MAX_TEXT_CHARS / 2).collect();
    let end: String = text.chars().skip(MAX_TEXT_CHARS / 2 + hidden).collect();
    format!("{} … {hidden} more characters … {}", printable(&start), printable(&end))
}
