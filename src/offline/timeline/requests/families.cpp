#include "timeline/requests/families.hpp"

#include <algorithm>
#include <array>

namespace skein::timeline {
namespace {

// A file may make a request its own ancestor.
constexpr int max_generations = 64;

}  // namespace

void Families::add(const Request& request) {
  if (request.parent_id == 0 || request.parent_id == request.id) return;
  const Child child = {request.id, request.parent_id, request.start, request.end()};
  by_id_.add(child.id, 0, child);
  by_parent_.add(child.parent, child.start, child);
}

Sorted<Families::Amount> Families::roll_up() {
  Sorted<Amount> result;
  Child covered{};
  by_parent_.take_all([&](const Child& child) {
    if (covered.parent != child.parent) covered = {0, child.parent, child.start, child.start};
    const Nanos more = child.end - std::max(child.start, covered.end);
    if (more <= 0) return;
    result.add(child.parent, 0, {child.parent, 0, more});
    covered.end = child.end;
  });

  // In each round, every amount goes up one generation.
  for (int round = 0; round < max_generations && !rising_.empty() && !by_id_.empty(); ++round) {
    Sorted<Amount> risen;
    Sorted<Child> again;
    by_id_.take_all([&](const Child& child) {
      again.add(child.id, 0, child);
      Amount sum = {child.parent, 0, 0};
      rising_.take_equal(&Amount::request, child.id, [&](const Amount& amount) {
        sum.gpu = std::min(sum.gpu + amount.gpu, time_limit - 1);
      });
      if (sum.gpu == 0) return;
      result.add(sum.request, 0, sum);
      risen.add(sum.request, 0, sum);
    });
    by_id_ = std::move(again);
    rising_ = std::move(risen);
  }
  return result;
}

void TraceIds::complete(Request& request) {
  constexpr size_t most_remembered = 65'536;
  if (request.span != 0) return;
  const auto made_up = [&](uint64_t part) {
    const std::array seed = {part, request.number, static_cast<uint64_t>(request.start)};
    return std::hash<std::string_view>()(bytes_of(seed)) | 1;
  };
  const auto parent = recent_.find(request.parent_id);
  const Ids inherited = parent != recent_.end() ? parent->second : Ids{made_up(0), made_up(1), 0};
  request.trace_high = inherited.high;
  request.trace_low = inherited.low;
  request.parent_span = inherited.span;
  request.span = made_up(2);

  recent_[request.id] = {inherited.high, inherited.low, request.span};
  order_.push_back(request.id);
  if (order_.size() <= most_remembered) return;
  recent_.erase(order_.front());
  order_.pop_front();
}

}  // namespace skein::timeline
