#!/usr/bin/env bash
# fuzz.sh FOLDER [NAME|all] [SECONDS]: runs libFuzzer on the parsers, two at a time. Corpora and failures stay in FOLDER.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$1
names=${2:-all}
[[ $names != all ]] || names=$(sed -n 's/.* name: "\([a-z_-]*\)",.*/\1/p' fuzz/src/lib.rs)

# Only our own crates are instrumented, so the dependencies of the dev build serve as they are.
RUSTC_WORKSPACE_WRAPPER=$PWD/scripts/with-coverage.sh cargo build --locked --workspace --features shotlock-fuzz/engine --bin fuzz
export program=${CARGO_TARGET_DIR:-$PWD/target}/debug/fuzz folder seconds=${3:-60}

run_one() {
  local own=$folder/$1 status=0
  mkdir -p "$own/corpus" "$own/scratch"
  TMPDIR=$own/scratch SHOTLOCK_FUZZ=$1 SHOTLOCK_FUZZ_CORPUS=$own/corpus "$program" "$own/corpus" -max_total_time="$seconds" \
    -timeout=10 -rss_limit_mb=1024 -max_len=4096 -artifact_prefix="$own/" >"$own/log" 2>&1 || status=1
  rm -rf "$own/scratch"
  echo "$1: $(grep '^Done' "$own/log" || echo "FAILED, as $own/log tells")"
  return "$status"
}
export -f run_one
# shellcheck disable=SC2016
xargs -P 2 -n 1 bash -c 'run_one "$0"' <<<"$names"
