#!/bin/sh
# Unregisters the managed maisecrets hooks and the gate without running maisecrets. The policy stays.
# To register them again: maisecrets @INSTALL@
set -eu

drop_in='@CLAUDE_CODE_FILE@'
requirements='@CODEX_FILE@'
config='@CODEX_CONFIG_FILE@'
copilot='@COPILOT_FILE@'
copilot_lock='@COPILOT_LOCK_FILE@'
gemini='@GEMINI_FILE@'

# Starts a draft of a file. A client does not start with half a file, so the draft takes its place
# in one step.
start_draft() {
    file=$(readlink -f "$1")
    draft=$(mktemp "$file.XXXXXX")
    trap 'rm -f "$draft"' EXIT
    cp -p "$file" "$draft"
}

# Takes our marked lines out of one of Codex's files, and puts back those that they overrode.
unmark() {
    grep -qsE '^[[:space:]]*# BEGIN maisecrets|# added by maisecrets[[:space:]]*$' "$1" || return 0
    start_draft "$1"
    awk '
        { line = $0; gsub(/^[ \t]+|[ \t\r]+$/, "", line) }
        line == "# BEGIN maisecrets" { ours = 1 }
        ours { ours = (line != "# END maisecrets"); next }
        # A header of ours stays only for a key that somebody has put below it.
        line ~ /^\[/ { header = line; if (!sub(/ *# added by maisecrets$/, "", header)) header = "" }
        line ~ /# added by maisecrets$/ { next }
        header != "" && line != "" && line !~ /^#/ { print header; header = "" }
        { sub(/^# set aside by maisecrets: /, ""); print }
        END { exit ours }
    ' "$file" >"$draft" || {
        echo "$file lacks the line '# END maisecrets'; remove our hooks by hand" >&2
        exit 1
    }
    mv "$draft" "$file"
    echo "Unregistered from Codex in $1"
}

if [ -e "$drop_in" ]; then
    rm "$drop_in"
    echo "Unregistered from Claude Code"
fi
if [ -e "$copilot" ]; then
    rm "$copilot"
    echo "Unregistered from Copilot CLI"
fi
# That receipt says that the lock on other hooks is ours, and not the company's.
locked='("allowManagedHooksOnly"[[:space:]]*:[[:space:]]*)true'
if [ -e "${copilot%/*/*}/maisecrets.kept" ] && grep -qsE "$locked" "$copilot_lock"; then
    start_draft "$copilot_lock"
    sed -E "s/$locked/\\1false/" "$file" >"$draft"
    mv "$draft" "$file"
fi
if grep -qsF '/* BEGIN maisecrets */' "$gemini"; then
    start_draft "$gemini"
    sed -E 's|/\* BEGIN maisecrets \*/[^*]*/\* END maisecrets \*/,?||g' "$file" >"$draft"
    mv "$draft" "$file"
    echo "Unregistered from Gemini CLI"
fi
# The start-up scripts stay, as open sessions reach the users' own start-up files through them.
unmark "$config"
unmark "$requirements"
if grep -qs 'hook --client gemini' "$gemini"; then
    echo "$gemini has lost the marks around our hooks; remove them by hand" >&2
    exit 1
fi
