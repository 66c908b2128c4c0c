#!/usr/bin/env bash
# One stage of a pipeline compresses as hard as it can. The fix leaves it out.
set -eu
compress=(gzip -9)
[[ ${1:-} != fixed ]] || compress=(cat)
"$PROGRAMS/convert" 400
seq 3000000 | "${compress[@]}" | cksum >backup.sum
"$PROGRAMS/convert" 300
