#!/bin/sh
# Tells Jamf whether this Mac is protected under maisecrets policy serial @SERIAL@ or a later one.
set -u

binary='@BINARY@'
labels='@LABEL_OPTION@'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
base64 --decode >"$work/trust.toml" <<'EOF'
@TRUST@
EOF
base64 --decode >"$work/policy.signed.json" <<'EOF'
@POLICY@
EOF
@FILES_SH@
if ! "$binary" --version >/dev/null 2>&1; then
    result='Not installed'
elif ! "$binary" policy install "$work/policy.signed.json" --trust "$work/trust.toml" \
    --keep-newer@FILES_OPTION@ --check ${labels:+"$labels"} >/dev/null 2>&1; then
    result='Policy not installed'
elif ! "$binary" @DOCTOR@ >/dev/null 2>&1; then
    result='Not protected'
else
    result='Protected'
fi
echo "<result>$result</result>"
