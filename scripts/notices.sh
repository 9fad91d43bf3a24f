#!/usr/bin/env bash
# Prints the licence of Shotlock and of all that its programs hold, for a package to carry.
set -euo pipefail
cd "$(dirname "$0")/.."

cat LICENSE
printf '\nONNX Runtime is Copyright (c) Microsoft Corporation, under the same licence.\n'
for licence in assets/fonts/*-LICENSE.txt; do
  printf '\n---- The typeface %s\n\n' "$(basename "$licence" -LICENSE.txt)"
  cat "$licence"
done

# Many crates carry the same text, which is printed once under all of their names.
cargo tree --locked -p shotlock -p shotlock-window -p shotlock-ui --edges normal,no-proc-macro --prefix none --format '{p}|{l}' |
  grep -v '^shotlock' | sed 's/ (\*)$//' | sort -u | {
  declare -A users files
  printf '\n---- Crates. The source of each is published under its name and version.\n\n'
  while IFS='|' read -r crate licence; do
    echo "$crate: $licence"
    for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"${crate/ v/-}"/{LICEN[CS]E,COPYING,NOTICE,PATENTS,fonts/OFL,fonts/FONT_NOTICE}*; do
      [[ -f $file ]] || continue
      sum=$(tr -d '[:space:]' <"$file" | cksum)
      users[$sum]+=" ${crate% v*}" files[$sum]=$file
    done
  done
  for sum in "${!files[@]}"; do
    printf '\n---- Of:%s\n\n' "${users[$sum]}"
    cat "${files[$sum]}"
  done
}
