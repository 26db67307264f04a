//! When a line is the one that was approved, though it is quoted in another way.

use shell::{Budget, Clock, options::Takes};

use crate::ssh::options::ssh_takes;

/// The letters of ssh's everyday options. After any other, words are compared one by one.
const EVERYDAY: &str = "46AabCcFfgiJKklMnopqTtvXxYy";

/// What a POSIX line shares with its other spellings, and with no other line.
pub fn meaning(line: &str, clock: &dyn Clock) -> Option<String> {
    shell::meaning(line, remote_start, &Budget::new(clock))
}

/// ssh joins the words after the host with spaces, so it does not matter how they were grouped.
fn remote_start(words: &[Option<String>]) -> Option<usize> {
    let word = |at: usize| words.get(at)?.as_deref();
    word(0).filter(|program| *program == "ssh")?;
    let mut at = 1;
    while let Some(letters) = word(at)?.strip_prefix('-') {
        if letters.len() == 1 && are_everyday(letters, Takes::Value) {
            word(at + 1)?;
            at += 2;
        } else if !letters.is_empty() && are_everyday(letters, Takes::Nothing) {
            at += 1;
        } else {
            return None;
        }
    }
    word(at + 1).filter(|first| !first.is_empty() && !first.starts_with('-')).map(|_| at + 1)
}

fn are_everyday(letters: &str, takes: Takes) -> bool {
    letters.chars().all(|letter| EVERYDAY.contains(letter) && ssh_takes(letter) == Some(takes))
}

#[cfg(test)]
mod tests {
    use shell::testing::NoClock;

    use super::*;

    fn fits([first, second]: &[&str; 2]) -> bool {
        meaning(first, &NoClock).is_some_and(|it| Some(it) == meaning(second, &NoClock))
    }

    #[test]
    fn quoting_that_changes_nothing_fits() {
        let pairs = [
            ["ssh web1 'touch x'", "ssh web1 \"touch x\""],
            ["ssh web1 'touch x'", "ssh  'web1' touch x\n"],
            ["ssh -T -o 'BatchMode=yes' web1 'touch x'", "ssh -T -o BatchMode=yes web1 touch x"],
            ["ssh web1 \"touch 'a b'\"", "ssh web1 'touch \"a b\"'"],
            ["ssh web1 'rm $x *'", "ssh web1 \"rm \\$x *\""],
            ["cd a && ssh web1 'tee x' < 'f' 2>&1", "cd 'a' && ssh web1 tee x <f 2>&1"],
            ["scp 'a b' web1:", "scp a\\ b \"web1:\""],
            [
                "ssh db1 psql <<'SQL'\ndrop table t;\nSQL",
                "ssh db1 'psql' <<SQL\ndrop table t;\nSQL",
            ],
        ];
        assert_eq!(Vec::from_iter(pairs.iter().filter(|it| !fits(it))), [&[""; 2]; 0]);
    }

    #[test]
    fn whatever_may_change_the_meaning_does_not_fit() {
        let pairs = [
            ["ssh web1 'rm $x'", "ssh web1 \"rm $x\""],
            ["ssh web1 rm \"$x\"", "ssh web1 rm $x"],
            ["ssh web1 'rm `a`'", "ssh web1 \"rm `a`\""],
            ["ssh web1 'rm *'", "ssh web1 rm *"],
            ["ssh web1 \"rm '*'\"", "ssh web1 'rm *'"],
            ["ssh web1 'rm ~/a'", "ssh web1 rm ~/a"],
            ["scp '{a,b}' web1:", "scp {a,b} web1:"],
            ["scp 'a b' web1:", "scp a b web1:"],
            ["ssh web1 \"rm 'a b'\"", "ssh web1 rm 'a b'"],
            ["ssh web1 \"rm a ''\"", "ssh web1 rm a"],
            ["ssh web1 'a > b'", "ssh web1 a > b"],
            ["ssh web1 'a; b'", "ssh web1 a; b"],
            ["ssh web1 'a && b'", "ssh web1 'a || b'"],
            ["ssh web1 'a; b'", "ssh web1 'a & b'"],
            ["ssh web1 'a | b'", "ssh web1 'a |& b'"],
            ["ssh web1 'a 2>f'", "ssh web1 'a 2 >f'"],
            ["ssh web1 'a >f'", "ssh web1 'a >>f'"],
            ["ssh web1 '! a && b'", "ssh web1 'a && b'"],
            ["ssh web1 'rm a #b'", "ssh web1 \"rm a '#b'\""],
            ["ssh web1 '-l root a'", "ssh web1 -l root a"],
            ["ssh -l a 'b c' d", "ssh -l a b c d"],
            ["ssh web1 a", "\\ssh web1 a"],
            ["ssh web1 a", "ssh web2 a"],
            ["ssh web1 a <f", "ssh web1 a <g"],
            ["ssh db1 a <<'E'\n$x\nE", "ssh db1 a <<E\n$x\nE"],
            ["ssh db1 a <<E\n'x'\nE", "ssh db1 a <<E\n\"x\"\nE"],
            ["ssh db1 a <<E\n\tx\nE", "ssh db1 a <<-E\n\tx\nE"],
        ];
        assert_eq!(Vec::from_iter(pairs.iter().filter(|it| fits(it))), [&[""; 2]; 0]);
    }
}
