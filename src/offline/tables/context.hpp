// What columns need to know beyond their own event.
#pragma once

#include "base/text_map.hpp"
#include "model/catalog.hpp"
#include "model/kernel_families.hpp"
#include "tables/cell.hpp"

namespace skein::tables {

// The process, and perhaps the thread, that a row belongs to. All are NULL if there is none.
struct Owner {
  Cell pid;
  Cell tid;
  Cell rank;
  Cell key;  // of the process, from 1
};

// For one thread at a time.
class Context {
 public:
  explicit Context(const Catalog& its_catalog);

  [[nodiscard]] const Owner& of_process(Key process) const {
    return processes_[catalog.processes.index_of(process)];
  }
  [[nodiscard]] const Owner& of_thread(Key thread) const {
    return thread == 0 ? nobody : threads_[catalog.threads.index_of(thread)];
  }
  Family family_of(const GpuOp& op);

  const Catalog& catalog;
  const Owner nobody;
  Arena arena;  // holds the texts that are made for one portion's cells

 private:
  std::vector<Owner> processes_;
  std::vector<Owner> threads_;
  std::map<GpuOpKind, TextMap<Family>> families_;
};

}  // namespace skein::tables
