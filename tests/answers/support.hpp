// Small programs played out on a model of a GPU, and ways to question their traces.
#pragma once

#include "requests/support.hpp"

namespace skein::test {

constexpr Nanos us = 1000;

// One thread, and a queue that runs what it is sent in order.
struct Simulation : Sketch {
  void work(std::string_view zone_name, Nanos time);
  // The call takes 5 us, and the operation starts 3 us after that at the earliest.
  void launch(std::string_view name, Nanos time, GpuOpKind kind = GpuOpKind::kernel,
              uint64_t bytes = 0);
  void wait();

  // Saves it under a name of its own.
  std::string saved();
  nlohmann::json report(const Words& options = {}) { return report_json(Words{saved()} + options); }

  Nanos now = 0;
  Nanos gpu_free = 0;
  Scratch scratch;
};

// Those fields of each row, with '|' between them.
Rows fields_of(const nlohmann::json& rows, const Words& fields);
// The rows that `skein sql` gives, likewise. It must succeed.
Rows ask_skein(const Words& arguments, const std::string& query);

}  // namespace skein::test
