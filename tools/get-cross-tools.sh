#!/usr/bin/env bash
# Fetches one tool for building packages from conda-forge into a private folder, unless the tool is
# there already, and prints the folder.
#
#   get-cross-tools.sh glibc | rust VERSION
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/karakuri

fail() {
  echo "get-cross-tools: $*" >&2
  exit 1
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
glibc) from_conda glibc-2.17 sysroot_linux-64=2.17 sysroot_linux-aarch64=2.17 libgcc=14 ;;
rust) from_conda "rust-$2" "rust=$2" "rust-src=$2" "rust-std-$(uname -m)-unknown-linux-gnu=$2" ;;
*) fail "usage: get-cross-tools.sh glibc | rust VERSION" ;;
esac
