// What the workload program can do. Its first argument names one of these.
#pragma once

#include "gpu.hpp"

namespace workload {

// Each kind of command.
void kernels(Gpu& gpu);
void transfers(Gpu& gpu);
void passes(Gpu& gpu);
void suspended_pass(Gpu& gpu);
void named_shader(Gpu& gpu);
void one_time_fills(Gpu& gpu);

// Debug labels.
void labels(Gpu& gpu);
void labels_in_pass(Gpu& gpu);
void unbalanced_labels(Gpu& gpu);

// Ways to submit.
void once(Gpu& gpu);
void resubmit(Gpu& gpu);
void long_buffer(Gpu& gpu);
void simultaneous(Gpu& gpu);
void secondaries(Gpu& gpu);
void signal_later(Gpu& gpu);
void extended_batch(Gpu& gpu);
void protected_batch(Gpu& gpu);
void churn(Gpu& gpu);

// From several threads at once.
void many_devices(Gpu& gpu);
void both_queues(Gpu& gpu);
void one_queue(Gpu& gpu);

// Ways to end, and what the process looks like from inside.
void exit_undestroyed(Gpu& gpu);
void exit_suddenly(Gpu& gpu);
void hang(Gpu& gpu);
void signal_mask(Gpu& gpu);

}  // namespace workload
