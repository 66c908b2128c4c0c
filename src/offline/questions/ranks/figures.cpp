#include "questions/ranks/figures.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "model/findings.hpp"
#include "model/vocabulary.hpp"
#include "timeline/collectives.hpp"

namespace skein::questions {
namespace {

// By chance each rank would cause its share of the waiting.
std::optional<int64_t> straggler_among(const std::vector<RankRow>& ranks, Nanos duration) {
  double all = 0;
  for (const RankRow& row : ranks) all += static_cast<double>(row.caused.time);
  const RankRow worst =
      std::ranges::max(ranks, {}, [](const RankRow& row) { return row.caused.time; });
  const auto caused = static_cast<double>(worst.caused.time);
  const auto count = static_cast<double>(ranks.size());
  const bool stands_out = caused > all * std::max(0.5, 1.5 / count);
  return stands_out && caused / (count - 1) >= 0.03 * static_cast<double>(duration)
             ? std::optional(worst.rank)
             : std::nullopt;
}

// Slow ranks take turns at being last, but none of them has much to wait for.
std::set<int64_t> slow_group_among(std::vector<RankRow> ranks, Nanos duration) {
  std::erase_if(ranks, [](const RankRow& row) { return row.collectives == 0; });
  if (ranks.empty()) return {};
  std::ranges::sort(ranks, {}, &RankRow::waited);
  const Nanos usual = ranks[ranks.size() / 2].waited;
  std::set<int64_t> group;
  for (const RankRow& row : ranks) {
    if (usual >= duration / 10 && row.waited < usual / 4) group.insert(row.rank);
  }
  return group;
}

}  // namespace

RankFiguresBuilder::RankFiguresBuilder(const Catalog& catalog)
    : catalog_(catalog), imbalance_(catalog) {
  for (const Process& process : catalog.processes) {
    if (const std::optional<int64_t> rank = rank_of(process))
      ranks_[*rank].rank = rank_of_process_[process.key] = *rank;
  }
}

void RankFiguresBuilder::add(const Parcel& parcel) {
  imbalance_.add(parcel);
  if (ranks_.size() < 2) return;
  timeline::for_each_collective(parcel, [&](const timeline::CollectiveZone& call) {
    // A communicator of one rank has nobody to wait for.
    if (!call.group.empty() && call.group.find_first_not_of("0123456789") == std::string::npos)
      return;
    add(call.series(), catalog_.threads.at(call.thread).process, call.zone.start,
        call.zone.duration, call.name.starts_with("MPI_") && !is_rendezvous(call.name));
  });
  for (const GpuOp& op : parcel.gpu_ops) {
    if (const std::string name = timeline::series_of(op); !name.empty())
      add(name, catalog_.queues.at(op.queue).process, op.start, op.duration, false);
  }
}

void RankFiguresBuilder::add(std::string_view name, Key process, Nanos start, Nanos duration,
                             bool may_leave_early) {
  constexpr size_t max_names = 1000;
  const auto rank = rank_of_process_.find(process);
  if (rank == rank_of_process_.end() ||
      (collectives_.size() >= max_names && !collectives_.contains(name)))
    return;
  Collective& collective =
      collectives_.try_emplace(std::string(name), Collective{std::ssize(collectives_)})
          .first->second;
  calls_.add({collective.number, collective.calls[rank->second]++},
             bytes_of(Call{rank->second, start, duration, may_leave_early}));
}

// In a broadcast or a reduction to one rank, a rank leaves when it has done its part. It can only
// have waited for one that came meanwhile, so here the clocks must agree.
Sum RankFiguresBuilder::match_by_time(std::span<Call> calls) {
  std::ranges::sort(calls, {}, &Call::start);
  std::map<int64_t, Nanos> caused;  // by place
  Nanos waits = 0;
  for (const Call& call : calls) {
    const auto awaited =
        std::ranges::upper_bound(calls, call.start + call.duration, {}, &Call::start) - 1;
    const Nanos waited = awaited->start - call.start;
    RankRow& row = ranks_[call.rank];
    ++row.collectives;
    add_to(row.in_collectives, call.duration);
    add_to(row.waited, waited);
    add_to(waits, waited);
    add_to(caused[awaited - calls.begin()], waited);
  }
  ++ranks_[calls.back().rank].times_last;
  for (const auto& [place, time] : caused) {
    if (time > 0) ranks_[calls[place].rank].caused.add(calls[place].start, time);
  }
  return {1, waits, waits, calls.back().start};
}

Sum RankFiguresBuilder::match(std::span<const Call> calls) {
  const Call last = std::ranges::min(calls, {}, &Call::duration);
  Nanos waits = 0;
  for (const Call& call : calls) {
    RankRow& row = ranks_[call.rank];
    ++row.collectives;
    add_to(row.in_collectives, call.duration);
    add_to(row.waited, call.duration - last.duration);
    add_to(waits, call.duration - last.duration);
  }
  ++ranks_[last.rank].times_last;
  ranks_[last.rank].caused.add(last.start, waits);
  return {1, waits, waits, last.start};
}

RankFigures RankFiguresBuilder::finish(Findings& findings) {
  RankFigures figures = {.imbalance = imbalance_.finish()};
  if (ranks_.size() < 2) return figures;
  figures.waits.resize(collectives_.size());
  std::vector<size_t> members(collectives_.size());  // 0 if it cannot be matched
  for (const auto& [name, collective] : collectives_) {
    figures.waits[collective.number].name = name;
    const auto [fewest, most] = std::ranges::minmax_element(
        collective.calls, {}, [](const auto& each) { return each.second; });
    if (fewest->second == most->second && collective.calls.size() > 1) {
      members[collective.number] = collective.calls.size();
    } else {
      findings.derive(
          "unmatched_collectives", most->second,
          "Ranks have different numbers of " + in_quotes(name) +
              ", so those are not matched; record or cut the same steps on every rank.");
    }
  }

  std::vector<Call> calls;
  calls_.drain([&](int64_t number, std::string_view record) {
    if (members[number] == 0) return;
    calls.push_back(ByteReader(record).plain<Call>());
    if (calls.size() < members[number]) return;
    figures.waits[number].sum += calls[0].may_leave_early ? match_by_time(calls) : match(calls);
    calls.clear();
  });
  std::erase_if(figures.waits, [](const ShareRow& row) { return row.sum.count == 0; });
  merge_and_sort(figures.waits);
  for (const auto& [rank, row] : ranks_) figures.ranks.push_back(row);
  const Nanos duration = catalog_.info.end - catalog_.info.start;
  figures.stragglers = slow_group_among(figures.ranks, duration);
  if (const auto worst = straggler_among(figures.ranks, duration))
    figures.stragglers.insert(*worst);
  return figures;
}

}  // namespace skein::questions
