// What the workload program can do. Its first argument names one of these.
#pragma once

#include "gpu.hpp"

namespace workload {

// Each kind of command.
void kernels(Gpu& gpu);
void transfers(Gpu& gpu);
void passes(Gpu& gpu);
void suspended_pass(Gpu& gpu);

// Ways to submit.
void once(Gpu& gpu);
void resubmit(Gpu& gpu);
void long_buffer(Gpu& gpu);
void simultaneous(Gpu& gpu);
void secondaries(Gpu& gpu);
void signal_later(Gpu& gpu);
void extended_batch(Gpu& gpu);
void churn(Gpu& gpu);

// Ways to end, and what the process looks like from inside.
void exit_undestroyed(Gpu& gpu);
void hang(Gpu& gpu);
void signal_mask(Gpu& gpu);

}  // namespace workload
