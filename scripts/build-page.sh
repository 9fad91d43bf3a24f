#!/usr/bin/env bash
# Builds the window's page into ui/dist, or into SHOTLOCK_PAGE.
#   scripts/build-page.sh [PROFILE]   all of it, with that cargo profile (default: page)
#   scripts/build-page.sh --static    the stylesheets, fonts and HTML alone, without cargo
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:-page}
dist=${SHOTLOCK_PAGE:-ui/dist}
mkdir -p "$dist"
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

if [ "$profile" != --static ]; then
  cargo build --locked -p shotlock-ui --target wasm32-unknown-unknown --profile "$profile"
  wasm=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/${profile/#dev/debug}/shotlock-ui.wasm
  source_sum=$(cksum <"$wasm")
  if [ "$source_sum" != "$(cat "$dist/page.sum" 2>/dev/null)" ]; then
    if [[ ${SHOTLOCK_PAGE_BINDGEN:-} ]]; then
      "$SHOTLOCK_PAGE_BINDGEN" "$wasm" "$staging"
    else
      wasm-bindgen --target web --no-typescript --remove-name-section --out-name page --out-dir "$staging" "$wasm"
    fi
    echo "$source_sum" >"$staging/page.sum"
  fi
fi

cp ui/static/* assets/fonts/*.woff2 assets/icons/app/icon.svg "$staging"
# The Start room shows each sample by its poster, or else its first reference.
for sample in assets/samples/*/; do
  references=("$sample"references/*.jpg)
  [[ ! -e $sample/poster.jpg ]] || references=("$sample/poster.jpg")
  cp "${references[0]}" "$staging/sample-$(basename "$sample").jpg"
done
# The kit comes first, so that a room's rules win over it.
{
  cat ui/src/*.css ui/src/kit/*.css
  find ui/src -mindepth 2 -name '*.css' -not -path 'ui/src/kit/*' -print0 | sort -z | xargs -0 cat
} >"$staging/page.css"

# A file that has not changed keeps its date, or a release build would embed the page again.
for file in "$staging"/*; do
  cmp -s "$file" "$dist/${file##*/}" || mv -f "$file" "$dist/"
done
