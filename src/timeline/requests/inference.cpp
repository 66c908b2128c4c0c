#include "timeline/requests/inference.hpp"

#include <utility>
#include <vector>

namespace skein::timeline {
namespace {

// Above those of any source.
constexpr EventId first_inferred_id = EventId{1} << 62;

}  // namespace

void Inference::add(const Request& request) {
  if (!request.foreign) return;
  std::optional<Nanos> start;
  for (const RequestActivity& activity : request.activities) {
    if (activity.name == "COMPUTE_START") start = activity.time;
    if (activity.name != "COMPUTE_END" || !start) continue;
    row_.clear();
    row_.text(request.model);
    row_.number(request.version);
    row_.number(request.id);
    row_.number(request.thread);
    computes_.add({*std::exchange(start, std::nullopt), activity.time}, row_.bytes());
  }
}

void Inference::drain(const std::function<void(const RequestBatch&)>& receive) {
  RequestBatch batch = {.id = first_inferred_id, .inferred = true};
  std::vector<BatchMember> members;
  std::string model;
  uint64_t version = 0;
  const auto pass_on = [&] {
    batch.name = model;
    batch.members = members;
    if (!members.empty()) receive(batch);
    members.clear();
    ++batch.id;
  };
  computes_.read([&](SortKey times, std::string_view record) {
    RowReader row(record);
    const std::string_view own_model = row.text();
    const uint64_t own_version = row.number();
    if (times != SortKey{batch.start, batch.end()} || own_model != model ||
        own_version != version) {
      pass_on();
      model = own_model;
      version = own_version;
      batch.start = times.first;
      batch.duration = times.second - times.first;
    }
    members.push_back({batch.id, row.number(), 1});
    batch.thread = row.number();
  });
  pass_on();
}

}  // namespace skein::timeline
