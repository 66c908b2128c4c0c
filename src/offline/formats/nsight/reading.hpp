// What the readers of an export's tables share, and the readers themselves.
#pragma once

#include "formats/nsight/call_chains.hpp"
#include "formats/nsight/waits.hpp"

namespace skein::nsight {

struct Reading {
  Reading(const Input& input, Import& into)
      : import(into),
        wants_args(input.wants_args),
        tables(input),
        strings(tables),
        entities(tables, into),
        waits(tables, strings, entities, into) {}

  Import& import;
  bool wants_args;
  Tables tables;
  Strings strings;
  Entities entities;
  Waits waits;
};

// Of CUDA, the operating system and other libraries.
void read_calls(Reading& reading);
void read_mpi(Reading& reading);
// With synchronisation and allocations.
void read_gpu_work(Reading& reading);
void read_samples(Reading& reading);
// After all other events, since a range that never ended lasts as long as they do.
void read_nvtx(Reading& reading);
void read_metrics(Reading& reading);

}  // namespace skein::nsight
