# shellcheck shell=sh
# Usage: unregister PREFIX
unregister() {
    # A failure stops the removal, as a client that calls a missing hook blocks every command.
    if [ -e "$1/bin/maisecrets" ]; then
        "$1/bin/maisecrets" uninstall --managed || return
        getent passwd | while IFS=: read -r user _ _ _ _ home _; do
            # Nothing would send a user's pending records later.
            if [ -d "$home/.config/maisecrets/audit" ]; then
                timeout 15 runuser -u "$user" -- env -i HOME="$home" \
                    "$1/bin/maisecrets" audit flush </dev/null >/dev/null ||
                    echo "maisecrets: some records of $user were not sent" >&2
            fi
            for entry in claude-code:.claude/settings.json codex:.codex/hooks.json \
                copilot:.copilot/hooks/maisecrets.json gemini:.gemini/settings.json; do
                # Users' own registrations of this binary go too, with their own rights.
                [ -f "$home/${entry#*:}" ] || continue
                grep -qsE "[\"' ]$1/bin/maisecrets" "$home/${entry#*:}" || continue
                timeout 30 runuser -u "$user" -- env -i HOME="$home" \
                    "$1/bin/maisecrets" uninstall --client "${entry%:*}" </dev/null ||
                    echo "maisecrets: $home/${entry#*:} still calls the hook" >&2
            done
        done
    fi
    if [ -d /run/systemd/system ]; then
        systemctl stop maisecrets-update.timer maisecrets-update.service || true
    fi
    if command -v systemctl >/dev/null; then
        systemctl --quiet disable maisecrets-update.timer || true
    fi
}
