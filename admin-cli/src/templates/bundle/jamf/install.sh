#!/bin/sh
# Installs maisecrets policy serial @SERIAL@, and registers the hooks for every user.
set -eu

binary='@BINARY@'
if [ ! -x "$binary" ]; then
    echo "$binary is missing; install the maisecrets package first" >&2
    exit 1
fi

# Jamf's parameter 4 gives this Mac its labels, with commas between them, or "-" for none.
case ${4:-} in
'') labels='@LABEL_OPTION@' ;;
-) labels=--no-labels ;;
*) labels=--label=$4 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
base64 --decode >"$work/trust.toml" <<'EOF'
@TRUST@
EOF
base64 --decode >"$work/policy.signed.json" <<'EOF'
@POLICY@
EOF
@FILES_SH@
"$binary" policy install "$work/policy.signed.json" --trust "$work/trust.toml" --keep-newer@FILES_OPTION@ \
    ${labels:+"$labels"}
"$binary" @INSTALL@
