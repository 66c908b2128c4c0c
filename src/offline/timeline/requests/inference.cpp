#include "timeline/requests/inference.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/phases.hpp"

namespace skein::timeline {
namespace {

// Above those of any feed.
constexpr EventId first_inferred_id = EventId{1} << 62;
constexpr Nanos millisecond = 1'000'000;

}  // namespace

void Inference::add(const Request& request) {
  if (!request.foreign) return;
  families_.add(SortKey{static_cast<int64_t>(request.id), 0}, request.model);
  if (request.parent_id != 0)
    families_.add(SortKey{static_cast<int64_t>(request.parent_id), 1}, request.model);

  Compute compute = {request.model, request.version, request.id, request.thread};
  compute.has_own_clock = request.span != 0;
  int responses = 0;
  for (const RequestActivity& activity : request.activities) {
    const bool is_response = activity.name == response_activity || activity.name == output_activity;
    responses += is_response ? 1 : 0;
    if (is_response || activity.name == "REQUEST_END") compute.answered = activity.time;
  }
  const bool generates = Tokens::of(request).generates();
  std::optional<Nanos> start;
  for (const RequestActivity& activity : request.activities) {
    if (activity.name == "COMPUTE_START") start = activity.time;
    if (activity.name != "COMPUTE_END" || !start) continue;
    const Nanos duration = activity.time - *start;
    compute.answered = std::max(compute.answered, activity.time);
    // A busy server may take a few milliseconds to answer for any model.
    const bool goes_on = (compute.answered - activity.time) / 10 > std::max(duration, millisecond);
    lead_of_streams_[std::string(request.model)] += generates || responses > 1 || goes_on ? 1 : -1;
    row_.clear();
    row_.event(compute);
    computes_.add({duration, *std::exchange(start, std::nullopt)}, row_.bytes());
  }
}

// In its OpenTelemetry mode, Triton finds the offset between its clock and the date anew for each
// request. The members of a batch then have one duration, and starts that differ a little.
void Inference::align(SpillSort& members, SpillSort& changes) {
  Nanos duration = -1;
  std::map<std::pair<std::string, int64_t>, Nanos> first_starts;
  Arena arena;
  std::exchange(computes_, SpillSort()).read([&](SortKey key, std::string_view record) {
    const auto compute = RowReader(record).event<Compute>(arena);
    Nanos start = key.second;
    if (lead_of_streams_.find(compute.model)->second > 0) {
      changes.add(SortKey{start, 0}, record);
      return changes.add(SortKey{compute.answered, 1}, record);
    }
    if (std::exchange(duration, key.first) != key.first) first_starts.clear();
    if (compute.has_own_clock) {
      Nanos& first = first_starts.try_emplace({std::string(compute.model), compute.version}, start)
                         .first->second;
      if (start - first > std::min(duration / 4, millisecond)) first = start;
      start = first;
    }
    members.add({start, start + duration}, record);
  });
}

// A decoupled model, such as one on the vLLM backend, ends the compute phase once it has taken a
// request in, and then works on all that are in flight. Each stretch in which these are the same
// counts as a batch. With many in flight a stretch spans several changes, or the rows of members
// would grow with the square of their number.
void Inference::slice(SpillSort& changes, SpillSort& members) {
  constexpr size_t members_for_each_change = 64;
  struct Flight {
    std::map<EventId, std::string> requests;  // their rows
    std::vector<EventId> answered;
    Nanos since = 0;
    size_t changes = 0;
  };
  std::map<std::string, Flight, std::less<>> flights;
  Arena arena;
  changes.read([&](SortKey key, std::string_view record) {
    const auto compute = RowReader(record).event<Compute>(arena);
    Flight& flight = flights[std::string(compute.model)];
    const bool is_end = key.second == 1;
    if (is_end) flight.answered.push_back(compute.request);
    if (++flight.changes * members_for_each_change >= flight.requests.size() ||
        flight.answered.size() >= flight.requests.size()) {
      for (const auto& [id, row] : flight.requests) {
        if (key.first > flight.since) members.add({flight.since, key.first}, row);
      }
      for (const EventId id : std::exchange(flight.answered, {})) flight.requests.erase(id);
      flight.since = key.first;
      flight.changes = 0;
    }
    if (!is_end) flight.requests[compute.request] = record;
  });
}

void Inference::drain(const std::function<void(const RequestBatch&)>& receive) {
  SpillSort by_time(size_t{4} << 20, SpillSort::Ties::by_bytes);
  SpillSort changes(size_t{2} << 20);
  align(by_time, changes);
  slice(changes, by_time);

  RequestBatch batch = {.id = first_inferred_id, .inferred = true};
  std::vector<BatchMember> members;
  std::string model;
  int64_t version = 0;
  const auto pass_on = [&] {
    batch.name = model;
    batch.members = members;
    if (!members.empty()) receive(batch);
    members.clear();
    ++batch.id;
  };
  Arena arena;
  by_time.read([&](SortKey times, std::string_view record) {
    const auto compute = RowReader(record).event<Compute>(arena);
    if (times != SortKey{batch.start, batch.end()} || compute.model != model ||
        compute.version != version) {
      pass_on();
      model = compute.model;
      version = compute.version;
      batch.start = times.first;
      batch.duration = times.second - times.first;
    }
    members.push_back({batch.id, compute.request, 1});
    batch.thread = compute.thread;
  });
  pass_on();
}

void Inference::drain_calls(const std::function<void(std::string_view, std::string_view)>& tell) {
  int64_t parent = 0;
  std::string caller;
  std::exchange(families_, SpillSort()).read([&](SortKey key, std::string_view model) {
    if (key.second == 0) {
      parent = key.first;
      caller = model;
    } else if (key.first == parent && model != caller) {
      tell(caller, model);
    }
  });
}

}  // namespace skein::timeline
