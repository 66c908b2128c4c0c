#include "formats/tables/rows.hpp"

#include "model/vocabulary.hpp"

namespace skein::tables {

Rows::Rows(const Catalog& its_catalog, Receiver receive)
    : catalog(its_catalog), receive_(std::move(receive)) {
  for (const Process& process : catalog.processes)
    processes_.push_back({process.pid, 0, cell_of(rank_of(process)), std::ssize(processes_) + 1});
}

Owner Rows::of_thread(Key thread) const {
  const Thread& own = catalog.threads.at(thread);
  Owner owner = of_process(own.process);
  owner.tid = own.tid;
  return owner;
}

}  // namespace skein::tables
