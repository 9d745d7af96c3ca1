#!/bin/sh
# Needs zig, nestedvm and java on the PATH.
set -e
cd "$(dirname "$0")"
zig cc -target mipsel-linux-musleabihf -O2 lib.c -o lib.elf
nestedvm translate lib.elf -o lib.jar
java -jar lib.jar "$@"
