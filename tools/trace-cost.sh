#!/usr/bin/env bash
# Counts the instructions of the benchmarks' workloads with the trace off, and again with it
# compiled out, and prints the difference. Needs valgrind. Fails if one is 2% or more.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo xtask test costs >/dev/null
bench=target/release/c/bench/bench
bare=target/without-trace
cargo build --quiet --release --package karakuri --features karakuri-core/without-trace \
  --target-dir "$bare"
LD_LIBRARY_PATH="$bare/release" valgrind --quiet --tool=callgrind --instr-atstart=no \
  --callgrind-out-file="$bare/pass" "$bench" --costs >"$bare/workloads"

awk -v bare="$bare" '
  function total(file, line) {
    while ((getline line <file) > 0) if (sub(/^totals: /, "", line)) return line
  }
  BEGIN { printf "%-18s %12s %12s %8s\n", "instructions", "trace off", "compiled out", "cost" }
  {
    off = total("target/callgrind/pass." NR); out = total(bare "/pass." NR)
    printf "%-18s %12.2f %12.2f %7.2f%%\n", $1, off / $2, out / $2, 100 * (off / out - 1)
    failed += off / out >= 1.02
  }
  END { exit failed > 0 }
' "$bare/workloads"
