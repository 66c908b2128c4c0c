# shellcheck shell=bash
# CUDA's part of scripts/hardware-check, which has these variables and counts the results.
# shellcheck disable=SC2154

# compare_with PEER OUR_TRACE ITS_TRACE: they must have the same kernels, and their times within 10%.
compare_with() {
  local of_kernels="FROM gpu_ops WHERE kind = 'kernel'" theirs
  verdict "as many kernels as $1" "$(value_in "$3" "SELECT count(*) $of_kernels")" \
    "$(value_in "$2" "SELECT nullif(count(*), 0) $of_kernels")"
  theirs=$(value_in "$3" "SELECT sum(dur_ns) $of_kernels") || true
  verdict "the time of kernels within 10% of $1's" 1 \
    "$(value_in "$2" "SELECT abs(1.0 * sum(dur_ns) / ${theirs:-0} - 1) < 0.1 $of_kernels")"
}

check_cuda_features() {
  local program=$work_dir/cuda gpus with_nccl=()
  gpus=$(nvidia-smi --list-gpus | wc -l)
  # A collective of one rank launches no kernel.
  if ((gpus > 1)) && nvcc -E -x cu - <<<'#include <nccl.h>' &>/dev/null; then
    with_nccl=(-DWITH_NCCL -lnccl)
  else
    echo "skipped cuda: NCCL needs nccl.h and two GPUs"
  fi
  nvcc -g -o "$program" tests/hardware/cuda_features.cu "${with_nccl[@]}" -ldl
  "$skein" record -o "$program.skein" -- "$program" || verdict "the program's status" 0 $?

  expect "waits between streams" 20 "SELECT count(*) FROM gpu_ops b JOIN gpu_ops a
    ON a.id = b.awaited_id WHERE a.name LIKE 'produce%' AND b.name LIKE 'consume%'
    AND b.start_ns >= a.start_ns + a.dur_ns"
  expect "a stream's name" 20 "SELECT count(*) FROM gpu_ops
    WHERE name LIKE 'produce%' AND queue LIKE '%(producer)'"
  expect "where a node was captured" 5 "SELECT count(*) FROM gpu_ops g JOIN zones call
    ON call.id = g.capture_id JOIN zones around ON around.id = call.parent_id
    WHERE around.name = 'capturing'"
  expect "the stack of a launch" 1 "SELECT count(*) > 0 FROM gpu_ops g JOIN stacks s USING (stack_id)
    WHERE g.name LIKE 'consume%' AND s.function LIKE 'wait_between_streams%'"
  expect "a pool's size" 1 "SELECT max(value) >= 64 << 20 FROM counters
    WHERE name LIKE '%pool % used bytes'"
  expect "faults during their kernel" 1 "SELECT count(*) > 0 FROM gpu_ranges r, gpu_ops k
    WHERE r.kind = 'fault' AND k.name LIKE 'touch%'
    AND r.start_ns BETWEEN k.start_ns AND k.start_ns + k.dur_ns"
  expect "copies of unified memory" 1 "SELECT sum(bytes) > 0 FROM gpu_ops
    WHERE name = 'Unified Memory HtoD'"
  expect "NVML's clock" 1 "SELECT min(value) > 100 FROM counters WHERE name LIKE '%SM clock (MHz)'"
  verdict "a failed call" cudaErrorMemoryAllocation "$("$skein" report --json "$program.skein" |
    jq -r '.failed_calls[] | select(.name == "cudaMalloc") | .error')"
  if ((${#with_nccl[@]} > 0)); then
    expect "NCCL's sizes" "$gpus" "SELECT count(*) FROM gpu_ops WHERE family = 'collective'
      AND bytes = 4096"
  fi

  if have nsys; then
    nsys profile --trace cuda --cuda-graph-trace node -o "$program" "$program" >/dev/null
    compare_with nsys "$program.skein" "$program.nsys-rep"
  else
    echo "skipped cuda: nsys is not on the PATH"
  fi
}

check_beside_pytorch() {
  if ! python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' &>/dev/null; then
    echo "skipped cuda: python3 has no PyTorch for this GPU"
    return
  fi
  python3 tests/hardware/torch_steps.py "$work_dir/torch.json"
  "$skein" record -o "$work_dir/torch.skein" -- python3 tests/hardware/torch_steps.py
  compare_with torch.profiler "$work_dir/torch.skein" "$work_dir/torch.json"
}
