# shellcheck shell=bash
# Installs what builds programs for Windows and runs them. It builds on tests/tools.sh.

WINDOWS_RUST=1.96.0
WINDOWS_TARGET=x86_64-pc-windows-gnu
WINDOWS_BUILD=$(realpath -m target/wine)
# Claude Code does not start under Wine 8, which Debian 12 has. This release has Wine 10.
WINE_RELEASE=trixie
WINE_ROOT=$TOOLS/wine-$WINE_RELEASE
CLAUDE_CODE_WINDOWS=$TOOLS/claude-code-windows-$CLAUDE_CODE

# conda-forge has no standard library for MinGW, so cargo builds one from the source.
rust_with_source() {
    micromamba create --quiet --yes --channel conda-forge --prefix "$1" \
        "rust=$WINDOWS_RUST" "rust-src=$WINDOWS_RUST"
}

# from_debian_release RELEASE PACKAGE... FOLDER: the packages and all that they need, as a root
# folder. apt gets lists of its own, so this machine's stay as they are. No package's script runs.
from_debian_release() {
    local release=$1 folder=${*: -1} mirror name archive
    mirror=$(apt-get indextargets --no-release-info --format "\$(REPO_URI)" |
        grep -m 1 '/debian/$')
    mkdir -p "$folder"/apt/{lists,archives}/partial
    touch "$folder/apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" \
        >"$folder/apt/sources.list"
    local apt=(apt-get -qq -o Debug::NoLocking=1 -o Acquire::Retries=3
        -o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status"
        -o Dir::Cache="$folder/apt")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --yes --no-install-recommends "${@:2:$#-2}"
    for name in bin sbin lib lib64; do
        mkdir -p "$folder/usr/$name"
        ln -s "usr/$name" "$folder/$name"
    done
    for archive in "$folder"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$archive" |
            tar -x --keep-directory-symlink --no-same-owner --no-same-permissions -C "$folder"
    done
    rm -r "$folder/apt"
}

wine_root() {
    local zlib=$1/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
    from_debian_release "$WINE_RELEASE" wine64 dash python3 "$1"
    # libwine's script would do this: Wine loads a library from there only if it has this mark.
    cp "$1/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
    printf 'Wine builtin DLL\0' | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
}

# npm installs no package for another system, but it downloads one.
from_npm_unpacked() {
    need_npm
    mkdir "$2"
    (cd "$2" && npm pack --loglevel=error "$1" && tar -xzf ./*.tgz --strip-components=1 && rm ./*.tgz)
}

install_windows_compiler() {
    apt_install build-essential gcc-mingw-w64-x86-64-win32 jq
    fetch "rust-src-$WINDOWS_RUST" rust_with_source
}

install_wine() {
    apt_install bubblewrap debian-archive-keyring wixl
    fetch "${WINE_ROOT##*/}" wine_root
    fetch "${CLAUDE_CODE_WINDOWS##*/}" from_npm_unpacked \
        "@anthropic-ai/claude-code-win32-x64@$CLAUDE_CODE"
}

# windows_cargo COMMAND ARGUMENT...
windows_cargo() {
    PATH=$TOOLS/rust-src-$WINDOWS_RUST/bin:$PATH RUSTC_BOOTSTRAP=1 cargo "$1" --locked \
        -Zbuild-std=std,panic_unwind --target "$WINDOWS_TARGET" --target-dir "$WINDOWS_BUILD" "${@:2}"
}
