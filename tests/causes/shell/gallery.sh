#!/usr/bin/env bash
# Converts pictures at the best quality, which is slow. The fix takes the usual one.
set -eu
quality=best
[[ ${1:-} != fixed ]] || quality=usual
sleep 0.02
for _ in 1 2 3 4; do
  "$PROGRAMS/convert" 200 "$quality"
done
