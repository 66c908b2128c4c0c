#include "questions/requests/figures.hpp"

#include <algorithm>

namespace skein::questions {
namespace {

constexpr size_t most_listed = 100;

}  // namespace

RequestRow RequestRow::of(const Request& request, const Phases& phases, const Catalog& catalog) {
  return {catalog.process_of(request.thread).pid,
          request.number,
          {std::string(request.model), request.version, phases.protocol},
          std::string(request.caller_id),
          request.start,
          phases,
          request.gpu};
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

  if (request.own_gpu > 0) {
    std::map<ModelKey, uint64_t>& shares = figures_.gpu.models;
    ModelKey key = {std::string(request.model), request.version};
    if (shares.size() >= Latencies::max_models && !shares.contains(key))
      key = {std::string(other_names)};
    shares[key] += request.own_gpu;
  }

  if (request.parent_id != 0 || !request.is_whole()) return;
  std::vector<RequestRow>& slowest = figures_.slowest;
  const auto place =
      std::ranges::upper_bound(slowest, phases.latency(), std::greater(),
                               [](const RequestRow& row) { return row.phases.latency(); });
  if (place == slowest.end() && slowest.size() == most_listed) return;
  slowest.insert(place, RequestRow::of(request, phases, catalog));
  if (slowest.size() > most_listed) slowest.pop_back();
}

void RequestFiguresBuilder::add(const RequestBatch& batch) {
  BatchRow& row = batches_[batch.name];
  row.inferred |= batch.inferred;
  ++row.count;
  row.members += batch.members.size();
  ++row.sizes[batch.members.size()];
  row.gpu += batch.gpu;

  uint64_t& untraced = figures_.gpu.of_untraced_members;
  if (batch.members.empty()) untraced += batch.gpu;
  for (const BatchMember& member : batch.members) {
    if (!member.number) untraced += member.gpu;
  }
}

RequestFigures RequestFiguresBuilder::finish(Findings& findings) {
  figures_.models = latencies_.rows(findings);
  for (auto& [name, row] : batches_) figures_.batches.emplace_back(row).name = name;
  std::ranges::sort(figures_.batches, [](const BatchRow& a, const BatchRow& b) {
    return std::tie(b.gpu, a.name) < std::tie(a.gpu, b.name);
  });
  return std::move(figures_);
}

}  // namespace skein::questions
