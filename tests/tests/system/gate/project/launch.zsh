while read -r -A call; do $call </dev/null; done <calls/zsh
