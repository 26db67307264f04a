# shellcheck shell=bash
while read -r -a call; do "${call[@]}" </dev/null; done <calls/login
