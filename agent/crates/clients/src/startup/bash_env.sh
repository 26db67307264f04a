# shellcheck shell=bash disable=SC1090,SC1091
# Written by maisecrets, which replaces any change.
#
# Runs the person's own BASH_ENV, and then puts the gate on PATH. The braces keep `bash -x` quiet.
if {
    _maisecrets_last=${_-} _maisecrets_own=${BASH_ENV-}
    . '@LIBRARY@' hand_back || true
    # If nothing changed, then it is the person's file that runs this one.
    [ -n "${BASH_ENV-}" ] && [ "$BASH_ENV" != "$_maisecrets_own" ] && {
        # Bash expands the value, and does not search PATH for it.
        case $BASH_ENV in
        \~/*) _maisecrets_own=${HOME-}/${BASH_ENV#*/} ;;
        *[\$\`]*) eval "_maisecrets_own=\"$BASH_ENV\"" ;;
        */*) _maisecrets_own=$BASH_ENV ;;
        *) _maisecrets_own=./$BASH_ENV ;;
        esac
        [ -r "$_maisecrets_own" ]
    }
} 2>/dev/null; then
    . "$_maisecrets_own"
fi
# The last argument gives $_ its value back.
{ . '@LIBRARY@' begin "${_maisecrets_last-}" || true; } 2>/dev/null
