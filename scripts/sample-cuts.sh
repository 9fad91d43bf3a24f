#!/usr/bin/env bash
# sample-cuts.sh SHOTLOCK PYTHON: makes the sample's narration, score and two cuts again. The Python needs NumPy.
set -euo pipefail
program=$(realpath "$1")
sample=$PWD/assets/samples/trailer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$2" assets/scripts/trailer/score.py "$work/score.wav"
cd "$work"

shotlock() { "$program" -C project "$@" >/dev/null; }
compress() { ffmpeg -nostdin -v error -i "$1.wav" -ac "$2" -c:a libopus -b:a "$(($2 * 40))k" -bitexact "$1.opus"; }

shotlock new project --sample trailer
shotlock cut delete main
shotlock cut delete vertical

# The lines are recorded, so that the sample speaks with no voice fetched.
awk -F '"' '/^id = / { id = $2 } /^line = / { print id, $2 }' "$sample/sample.toml" | while read -r shot line; do
  shotlock say "$line" --voice cori -o "line-$shot.wav"
  compress "line-$shot" 1
  shotlock cut set "$shot" "recording=line-$shot.opus"
done
compress score 2
shotlock cut set style=classic fade_out=1s
shotlock cut set 040 transition=dissolve
shotlock cut set 060 transition=dissolve
shotlock cut add lower-third text=Pip subtitle=Courier at=8.5s length=2.25s
shotlock cut add title "text=The Last Light" "subtitle=Coming soon" at=26s length=4s position=0.5,0.76
shotlock cut add music file=score.opus gain=-4 duck=8

shotlock cut new vertical --from main --shots 010,030,050,070 aspect=9:16 captions=burned captions_high=yes fade_out=0
shotlock cut --cut vertical set 010 length=3.5s
shotlock cut --cut vertical set 050 length=2.5s
shotlock cut --cut vertical remove title1
shotlock cut --cut vertical add end-card "text=The Last Light" "subtitle=Coming soon"
shotlock cut --cut vertical set music1 in=13s fade_in=0.25s

shotlock dump dump
rm -rf "$sample/files"
cp -r dump/cuts.toml dump/files "$sample"
