#!/usr/bin/env bash
# Stands in front of rustc, and adds the counters that guide libFuzzer.
# The compiler itself loads a crate of macros, and has no libFuzzer to count with.
[[ " $* " != *" --crate-type proc-macro "* ]] || exec "$@"
exec "$@" -Copt-level=1 -Cdebug-assertions -Coverflow-checks -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
  -Cllvm-args=-sanitizer-coverage-trace-compares
