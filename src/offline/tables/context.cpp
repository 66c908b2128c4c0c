#include "tables/context.hpp"

#include "model/vocabulary.hpp"

namespace skein::tables {

Context::Context(const Catalog& its_catalog) : catalog(its_catalog) {
  for (const Process& process : catalog.processes) {
    processes_.push_back(
        {process.pid, {}, cell_of(rank_of(process)), cell_of(processes_.size() + 1)});
  }
  for (const Thread& thread : catalog.threads)
    threads_.emplace_back(of_process(thread.process)).tid = thread.tid;
}

Family Context::family_of(const GpuOp& op) {
  TextMap<Family>& known = families_[op.kind];
  if (const Family* family = known.find(op.name)) return *family;
  if (known.is_full()) known.clear();
  return known.add(op.name, skein::family_of(op.kind, op.name));
}

}  // namespace skein::tables
