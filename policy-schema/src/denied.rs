//! An entry of `ssh_denied_commands`, and the commands that it catches.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Options that mean the same in every program that has both.
const LONG_NAMES: [(char, &str); 4] =
    [('r', "--recursive"), ('R', "--recursive"), ('f', "--force"), ('a', "--all")];

/// A program, which may be a glob, with the options and operands that must be present, such as
/// `rm -rf /`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct DeniedCommand(String);

impl DeniedCommand {
    /// The program, and then its options and operands.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ')
    }

    /// Whether a command has this program, under any path, and these options and operands, in
    /// any order or bundling.
    pub fn matches(&self, command: &[&str]) -> bool {
        let mut wanted = self.words();
        let Some((name, (program, args))) = wanted.next().zip(command.split_first()) else {
            return false;
        };
        let program = file_name(program);
        let options = args.split(|arg| *arg == "--").next().unwrap_or_default();
        fast_glob::glob_match(file_name(name), &program)
            && wanted.all(|word| match word {
                "--" => true,
                _ if word.starts_with("--") => has_long(word, options),
                _ if word.starts_with('-') => has_short(word, &program, options),
                _ => args.iter().any(|arg| is_operand(word, arg)),
            })
    }
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_lowercase()
}

fn has_long(wanted: &str, given: &[&str]) -> bool {
    let (name, value) = wanted.split_once('=').map_or((wanted, None), |(a, b)| (a, Some(b)));
    let is_given = |(at, option): (usize, &&str)| {
        let (its_name, its_value) = match option.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (*option, given.get(at + 1).copied()),
        };
        abbreviates(its_name, name)
            && value.is_none_or(|value| its_value.is_some_and(|it| is_operand(value, it)))
    };
    let mut letters = LONG_NAMES.iter().filter(|(_, long)| *long == wanted);
    given.iter().enumerate().any(is_given) || letters.any(|(letter, _)| has_letter(*letter, given))
}

fn abbreviates(given: &str, long: &str) -> bool {
    given.len() > "--".len() && given.starts_with("--") && long.starts_with(given)
}

fn has_letter(letter: char, given: &[&str]) -> bool {
    given.iter().any(|it| it.starts_with('-') && !it.starts_with("--") && it.contains(letter))
}

/// `-rf` is two options. `-delete` is one, as a bundle repeats no letter.
fn has_short(wanted: &str, program: &str, given: &[&str]) -> bool {
    let letters = wanted.trim_start_matches('-');
    let is_bundle = !letters.is_empty()
        && letters.chars().all(|c| c.is_ascii_alphanumeric() && letters.matches(c).count() == 1);
    let is_given = |letter: char| {
        let mut longs = LONG_NAMES.iter().filter(|(short, _)| *short == letter);
        let is_recursive_rm = program == "rm" && letter.eq_ignore_ascii_case(&'r');
        has_letter(letter, given)
            || longs.any(|(_, long)| given.iter().any(|option| abbreviates(option, long)))
            || (is_recursive_rm && (has_letter('r', given) || has_letter('R', given)))
    };
    given.contains(&wanted) || (is_bundle && letters.chars().all(is_given))
}

fn is_operand(wanted: &str, given: &str) -> bool {
    let (wanted, given) = (plain_path(wanted), plain_path(given));
    // Removing all that is in a folder does the same harm as removing it.
    let folder = given.strip_suffix("/*").map(|it| if it.is_empty() { "/" } else { it });
    [&*given].into_iter().chain(folder).any(|it| wanted == it || fits(&wanted, it))
}

/// A `*` crosses `/`, as a restriction is broad.
fn fits(pattern: &str, path: &str) -> bool {
    // Who denies `rm -rf /*` means that command, and not the removal of any folder at all.
    let is_top_level = matches!(pattern, "/*" | "~/*");
    let as_one_name = |text: &str| text.replace('/', "\0");
    fast_glob::glob_match(pattern, path)
        || (!is_top_level && fast_glob::glob_match(as_one_name(pattern), as_one_name(path)))
}

/// Without doubled or closing slashes, `.` and `..`.
fn plain_path(text: &str) -> String {
    let mut parts = Vec::new();
    let is_absolute = text.starts_with('/');
    for part in text.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if is_absolute => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    match (is_absolute, parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => text.trim_end_matches('/').into(),
        (false, false) => parts.join("/"),
    }
}

impl TryFrom<String> for DeniedCommand {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@+,%~*?[]{}".contains(c);
        let is_word = |word: &&str| word.chars().all(is_plain) && fast_glob::validate(word).is_ok();
        if words.first().is_none_or(|program| program.starts_with('-'))
            || !words.iter().all(is_word)
        {
            return Err(format!(
                "{text:?} is not a command to deny; write a program and plain words, such as \"rm -rf /\""
            ));
        }
        Ok(Self(words.join(" ")))
    }
}

impl FromStr for DeniedCommand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for DeniedCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_matches_in_any_order_or_bundling_and_nothing_that_lacks_a_part() {
        for (entry, caught, others) in [
            (
                "rm -rf /",
                "rm -fr /|/bin/rm / -v -f -R|rm --recursive --forc -- //.|rm -rf /*|rm -rf a /tmp/..",
                "rm -rf /tmp|rm -r /|rm -f -- -r /|rmdir -rf /|echo rm -rf /|rm -rf ./*",
            ),
            ("rm -rf /*", "rm -rf /|rm -rf /*|rm -rf /etc|rm -rf /etc/*", "rm -rf /tmp/a|rm -rf a"),
            ("rm -rf ~/*", "rm -rf ~/*|rm -rf ~/app", "rm -rf ~/app/build"),
            ("rm -rf /var/lib/*", "rm -rf /var/lib/mysql/data", "rm -rf /var/library/a"),
            ("rm *.db", "rm a.db|rm /srv/a.db", "rm /srv/a.db.old"),
            ("dd of=/dev/*", "dd of=/dev/mapper/vg-root", "dd if=/dev/mapper/a of=a"),
            ("mkfs*", "mkfs|/sbin/mkfs.ext4 /dev/sda", "man mkfs"),
            ("/sbin/reboot", "reboot -f", "reboot-check"),
            ("dd of=/dev/sd*", "dd if=a of=/dev/sda1", "dd if=/dev/sda of=a"),
            ("find -delete", "find . -delete", "find . -type d -ls -name e"),
            ("git push --force", "git -C a push -f|git push --force", "git push --follow-tags"),
            (
                "kubectl delete --namespace=prod", "kubectl --namespace prod delete a",
                "kubectl delete prod",
            ),
            ("iptables -F", "iptables -t nat -F", "iptables -A INPUT -f"),
        ] {
            let entry: DeniedCommand = entry.parse().unwrap();
            let matches = |line: &str| entry.matches(&line.split(' ').collect::<Vec<_>>());
            caught.split('|').for_each(|line| assert!(matches(line), "{entry}: {line}"));
            others.split('|').for_each(|line| assert!(!matches(line), "{entry}: {line}"));
        }
    }

    #[test]
    fn shell_syntax_is_refused_as_it_would_match_nothing() {
        for text in ["", "-rf", "curl | sh", "rm -rf $HOME", "psql -c 'drop'", "mkfs["] {
            assert!(text.parse::<DeniedCommand>().is_err(), "{text}");
        }
    }
}
