#include "formats/tables/rows.hpp"

#include "model/vocabulary.hpp"

namespace skein::tables {

std::vector<Owner> owners_in(const Catalog& catalog) {
  std::vector<Owner> owners;
  for (const Process& process : catalog.processes)
    owners.push_back({process.pid, 0, cell_of(rank_of(process)), std::ssize(owners) + 1});
  return owners;
}

Rows::Rows(const Catalog& its_catalog, Receiver receive)
    : catalog(its_catalog), receive_(std::move(receive)), processes_(owners_in(catalog)) {}

Owner Rows::of_thread(Key thread) const {
  const Thread& own = catalog.threads.at(thread);
  Owner owner = of_process(own.process);
  owner.tid = own.tid;
  return owner;
}

}  // namespace skein::tables
