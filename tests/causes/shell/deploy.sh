#!/usr/bin/env bash
# Sleeps after each stage, to let it settle. The fix does not.
set -eu
for _ in 1 2 3 4; do
  "$PROGRAMS/convert" 200
  [[ ${1:-} == fixed ]] || sleep 0.3
done
