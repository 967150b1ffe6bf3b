#!/bin/sh
# Installs gitmem with uv, then runs `git mem setup` in the current folder.
#
#   sh install.sh [SOURCE] [SETUP OPTIONS]
#
# SOURCE is a path or a git URL. It defaults to the checkout that holds this script.
set -eu

# A release fills this in.
RELEASE_SOURCE=""

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

# All in one function, so that half a download runs nothing.
main() {
    source=$RELEASE_SOURCE
    if [ -f "$0" ] && [ -f "$(dirname "$0")/gitmem/__init__.py" ]; then source=$(dirname "$0"); fi
    case ${1-} in
        -h | --help) echo "usage: sh install.sh [PATH or GIT URL] [options for git mem setup]" && return ;;
        "" | -*) ;;
        *) source=$1 && shift ;;
    esac

    if [ -d "$source" ]; then
        source=$(CDPATH='' cd -- "$source" && pwd)
    elif [ -f "$source" ]; then
        source=$(CDPATH='' cd -- "$(dirname "$source")" && pwd)/$(basename "$source")
    else
        case $source in
            git+*) ;;
            *://*) source=git+$source ;;
            *@*:*) source=git+ssh://${source%%:*}/${source#*:} ;;
            # A bare word would be looked up on PyPI, where "gitmem" is another project.
            *) fail "'$source' is neither a path nor a git URL." "Run: sh install.sh PATH-OR-URL" ;;
        esac
    fi
    command -v git >/dev/null || fail "git is not installed." "Install git 2.39 or later, then run this again."
    if ldd --version 2>&1 | grep -q musl; then
        fail "onnxruntime and ast-grep have no builds for musl, which Alpine uses." "Use a Linux with glibc."
    fi

    users_path=$PATH
    PATH=$PATH:$HOME/.local/bin
    if ! command -v uv >/dev/null; then
        without_uv="See https://docs.astral.sh/uv/, or run: pip install '$source' && git mem setup"
        command -v curl >/dev/null || fail "uv is not installed." "$without_uv"
        echo "Installing uv, which gives gitmem a Python of its own."
        script=$(curl -fsSL https://astral.sh/uv/install.sh) ||
            fail "Could not download uv." "$without_uv"
        printf '%s\n' "$script" | UV_INSTALL_DIR=$HOME/.local/bin sh
    fi

    # On macOS 13 and Intel Macs, onnxruntime has no wheels for a later Python.
    uv tool install --reinstall-package git-mem --python '>=3.11,<3.14' "$source"
    bin=$(uv tool dir --bin)

    # setup is given the user's own PATH, so that it can tell whether `git mem` will be found.
    PATH=$users_path
    if [ ! -t 0 ] && (: </dev/tty) 2>/dev/null; then
        # Piped into sh, standard input is this script.
        "$bin/git-mem" setup "$@" </dev/tty
    else
        "$bin/git-mem" setup "$@"
    fi
}

main "$@"
