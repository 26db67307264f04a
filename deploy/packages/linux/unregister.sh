# shellcheck shell=sh
# Usage: unregister PREFIX
unregister() {
    # A failure stops the removal, as a client that calls a missing hook blocks every command.
    if [ -e "$1/bin/maisecrets" ]; then
        "$1/bin/maisecrets" uninstall --managed || return
    fi
    if [ -d /run/systemd/system ]; then
        systemctl stop maisecrets-update.timer maisecrets-update.service || true
    fi
    if command -v systemctl >/dev/null; then
        systemctl --quiet disable maisecrets-update.timer || true
    fi
}
