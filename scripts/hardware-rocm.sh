# shellcheck shell=bash
# ROCm's part of scripts/hardware-check, which has these variables and counts the results.
# shellcheck disable=SC2154

# RCCL is checked only with two GPUs, and counters only with ROCm 7.
check_rocm() {
  have hipcc || return 0
  local program=$work_dir/rocm log=$work_dir/log rccl=()
  [[ ! -e ${ROCM_PATH:-/opt/rocm}/include/rccl/rccl.h ]] || rccl=(-DWITH_RCCL -lrccl)
  hipcc -o "$program" tests/hardware/rocm.hip "${rccl[@]}"
  "$skein" record --force -o "$work_dir/rocm.skein" --require rocm -- "$program" all >"$log" 2>&1 || cat "$log"
  expect streams 1 "select count(distinct queue) = 2 and min(queue like 'Stream %')
    from gpu_ops where name like 'spill%'"
  expect arguments 1 "select count(*) > 0 from args where key = 'size' and value = 4100"
  expect errors 1 "select count(*) = 1 from args where value = 'hipErrorOutOfMemory'"
  expect stacks 1 "select count(stack_id) > 0 from gpu_ops"
  expect scratch 1 "select count(*) > 0 from allocations where pool like 'scratch of %'"
  if grep -q '^reduced' "$log"; then
    expect RCCL 1 "select count(*) = 2 from gpu_ops where family = 'collective' and bytes = 4096"
  else
    echo "skipped rocm RCCL: it needs two GPUs and RCCL's header"
  fi
  "$skein" record --force -o "$work_dir/rocm.skein" --gpu-counters SQ_WAVES -- "$program" >"$log" 2>&1 || cat "$log"
  if [[ $("$skein" report "$work_dir/rocm.skein" 2>&1) == *"needs ROCm 7"* ]]; then
    echo "skipped rocm counters: they need ROCm 7"
  else
    expect counters 1 "select count(*) = 2 from gpu_ops join args on event_id = id
      where name like 'spill%' and key = 'counter.SQ_WAVES' and value > 0"
  fi
}
