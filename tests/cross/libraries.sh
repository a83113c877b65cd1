#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of these packages, and of the libraries that they need, in FOLDER.
# It needs no root and leaves this machine's packages alone.
#
#     tests/cross/libraries.sh FOLDER PACKAGE...
set -euo pipefail
folder=$1
shift
[[ -f $folder/packages && $(<"$folder/packages") == "$*" ]] && exit

rm -rf "$folder"
mkdir -p "$folder"/apt/{lists,archives}/partial
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o Dir::State="$folder/apt" -o Dir::Cache="$folder/apt")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends "$@"
for package in "$folder"/apt/archives/{lib,zlib,check}*.deb; do
    # Each compiler brings its own C library. Linux's headers must not be there for macOS to find.
    case ${package##*/} in
    libc6* | libc-* | libstdc++* | libgcc* | libpython* | libperl*) ;;
    *) dpkg-deb --extract "$package" "$folder" ;;
    esac
done
find "$folder" -type l -lname '/*' -printf '%l\0%p\0' |
    while read -rd '' target && read -rd '' link; do ln -sfn "$folder$target" "$link"; done
rm -r "$folder/apt"
echo "$*" >"$folder/packages"
