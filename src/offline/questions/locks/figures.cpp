#include "questions/locks/figures.hpp"

#include "model/values.hpp"
#include "model/vocabulary.hpp"

namespace skein::questions {

LockFiguresBuilder::Lock& LockFiguresBuilder::lock_of(Key process, Args args,
                                                      std::string_view name) {
  // A program may have a lock in each of its objects, or a name for each.
  constexpr size_t most_addresses = 1000;
  constexpr size_t most_names = 10'000;
  constexpr size_t longest_name = 1024;
  // Traces whose events do not name their lock have only its name.
  auto address = static_cast<uint64_t>(integer_of(args, lock_argument).value_or(0));
  name = name.substr(0, longest_name);
  if (const auto known = locks_.find(std::tie(process, address, name)); known != locks_.end())
    return known->second;
  if (locks_.size() >= most_addresses) address = 0;
  if (locks_.size() >= most_names && !locks_.contains(std::tie(process, address, name)))
    name = other_names;
  return locks_[{process, address, std::string(name)}];
}

void LockFiguresBuilder::add(const Parcel& parcel, const Catalog& catalog) {
  const auto is_named = [](const Site& site, std::string_view prefix) {
    return site.category == lock_category && site.name.starts_with(prefix);
  };
  for (const AsyncZone& hold : parcel.async_zones) {
    if (!is_named(hold.site, lock_hold_prefix)) continue;
    Lock& lock = lock_of(catalog.threads.at(hold.thread).process, hold.args,
                         hold.site.name.substr(lock_hold_prefix.size()));
    totals_.add(lock.holds, hold.duration, 0, hold.unfinished);
  }
  const auto is_wait = [&](const Site& site) { return is_named(site, lock_wait_prefix); };
  if (std::ranges::none_of(parcel.sites, is_wait)) return;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (const Zone& wait : zones) {
      const Site& site = parcel.sites[wait.site];
      if (wait.continues || !is_wait(site)) continue;
      Lock& lock = lock_of(catalog.threads.at(thread).process, parcel.args_of(wait),
                           site.name.substr(lock_wait_prefix.size()));
      totals_.add(lock.waits, wait.duration, 0, wait.unfinished);
      lock.waited.add(wait.start, wait.duration);
    }
  });
}

std::vector<LockRow> LockFiguresBuilder::finish(const Catalog& catalog) {
  std::vector<LockRow> rows;
  for (auto& [identity, lock] : locks_) {
    const auto& [process, address, name] = identity;
    if (lock.waits.count == 0) continue;
    rows.push_back({name, catalog.processes.at(process).pid, address,
                    lock.waits.row(std::string(lock_wait_prefix) + name), lock.holds.row(name),
                    lock.waited.longest_at});
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const LockRow& row) { return row.waits.total; });
  return rows;
}

}  // namespace skein::questions
