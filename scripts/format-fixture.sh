#!/usr/bin/env bash
# format-fixture.sh SHOTLOCK FOLDER: stores a small project that uses every table, beside all that this version says of it.
set -euo pipefail
program=$(realpath "$1")
fixture=$(realpath -m "$2")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

export SHOTLOCK_CONFIG_DIR=settings SHOTLOCK_MODELS_DIR=models
shotlock() { "$program" -C project "$@" >/dev/null; }
made() { ffmpeg -v error -f lavfi -i "$@"; }

shotlock settings set name=Editor
shotlock new project --size 96x54 --fps 8
mkdir project/runs
printf 'r,l,t\n1,10,1\n4,10,2\n9,10,3\n' >project/runs/monitor.csv
made testsrc2=s=96x54:r=8:d=1 -pix_fmt yuv420p project/runs/rl-video-episode-0.mp4
shotlock explain project/runs --set "task=reach the mark"
shotlock runs mark t3 failure "tips over"
shotlock explain
shotlock cut set voice=

made testsrc2=s=96x54 -frames:v 1 still.jpg
made sine=d=1 -b:a 8k song.mp3
shotlock look set --style "ink wash" --ref still.jpg
shotlock cast add Pip --describe "a robot" --ref still.jpg
printf 'id,description\npip,"Pip walks, pan left, forest, calm, 2s"\n' >shots.csv
shotlock shots import shots.csv
shotlock lock
shotlock generate --shots pip --takes 2
take=$("$program" -C project takes list pip | awk 'NR == 2 { print $1 }')
shotlock pick "$take"
shotlock notes add "$take" 3 "Too dark"
shotlock flag pip --note Brighter
shotlock cut new short --shots pip aspect=9:16
shotlock cut set --cut short pip hold=4f
shotlock cut add --cut short title text=Pip at=0s length=1s
shotlock cut add --cut short caption text=Hello at=1s length=1s
shotlock cut add --cut short box at=0s points=0.2,0.2,0.6,0.6
shotlock cut add --cut short music file=song.mp3
shotlock cut split --cut short 5f
shotlock takes trim "$take" --in 1 --out 14

made smptebars=s=96x54 -frames:v 1 dark.jpg
shotlock story variable Pip "lamp: lit | out"
shotlock story variable Pip "spares: 0..2 = 1"
shotlock story value lamp out --describe "its lamp is dark" --ref dark.jpg
printf 'id,description\nfork,"A path divides, push in, forest, calm, 1s"\nrest,"Pip rests, static, forest, calm, 1s"\n' >story.csv
shotlock shots import story.csv
shotlock shots set fork plate=still.jpg "requires=lamp = lit" "changes=spares - 1" \
  "choices=Walk -> rest; Run -> rest if spares < 1 then lamp = out"
shotlock shots drive fork "wd 4f, l 4f"
shotlock shots set rest plate=still.jpg ending=Asleep
shotlock story plate rest lamp=out dark.jpg
shotlock lock
shotlock generate --shots fork,rest --takes 1
for shot in fork rest; do
  for take in $("$program" -C project takes list "$shot" | awk '$1 ~ /^t[0-9]+$/ { print $1 }'); do shotlock pick "$take"; done
done
shotlock lines add Pip "Who put out the light?" --if lamp=out
shotlock lines pick l1
made rgbtestsrc=s=96x54:r=8:d=0.5 -pix_fmt yuv420p download.mp4
shotlock bin add download.mp4
shotlock direct --shots fork || true
shotlock cut set --cut short follow_main=yes
shotlock cut set --cut short pip exposure=0.5 ramp=0s:1,1s:2 sound_lag=2f crop=0s:0.2,1s:0.8
shotlock cut set --cut short music1 levels=0s:0,1s:-6 hit=2f hit_at=4f
shotlock cut add --cut short cover shot=rest at=2f length=3f scale=50%
shotlock cut add --cut short marker text=Here at=3f
shotlock cut set rest transition=flash
shotlock cut match
shotlock slides add equation 'latex=a^2' heading=Sides length=2f
shotlock story variable Pip "gold: 0..500 = 20"
shotlock story value gold 100..500 --describe "its purse is full"
shotlock shots set fork "conversation=[if gold < 100] Pip: Nothing to spend.
Pip: {library}" "question=Which way?" timer=8s idle=4f
shotlock name First
shotlock qc || true

mkdir -p "$fixture"
separator='{'
for command in "shots list" "takes list" "queue list" history "look show" "cast list" "notes list" "cut show" "cut show --cut short" \
  "story show" "lines list" "bin list"; do
  # shellcheck disable=SC2086
  printf '%s"%s": %s\n' "$separator" "$command" "$("$program" -C project --json $command | tr -d '\n' | tr -s ' ')"
  separator=,
done | sed "s|$work/project|PROJECT|g; \$s/\$/}/" >"$fixture/said.json"
cp -R project/project.db project/shotlock-records.jsonl project/media "$fixture"
