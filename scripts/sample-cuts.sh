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
shotlock cut set 030 sound_lead=0.75s temperature=12 contrast=106%
shotlock cut set 040 transition=dissolve
shotlock cut set 050 length=3s
shotlock cut set 060 transition=whip "ramp=0s:2.4, 2s:1" length=2s
shotlock cut set 070 in=0.5s length=2s
shotlock cut set 080 transition=flash length=3s exposure=0.15
shotlock cut add cover shot=030 in=1s at=13.5s length=1.5s scale=170% position=0.17,0.2
shotlock cut add end-card "text=The Last Light" "subtitle=Coming soon" length=5s transition=cut \
  design=poster backdrop=picture motion=push
shotlock cut add lower-third text=Pip subtitle=Courier at=8.5s length=2.25s motion=reveal
shotlock cut add music file=score.opus gain=-4 duck=8 hit=25s hit_on=card1

shotlock cut new vertical --from main --shots 010,030,050,070 aspect=9:16 captions=burned captions_high=yes fade_out=0
shotlock cut --cut vertical set 010 length=3.5s
shotlock cut --cut vertical set 050 length=2.5s
shotlock cut --cut vertical set 070 in=0 length=
shotlock cut --cut vertical remove title1
shotlock cut --cut vertical set card1 length=3s transition=dissolve

shotlock dump dump
rm -rf "$sample/files"
cp -r dump/cuts.toml dump/files "$sample"
