# shellcheck shell=sh
# Usage: register PREFIX
register() {
    # Without systemd, as in a container or on WSL 1, there is no timer.
    if command -v systemctl >/dev/null; then
        systemctl --quiet enable maisecrets-update.timer ||
            echo "maisecrets: nothing schedules 'maisecrets policy update'" >&2
    fi
    if [ -d /run/systemd/system ]; then
        systemctl daemon-reload || true
        systemctl restart maisecrets-update.timer || true
    fi
    "$1/bin/maisecrets" install --managed
}
