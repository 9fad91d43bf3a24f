#!/usr/bin/env bash
# Runs every test of the workspace. The window's tests go one at a time and often wait, so they run beside the others.
set -euo pipefail
cd "$(dirname "$0")/.."

# Every run names the whole workspace, or cargo would build the dependencies again with other features.
# At the usual priority, the tests would starve the window's background work, which runs at the lowest.
tests=(nice -n 9 cargo test --locked --workspace --no-fail-fast)
others=(--lib --bins)
for name in $(cargo metadata --no-deps --format-version 1 | python3 -c '
import json, sys
print(*(it["name"] for crate in json.load(sys.stdin)["packages"] for it in crate["targets"] if it["kind"] == ["test"]))'); do
  [[ $name = window ]] || others+=("--test=$name")
done
"${tests[@]}" --no-run "${others[@]}" --test=window

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
"${tests[@]}" --test=window &>"$logs/window" &
window=$! status=0
# Many tests wait for a server or a disk, so one more runs than there are cores.
RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(nproc) + 1))} "${tests[@]}" "${others[@]}" 2>&1 | tee "$logs/others" || status=$?
echo "Waiting for the window's tests." >&2
wait "$window" || status=$?
cat "$logs/window"
# A failure's message would otherwise lie thousands of lines above the end.
[[ $status = 0 ]] || grep --no-filename -A 2 "panicked at" "$logs/window" "$logs/others" | cut -c 1-1000 || true
exit "$status"
