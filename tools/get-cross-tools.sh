#!/usr/bin/env bash
# Gets one tool that packages or cross-builds need, unless it is there, and prints its folder.
# Debian's packages go into the system, as root or by sudo; conda-forge's into a private folder.
#
#   get-cross-tools.sh mingw | wine | arm64 | qemu | glibc | rust VERSION
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/karakuri

fail() {
  echo "get-cross-tools: $*" >&2
  exit 1
}

# from_debian PROGRAM PACKAGE...
from_debian() {
  local program=$1 as_root=()
  shift
  if ! command -v "$program" >/dev/null; then
    command -v apt-get >/dev/null || fail "install $program; Debian has it in: $*"
    [[ $EUID == 0 ]] || as_root=(sudo)
    echo "get-cross-tools: installing $*" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
  fi
  dirname "$(command -v "$program")"
}

# from_conda NAME PACKAGE...
from_conda() {
  local folder=$cache/$1
  shift
  if [[ ! -e $folder/ready ]]; then
    command -v micromamba >/dev/null || fail "micromamba is not installed, to fetch: $*"
    rm -rf "$folder"
    micromamba create --quiet --yes --no-deps --channel conda-forge --prefix "$folder" "$@" >&2
    touch "$folder/ready"
  fi
  echo "$folder"
}

case ${1:-} in
mingw) from_debian x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 ;;
wine) from_debian wine wine wine64 ;;
arm64) from_debian aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
qemu) from_debian qemu-aarch64 qemu-user ;;
glibc) from_conda glibc-2.17 sysroot_linux-64=2.17 sysroot_linux-aarch64=2.17 libgcc=14 ;;
rust) from_conda "rust-$2" "rust=$2" "rust-src=$2" "rust-std-$(uname -m)-unknown-linux-gnu=$2" ;;
*) fail "usage: get-cross-tools.sh mingw | wine | arm64 | qemu | glibc | rust VERSION" ;;
esac
