#!/usr/bin/env bash
# demo.sh SHOTLOCK FOLDER: takes the sample through the whole loop, as a person would, and leaves the film in FOLDER.
set -euo pipefail
program=$1
project=$2/demo
film=$2/the-last-light.mp4

shotlock() {
  echo "\$ shotlock $*" >&2
  "$program" -C "$project" "$@"
}

# The table's first column holds the takes' ids, under a heading.
pick_take() { shotlock pick "$("$program" -C "$project" takes list "$1" | awk -v nth="$2" 'NR == nth + 1 { print $1 }')"; }

rm -rf "$project"
"$program" new "$project" --sample trailer
shotlock queue run
for shot in 010 020 030 040 050 060 070 080; do
  pick_take "$shot" 1
done
shotlock qc --flag
shotlock rerun --flagged --takes 1
pick_take 050 4
shotlock qc
shotlock export --preset master -o "$film"
