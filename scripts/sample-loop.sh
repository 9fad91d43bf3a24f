#!/usr/bin/env bash
# sample-loop.sh FILM OUTPUT: the README's loop, an animated WebP of a second from each shot of the sample film.
set -euo pipefail

moments=""
for start in 1.5 5.5 9 12.5 16.5 20 23 27; do
  moments+="+between(t,$start,$start+1.24)"
done
ffmpeg -v error -y -i "$1" -an -loop 0 -c:v libwebp_anim -quality 62 \
  -vf "select='0$moments',setpts=N/FRAME_RATE/TB,fps=12,scale=560:-2:flags=lanczos,format=bgra" "$2"
