#include "questions/requests/figures.hpp"

#include <algorithm>

namespace skein::questions {
namespace {

constexpr size_t most_listed = 100;

void add_share(Charged& charged, const Request& request, Nanos share) {
  if (share <= 0) return;
  ModelKey key = {std::string(request.model), request.version};
  if (charged.models.size() >= Latencies::max_models && !charged.models.contains(key))
    key = {std::string(other_names)};
  charged.models[key] += share;
}

}  // namespace

RequestRow RequestRow::of(const Request& request, const Phases& phases, const Catalog& catalog) {
  return {catalog.process_of(request.thread).pid,
          request.number,
          {std::string(request.model), request.version, phases.protocol},
          std::string(request.caller_id),
          request.start,
          phases,
          request.gpu,
          request.cpu,
          request.held_by,
          request.held_by.thread != 0 ? catalog.process_of(request.held_by.thread).pid : 0};
}

uint64_t BatchRow::median_size() const {
  uint64_t seen = 0;
  for (const auto& [size, batches] : sizes) {
    seen += batches;
    if (2 * seen >= count) return size;
  }
  return 0;
}

bool RequestFigures::is_inferred() const {
  return std::ranges::any_of(batches, &BatchRow::inferred);
}

void RequestFiguresBuilder::add(const Parcel& parcel, const Catalog& catalog) {
  for (const Request& request : parcel.requests) add(request, catalog);
  for (const RequestBatch& each : parcel.request_batches) add(each);
  for (const GpuOp& op : parcel.gpu_ops) {
    if (op.batch_id == 0) figures_.gpu.outside_batches += op.charged;
  }
}

void RequestFiguresBuilder::add(const Request& request, const Catalog& catalog) {
  const Phases phases(request);
  latencies_.add(request, phases);
  figures_.in_flight.add(request);

  add_share(figures_.gpu, request, request.own_gpu);
  add_share(figures_.cpu, request, request.cpu);

  const auto rank = [&](std::vector<RequestRow>& rows, size_t most, Nanos own, auto&& figure) {
    const auto place = std::ranges::upper_bound(rows, own, std::greater(), figure);
    if (place == rows.end() && rows.size() == most) return;
    rows.insert(place, RequestRow::of(request, phases, catalog));
    if (rows.size() > most) rows.pop_back();
  };
  if (request.parent_id == 0 && request.is_whole()) {
    rank(figures_.slowest, most_listed, phases.latency(),
         [](const RequestRow& row) { return row.phases.latency(); });
  }
  if (!phases.tokens.generates()) return;
  load_.add(request);
  if (const Nanos delay = delay_of(phases); delay > 0) {
    rank(figures_.delayed, most_listed, delay,
         [](const RequestRow& row) { return delay_of(row.phases); });
  }
  if (request.held_by.time > 0) {
    rank(figures_.held_most, 1, request.held_by.time,
         [](const RequestRow& row) { return row.held_by.time; });
  }
}

void RequestFiguresBuilder::add(const RequestBatch& batch) {
  BatchRow& row = batches_[batch.name];
  row.inferred |= batch.inferred;
  ++row.count;
  row.members += batch.members.size();
  ++row.sizes[batch.members.size()];
  row.gpu += batch.gpu;
  row.cpu += batch.cpu;

  const auto leave_unattributed = [&](const auto& share) {
    figures_.gpu.of_untraced_members += share.gpu;
    figures_.cpu.of_untraced_members += share.cpu;
  };
  if (batch.members.empty()) leave_unattributed(batch);
  for (const BatchMember& member : batch.members) {
    if (!member.number) leave_unattributed(member);
    row.untraced_members += member.number ? 0 : 1;
    row.are_steps |= member.number && member.work != BatchMember::Work::other;
  }
  if (row.are_steps) load_.add(batch);
}

RequestFigures RequestFiguresBuilder::finish(Findings& findings) {
  figures_.models = latencies_.rows(findings);
  figures_.load = load_.finish();
  const bool is_sampled = std::ranges::any_of(batches_, [](const auto& named) {
    return named.second.are_steps && named.second.untraced_members > named.second.members / 50;
  });
  for (ModelRow& model : figures_.models) model.generation.is_sampled = is_sampled;
  for (auto& [name, row] : batches_) figures_.batches.emplace_back(row).name = name;
  std::ranges::sort(figures_.batches, [](const BatchRow& a, const BatchRow& b) {
    return std::tie(b.gpu, a.name) < std::tie(a.gpu, b.name);
  });
  return std::move(figures_);
}

}  // namespace skein::questions
