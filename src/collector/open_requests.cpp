#include "collector/open_requests.hpp"

#include <algorithm>
#include <utility>

#include "model/phases.hpp"

namespace skein::collector {
namespace {

// Requests that are never released must not pile up.
constexpr size_t max_open = 65'536;
constexpr size_t max_text_size = 256;

}  // namespace

Request OpenRequests::Open::named() const {
  Request copy = request;
  copy.model = model;
  copy.caller_id = caller_id;
  return copy;
}

void OpenRequests::restate(Open& open, Parcel& parcel) const {
  if (open.request.id == 0 || std::exchange(open.stated_in, parcel_count_) == parcel_count_ ||
      std::max(open.model.size(), open.caller_id.size()) == max_text_size)
    return;
  Request& again = parcel.requests.emplace_back(open.request);
  again.model = parcel.keep(std::string_view(open.model));
  again.caller_id = parcel.keep(std::string_view(open.caller_id));
}

void OpenRequests::note_token(Open& open, Nanos time, const OnWait& on_wait) {
  open.extent.include(time);
  const std::optional<Nanos> before = std::exchange(open.last_token, time);
  if (open.request.id == 0) return;
  on_wait(open.named(), before ? SlowRequest::In::stall : SlowRequest::In::first_token,
          {before.value_or(std::min(open.extent.start, open.request.start)), time});
}

void OpenRequests::note(Open& open, const RequestActivity& activity) {
  open.extent.include(activity.time);
  for (const auto* names : {&latency_starts, &latency_ends}) {
    const auto* name = std::ranges::find(*names, activity.name);
    if (name == names->end()) continue;
    const auto known = std::ranges::find(open.bounds, *name, &RequestActivity::name);
    if (known == open.bounds.end()) {
      open.bounds.push_back({.name = *name, .time = activity.time});
    } else if ((activity.time < known->time) == (names == &latency_starts)) {
      known->time = activity.time;
    }
  }
}

void OpenRequests::follow(Parcel& parcel, const OnWait& on_wait) {
  ++parcel_count_;
  for (const Request& request : parcel.requests) {
    Open& open = open_[request.id];
    if (open.request.id == 0) {
      open.request = request;
      open.stated_in = parcel_count_;
    }
    open.request.version = request.version;
    open.model = request.model.substr(0, max_text_size);
    open.caller_id = request.caller_id.substr(0, max_text_size);
  }
  std::vector<Release> releases = std::exchange(early_releases_, {});
  for (const RequestActivity& activity : parcel.request_activities) {
    if (activity.kind == ActivityKind::release)
      releases.push_back({activity.request_id, activity.time});
    if (activity.name == output_activity) {
      Open& open = open_[activity.request_id];
      restate(open, parcel);
      note_token(open, activity.time, on_wait);
    } else if (counts_for_extent(activity)) {
      note(open_[activity.request_id], activity);
    }
  }

  for (const Release& release : releases) {
    const auto known = open_.find(release.id);
    if (known == open_.end() || known->second.request.id == 0) {
      if (early_releases_.size() < max_open) early_releases_.push_back(release);
      continue;
    }
    Open& open = known->second;
    Request request = open.named();
    restate(open, parcel);
    if (open.extent.end <= open.extent.start) open.extent.include({request.start, release.time});
    request.start = open.extent.start;
    request.duration = open.extent.end - open.extent.start;
    request.activities = open.bounds;
    on_wait(request, SlowRequest::In::latency,
            {request.end() - Phases(request).latency(), request.end()});
    open_.erase(known);
  }

  // The earliest, wherever they began, go first: ids are in no order across threads.
  if (open_.size() <= 2 * max_open) return;
  std::erase_if(open_,
                [&](const auto& entry) { return entry.second.stated_in + 1 < parcel_count_; });
  early_releases_.clear();
}

}  // namespace skein::collector
