//! A repository's state and history, without the content of its files.

use super::*;

pub(super) const READS: &[Read] = &[
    // `-v` shows a patch.
    status(&["git"])
        .verbs(&[verb(&["status"]).after(GIT)])
        .options(&[
            flags(
                Plain,
                &[
                    "-b", "-s", "-z", "--ahead-behind", "--branch", "--long", "--no-ahead-behind",
                    "--no-column", "--no-renames", "--null", "--renames", "--short",
                    "--show-stash",
                ],
            ),
            joined(
                Plain,
                &[
                    "-u", "--column", "--find-renames", "--ignore-submodules", "--ignored",
                    "--porcelain", "--untracked-files",
                ],
            ),
        ])
        .operands(Names)
        .examples("git -C /srv status -sb", "git -c core.fsmonitor=x status"),
    status(&["git"])
        .verbs(&[verb(&["rev-parse", "describe"]).after(GIT)])
        .all_options()
        .operands(Names)
        .examples("git rev-parse --short HEAD", "git reset HEAD"),
    status(&["git"])
        .verbs(&[verb(&["log"]).after(GIT)])
        .options(&[
            DIGITS,
            joined(Plain, SUMMARIES),
            DIFF_FLAGS,
            DIFF_JOINED,
            flags(
                Plain,
                &[
                    "-E", "-F", "-g", "-i", "-P", "-s", "--abbrev-commit", "--all", "--all-match",
                    "--ancestry-path", "--author-date-order", "--boundary", "--cherry",
                    "--cherry-mark", "--cherry-pick", "--children", "--date-order",
                    "--extended-regexp", "--first-parent", "--fixed-strings", "--follow",
                    "--full-history", "--graph", "--invert-grep", "--left-only", "--left-right",
                    "--merges", "--no-abbrev", "--no-abbrev-commit", "--no-decorate",
                    "--no-merges", "--no-notes", "--no-patch", "--no-show-signature", "--not",
                    "--oneline", "--parents", "--reflog", "--regexp-ignore-case",
                    "--relative-date", "--reverse", "--right-only", "--simplify-by-decoration",
                    "--source", "--topo-order", "--use-mailmap", "--walk-reflogs",
                ],
            ),
            valued(
                Plain,
                &[
                    "-n", "--after", "--author", "--before", "--committer", "--date", "--exclude",
                    "--max-count", "--since", "--skip", "--until",
                ],
            ),
            valued(Text, &["-G", "-S", "--grep"]),
            joined(
                Text,
                &[
                    "--branches", "--decorate", "--format", "--no-walk", "--pretty", "--remotes",
                    "--tags",
                ],
            ),
        ])
        .operands(Names)
        .examples("git log --oneline -5", "git log --outp=a"),
    status(&["git"])
        .verbs(&[verb(&["diff"]).after(GIT)])
        .options(&[
            joined(Needed, SUMMARIES),
            DIFF_FLAGS,
            DIFF_JOINED,
            flags(Plain, &["--cached", "--exit-code", "--merge-base", "--quiet", "--staged"]),
        ])
        .operands(Names)
        .examples("git diff --stat HEAD~1", "git diff --stat -p"),
    status(&["git"])
        .verbs(&[verb(&["branch", "tag"]).after(GIT)])
        .options(&[
            flags(
                Plain,
                &[
                    "-a", "-l", "-r", "-v", "--all", "--list", "--no-color", "--remotes",
                    "--show-current", "--verbose",
                ],
            ),
            joined(
                Text,
                &[
                    "--color", "--contains", "--format", "--merged", "--no-merged", "--points-at",
                    "--sort",
                ],
            ),
        ])
        .examples("git branch -avv", "git branch -D old"),
];

const GIT: List =
    &[flags(Plain, &["-P", "--no-pager", "--no-optional-locks"]), valued(Plain, &["-C"])];
/// Each of these stands in the place of a patch.
const SUMMARIES: &[&str] = &[
    "--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--compact-summary",
    "--dirstat", "--raw", "--summary",
];
const DIFF_FLAGS: Options<Role> = flags(
    Plain,
    &[
        "-b", "-R", "-w", "-z", "--ignore-all-space", "--ignore-blank-lines",
        "--ignore-space-change", "--no-color", "--no-ext-diff", "--no-renames", "--no-textconv",
    ],
);
const DIFF_JOINED: Options<Role> = joined(
    Plain,
    &[
        "-C", "-M", "--abbrev", "--color", "--diff-filter", "--find-copies", "--find-renames",
        "--ignore-submodules", "--relative", "--stat-count", "--stat-width",
    ],
);
