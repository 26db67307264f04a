# shellcheck shell=bash disable=SC1090,SC1091
# Written by maisecrets, which replaces any change. Your own @FILE@ is in your home folder, or in
# the folder that MAISECRETS_ZDOTDIR names.
#
# Runs that file, and then puts the gate on PATH. The braces keep `zsh -x` quiet.
if {
    _maisecrets_last=${_-} _maisecrets_own=${ZDOTDIR-}
    . '@SCRIPTS@/maisecrets-startup.sh' hand_back || true
    # The system's zshrc may have put the history into our folder.
    if [ "${HISTFILE-}" = '@SCRIPTS@/zsh/.zsh_history' ]; then
        HISTFILE=${ZDOTDIR:-${HOME-}}/.zsh_history
    fi
    # If nothing changed, then it is the person's file that runs this one.
    [ "${ZDOTDIR-}" != "$_maisecrets_own" ] && [ -r "${ZDOTDIR:-${HOME-}}/@FILE@" ]
} 2>/dev/null; then
    . "${ZDOTDIR:-${HOME-}}/@FILE@"
fi
# The last argument gives $_ its value back.
{ . '@SCRIPTS@/maisecrets-startup.sh' resume "${_maisecrets_last-}" || true; } 2>/dev/null
