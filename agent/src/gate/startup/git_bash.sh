#!/bin/bash
# Written by maisecrets, which replaces any change.
#
# The gate in Git Bash, under the names ssh, scp and sftp. Git Bash rewrites the arguments of a
# Windows program that look like paths, so our binary only decides, and bash starts the real program.
bin=${0%/*} name=${0##*/}

# A wrapper of the same name may lead back here. Each time we go one program further.
depth_name=MAISECRETS_SCRIPT_DEPTH_$name
depth=${!depth_name:-0}
programs=()
while IFS= read -r program; do
    [ "${program%/*}" -ef "$bin" ] || programs+=("$program")
done < <(type -aP "$name")
if [ "${#programs[@]}" = 0 ] || [ "$depth" -gt 16 ]; then
    echo "maisecrets: found no $name behind the gate" >&2
    exit 255
fi
real=${programs[depth]:-${programs[${#programs[@]} - 1]}}
export "$depth_name=$((depth + 1))"

# The real scp and sftp start ssh by its path, and so would go around us.
[ "$name" = ssh ] || exec "$real" -S "$bin/ssh" "$@"

MSYS2_ARG_CONV_EXCL='*' "$bin/../maisecrets" gate check "$@" </dev/null
case $? in
0) exec "$real" "$@" ;;
3) exec "$real" "$@" </dev/null ;;
*) exit 255 ;;
esac
