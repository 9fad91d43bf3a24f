#!/usr/bin/env bash
# Runs a command with the machine's own FFmpeg made quicker to start.
#
# Debian's FFmpeg loads over 200 libraries, and searches them in order for each of 40,000 symbols. The tests start it so
# often that this took a quarter of their time. Preloading puts the libraries that most symbols are in first.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for name in ffmpeg ffprobe; do
  program=$(command -v "$name")
  most_asked=$(LD_DEBUG=bindings "$program" -version 2>&1 | sed -n 's|.*binding file .* to \(/[^ ]*\.so[^ ]*\) .*|\1|p' |
    sort | uniq -c | sort -rn | awk 'NR <= 100 { print $2 }' | paste -sd : -)
  printf '#!/bin/sh\nLD_PRELOAD=%q exec %q "$@"\n' "$most_asked" "$program" >"$folder/$name"
  chmod +x "$folder/$name"
done
# Some tests run as another user.
chmod 755 "$folder"
PATH=$folder:$PATH "$@"
