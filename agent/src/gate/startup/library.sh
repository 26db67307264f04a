# shellcheck shell=bash
# Written by maisecrets, which replaces any change.
#
# Puts the gate on the PATH of an agent's bash or zsh. Usage: . THIS_FILE STEP ARGUMENTS...
# Every nested shell runs this, so only the step `enter` starts a process.
#
# A call passes these on to its nested shells:
#   MAISECRETS_CALL        its mark, CLIENT/SESSION/CALL
#   MAISECRETS_GATE        the gate's folder
#   MAISECRETS_SSH_FOLDER  the folder of the ssh that came first when it began
#   MAISECRETS_BASH_ENV    the person's own BASH_ENV
#   MAISECRETS_ZDOTDIR     the person's own ZDOTDIR
#   MAISECRETS_OUTER_CALL  the call of another client, inside which this client runs

# Whether a folder holds these scripts, or another install's copy of them.
_maisecrets_is_ours() {
    [ -f "$1/maisecrets-startup.sh" ]
}

# Sets `gate` to the gate's folder. The machine-wide copy looks for it where the hook does.
_maisecrets_find_gate() {
    gate='@GATE@'
    [ -z "$gate" ] || return 0
    case ${OSTYPE-} in
    darwin*) gate="${HOME-}/Library/Application Support/maisecrets/gate" ;;
    *)
        gate=${XDG_CONFIG_HOME-}/maisecrets/gate
        # A profile may have set the variable after the client started.
        if [ -z "${XDG_CONFIG_HOME-}" ] || [ ! -d "$gate" ]; then
            gate=${HOME-}/.config/maisecrets/gate
        fi
        ;;
    esac
}

# Gives BASH_ENV and ZDOTDIR the person's values, so that their files see what they expect.
_maisecrets_hand_back() {
    local own_bash="${MAISECRETS_BASH_ENV-}" own_zsh="${MAISECRETS_ZDOTDIR-}" gate stored
    if [ -z "${MAISECRETS_BASH_ENV+set}" ]; then
        # The client's configuration replaced them, and the hook has stored them.
        _maisecrets_find_gate
        stored=$gate/own/$session
        [ -f "$stored" ] || stored=$gate/own/newest
        { IFS= read -r own_bash && IFS= read -r own_zsh; } <"$stored"
    fi
    if [ -n "${BASH_ENV-}" ] && _maisecrets_is_ours "${BASH_ENV%/*}"; then
        unset BASH_ENV
        [ -z "$own_bash" ] || export BASH_ENV="$own_bash"
    fi
    if [ -n "${ZDOTDIR-}" ] && _maisecrets_is_ours "$ZDOTDIR/.."; then
        unset ZDOTDIR
        if [ -n "${_maisecrets_unexported_zdotdir-}" ]; then
            ZDOTDIR=$_maisecrets_unexported_zdotdir
        elif [ -n "$own_zsh" ]; then
            export ZDOTDIR="$own_zsh"
        fi
    fi
}

# Remembers the person's BASH_ENV and ZDOTDIR, and points both at these scripts.
_maisecrets_take_over() {
    local scripts='@SCRIPTS@' kind=export
    _maisecrets_hand_back
    # A ZDOTDIR that .zshenv sets without exporting it holds for this shell alone.
    [ -z "${ZSH_VERSION-}" ] || eval 'kind=${(t)ZDOTDIR}'
    case $kind in
    '' | *export*) export MAISECRETS_ZDOTDIR="${ZDOTDIR-}" ;;
    *) _maisecrets_unexported_zdotdir=$ZDOTDIR ;;
    esac
    export MAISECRETS_BASH_ENV="${BASH_ENV-}"
    export BASH_ENV="$scripts/bash_env" ZDOTDIR="$scripts/zsh"
}

# Notes the folders that the run has put ahead of the gate, before start-up files add theirs.
_maisecrets_note_ahead() {
    # zsh comes here before each of its files.
    [ -z "${_maisecrets_ahead-}" ] || return 0
    _maisecrets_ahead=:${PATH-}:
    _maisecrets_ahead=${_maisecrets_ahead%%:"${MAISECRETS_GATE-}"/bin:*}:
    # A login bash has read its profile already.
    if [ -n "${BASH_VERSION-}" ] && shopt -q login_shell; then _maisecrets_ahead=:; fi
}

# Whether the gate must come before this folder. Only a stub of the run's own may stay ahead.
_maisecrets_must_precede() {
    case $1 in
    /bin | /sbin | /usr/bin | /usr/sbin | /usr/local/bin | /usr/local/sbin) return 0 ;;
    /opt/homebrew/bin | /opt/local/bin | "${MAISECRETS_SSH_FOLDER:-/bin}") return 0 ;;
    "$MAISECRETS_GATE/bin") return 0 ;;
    esac
    case ${_maisecrets_ahead-} in
    *:"$1":* | *:"$1"/:*) return 1 ;;
    esac
    [ -x "$1/ssh" ]
}

# Moves the gate and the mark to their place on the PATH of a nested shell.
_maisecrets_put_back() {
    local rest="${PATH-}:" result='' folder
    local ours="$MAISECRETS_GATE/bin:/dev/null/maisecrets/$MAISECRETS_CALL:"
    while [ -n "$rest" ]; do
        folder=${rest%%:*}
        rest=${rest#*:}
        if [ -n "$ours" ] && _maisecrets_must_precede "${folder%/}"; then
            result=$result$ours
            ours=''
        fi
        case $folder in
        /dev/null/maisecrets/* | "$MAISECRETS_GATE/bin") ;;
        *) result=$result$folder: ;;
        esac
    done
    export PATH="${result%:}"
}

# Starts the call with the mark $1: the gate in the folder $2 goes to the very front.
_maisecrets_begin() {
    local rest="${PATH-}:" result='' folder ssh_folder=''
    while [ -n "$rest" ]; do
        folder=${rest%%:*}
        rest=${rest#*:}
        case $folder in
        /dev/null/maisecrets/* | "$2/bin" | "${MAISECRETS_GATE:-$2}/bin") continue ;;
        esac
        result=$result:$folder
        if [ -z "$ssh_folder" ] && [ -x "$folder/ssh" ]; then ssh_folder=${folder%/}; fi
    done
    export MAISECRETS_CALL="$1" MAISECRETS_GATE="$2" MAISECRETS_SSH_FOLDER="$ssh_folder"
    export PATH="$2/bin:/dev/null/maisecrets/$1$result"
    _maisecrets_take_over
    _maisecrets_leave_sign
}

# Shows `doctor` that this session has the gate.
_maisecrets_leave_sign() {
    local name="${MAISECRETS_CALL%/*}" folder sign
    for folder in "$MAISECRETS_GATE/notes" "/tmp/maisecrets-$UID"; do
        sign=$folder/${name%/*}.${name#*/}.shell
        # Others can write here, so nothing that exists is opened.
        if [ -L "$folder" ] || [ ! -O "$folder" ] || [ -L "$sign" ]; then continue; fi
        if [ -e "$sign" ] || true >>"$sign"; then return 0; fi
    done
}

# After the person's start-up file: begins the call that the environment names, or keeps the gate
# of the call that this shell is part of.
_maisecrets_resume() {
    local mark="@CLIENT@/$session/$call" gate is_first=''
    if [ -n "$call" ] && [ "$call" != "${MAISECRETS_OUTER_CALL-}" ]; then
        # zsh comes here after each of its files.
        if [ "$mark" != "${MAISECRETS_CALL-}" ] || [ "${_maisecrets_first-}" = $$ ]; then
            is_first=yes
        fi
    fi
    if [ -n "$is_first" ]; then
        _maisecrets_find_gate
        [ -e "$gate/on" ] || return 0
        _maisecrets_first=$$
        _maisecrets_begin "$mark" "$gate"
        # This shell only loads the person's PATH, and starts the one that runs the line.
        case ${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-} in
        *'@LAUNCHER@'*) unset MAISECRETS_CALL ;;
        esac
    elif [ -n "${MAISECRETS_CALL-}" ] && [ -e "${MAISECRETS_GATE-}/on" ]; then
        _maisecrets_put_back
        _maisecrets_take_over
    fi
}

# Begins a call of the client $1 in its session $2, whose id only the hook knows.
_maisecrets_enter() {
    local gate mark wrapper="${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}"
    _maisecrets_find_gate
    [ -e "$gate/on" ] && [ -x "$gate/maisecrets" ] || return 0
    # A hook that is registered twice brings us here twice.
    [ "${_maisecrets_entered-}" != "$$ $2" ] || return 0
    _maisecrets_entered="$$ $2"
    # The variable keeps Git Bash from rewriting what looks like a path, and `exec` saves a fork.
    mark=$(MSYS2_ARG_CONV_EXCL='*' exec "$gate/maisecrets" gate enter "$1" "$2" "$gate" \
        "$wrapper" </dev/null) || mark='?'
    case $mark in
    '') return 0 ;; # The person's own command.
    *[!A-Za-z0-9._/-]*) mark=$1/$2/unknown ;;
    esac
    export MAISECRETS_OUTER_CALL="$call"
    _maisecrets_begin "$mark" "$gate"
}

# Begins the call with the mark $1, which the hook has put before its line.
_maisecrets_call() {
    local gate
    _maisecrets_find_gate
    [ -e "$gate/on" ] || return 0
    export MAISECRETS_OUTER_CALL="$call"
    # No configuration has replaced the person's values, so none are stored.
    export MAISECRETS_BASH_ENV="${MAISECRETS_BASH_ENV-}"
    _maisecrets_begin "$1" "$gate"
}

_maisecrets_step() {
    [ -z "${ZSH_VERSION-}" ] || emulate -L zsh
    local session="${SESSION_VARIABLE-}" call="${CALL_VARIABLE-}"
    case $1 in
    hand_back)
        _maisecrets_note_ahead
        _maisecrets_hand_back
        ;;
    resume)
        _maisecrets_resume
        unset _maisecrets_last _maisecrets_own
        [ -n "${ZSH_VERSION-}" ] || unset _maisecrets_ahead
        ;;
    call) _maisecrets_call "$2" ;;
    enter) _maisecrets_enter "$2" "$3" ;;
    esac
}

# As part of a list, nothing in it ends a shell under `set -e`.
_maisecrets_step "$@" || true
unset -f _maisecrets_is_ours _maisecrets_find_gate _maisecrets_hand_back _maisecrets_take_over \
    _maisecrets_note_ahead _maisecrets_must_precede _maisecrets_put_back _maisecrets_begin \
    _maisecrets_leave_sign _maisecrets_resume _maisecrets_enter _maisecrets_call _maisecrets_step
