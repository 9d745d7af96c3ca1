#!/bin/sh
# Keeps what a release makes, for later ones to be tested against: store.sh PATH/TO/nestedvm
set -eu
nestedvm=$(realpath "$1")
version=$("$nestedvm" --version | cut -d ' ' -f 2)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$(dirname "$0")"
mkdir -p "$version"

mipsel-linux-gnu-gcc -O2 -g -fdebug-prefix-map="$PWD"=. -ffreestanding -nostdlib -static -fno-pic \
    -mno-abicalls -G0 -fno-math-errno stored.c -o "$version/stored.elf"
"$nestedvm" translate "$version/stored.elf" --class com.acme.Stored --no-runtime \
    -o "$version/stored.jar" --manifest "$version/stored.json"
"$nestedvm" runtime -o "$scratch/runtime.jar"
javac --release 17 -cp "$scratch/runtime.jar:$version/stored.jar" -d "$scratch/caller" Caller.java
jar --create --file "$version/caller.jar" --no-manifest -C "$scratch/caller" .
java -cp "$scratch/runtime.jar" Members.java "$scratch/runtime.jar" >"$scratch/members.txt"

# These are public for the runtime's other packages alone.
code='base|faithful|loadBias|nameFrames|open.*|interpreted.*'
cpu='call|callHandler|code|copy|fork|host|kernel|limitStack|new|requestPoll|resumable|resume|run|runUntil'
cpu="$cpu|shareStatistics|stackExceeded|stackLimit|statistics|[A-Z][A-Z0-9_]*"
grep -Ev "^machine\.(Code.* ($code)|Cpu.* ($cpu))[(:]" "$scratch/members.txt" >"$version/members.txt"
