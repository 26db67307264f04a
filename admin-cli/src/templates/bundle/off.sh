#!/bin/sh
# Unregisters the managed maisecrets hooks without running maisecrets. The policy stays.
# To register them again: maisecrets @INSTALL@
set -eu

drop_in='@CLAUDE_CODE_FILE@'
requirements='@CODEX_FILE@'

if [ -e "$drop_in" ]; then
    rm "$drop_in"
    echo "Unregistered from Claude Code"
fi

grep -qs '^[[:space:]]*# BEGIN maisecrets' "$requirements" || exit 0
requirements=$(readlink -f "$requirements")
# Codex does not start with half a file, so the new one takes its place in one step.
draft=$(mktemp "$requirements.XXXXXX")
trap 'rm -f "$draft"' EXIT
cp -p "$requirements" "$draft"
awk '
    { line = $0; gsub(/^[ \t]+|[ \t\r]+$/, "", line) }
    line == "# BEGIN maisecrets" { ours = 1 }
    ours { ours = (line != "# END maisecrets"); next }
    # Our [features] header stays only for a key that somebody has put below it.
    line ~ /^\[/ { header = (line ~ /# added by maisecrets$/) }
    line ~ /# added by maisecrets$/ { next }
    header && line != "" && line !~ /^#/ { print "[features]"; header = 0 }
    { sub(/^# set aside by maisecrets: /, ""); print }
    END { exit ours }
' "$requirements" >"$draft" || {
    echo "$requirements lacks the line '# END maisecrets'; remove our hooks by hand" >&2
    exit 1
}
mv "$draft" "$requirements"
echo "Unregistered from Codex"
