# shellcheck shell=bash disable=SC1090,SC1091,SC2016
# Written by maisecrets, which replaces any change.
#
# Gives ZDOTDIR back, so that zsh reads the person's own files. The gate goes on PATH after the last
# of them, by a trap that fires once. The braces keep `zsh -x` quiet.
if {
    _maisecrets_own=${ZDOTDIR-}
    . '@LIBRARY@' hand_back || true
    _maisecrets_library='@LIBRARY@'
    trap 'case $ZSH_EVAL_CONTEXT in cmdarg* | toplevel*)
        trap - DEBUG
        . "$_maisecrets_library" begin 2>/dev/null || true
        unset _maisecrets_library
    esac' DEBUG
    [ "${ZDOTDIR-}" != "$_maisecrets_own" ] && [ -r "${ZDOTDIR:-${HOME-}}/.zshenv" ]
} 2>/dev/null; then
    . "${ZDOTDIR:-${HOME-}}/.zshenv"
fi
