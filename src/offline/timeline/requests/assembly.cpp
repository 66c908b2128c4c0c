#include "timeline/requests/assembly.hpp"

#include <algorithm>

#include "timeline/requests/packed.hpp"

namespace skein::timeline {
namespace {

// Statements come first, in order of time.
constexpr int64_t activity_place = INT64_MAX;
constexpr size_t max_activities = 100'000;
constexpr size_t max_text_bytes = size_t{16} << 20;

}  // namespace

void Assembly::take_from(Parcel& parcel) {
  for (const Request& request : parcel.requests) {
    row_.clear();
    row_.event(request);
    parts_.add({static_cast<int64_t>(request.id), request.start}, row_.bytes());
  }
  // One record for all that the parcel has of a request.
  std::vector<std::pair<EventId, const RequestActivity*>> order;
  order.reserve(parcel.request_activities.size());
  for (const RequestActivity& each : parcel.request_activities)
    order.emplace_back(each.request_id, &each);
  std::ranges::sort(order);
  for (size_t i = 0; i < order.size(); ++i) {
    const auto [id, activity] = order[i];
    activities_.push_back(*activity);
    if (i + 1 < order.size() && order[i + 1].first == id) continue;
    row_.clear();
    put_rows(row_, activities_);
    parts_.add({static_cast<int64_t>(id), activity_place}, row_.bytes());
    activities_.clear();
  }
  parcel.requests.clear();
  parcel.request_activities.clear();
}

void Assembly::drain(Window window, bool is_partial,
                     const std::function<void(const Request&)>& receive) {
  const auto complete = [&] {
    if (request_.id != 0) {
      find_extent();
      if (clip_to(window)) receive(request_);
    } else if (!is_partial) {
      findings_.add("lost_details", activities_.size(),
                    "Activities belong to requests whose begin is missing, and were left out.");
    }
    request_ = {};
    activities_.clear();
    release_.reset();
    arena_.clear();
  };
  int64_t current = 0;
  Arena scratch;
  parts_.read([&](SortKey key, std::string_view record) {
    if (std::exchange(current, key.first) != key.first) complete();
    if (key.second == activity_place) {
      RowReader reader(record);
      for (const RequestActivity& each : get_activities(reader, scratch, key.first)) note(each);
    } else {
      note(RowReader(record).event<Request>(scratch));
    }
    scratch.clear();
  });
  complete();
  parts_ = SpillSort();
}

void Assembly::note(const Request& statement) {
  if (request_.id == 0) {
    request_ = statement;
    request_.model = request_.caller_id = {};
  }
  const auto take = [&](std::string_view& text, std::string_view given) {
    if (!given.empty() && given != text) text = arena_.copy(given);
  };
  take(request_.model, statement.model);
  take(request_.caller_id, statement.caller_id);
  if (!statement.model.empty()) request_.version = statement.version;
  if (statement.parent_id != 0) request_.parent_id = statement.parent_id;
  if (statement.parent_number != 0) request_.parent_number = statement.parent_number;
}

void Assembly::note(const RequestActivity& activity) {
  if (activity.kind == ActivityKind::release) {
    release_ = activity.time;
  } else if (activity.kind == ActivityKind::cancel) {
    request_.cancelled = true;
  } else if (activities_.size() < max_activities && arena_.bytes_used() < max_text_bytes) {
    const bool has_same_name = !activities_.empty() && activities_.back().name == activity.name;
    activities_.push_back({activity.request_id, activity.kind,
                           has_same_name ? activities_.back().name : arena_.copy(activity.name),
                           activity.time, copy_to(arena_, activity.args)});
  } else {
    request_.clipped = true;
    findings_.add(
        "truncated", 1,
        "A request has more than 100,000 activities, or 16 MiB of them; the rest were left out.");
  }
}

void Assembly::find_extent() {
  TimeRange extent;
  for (const RequestActivity& activity : activities_) {
    if (counts_for_extent(activity)) extent.include(activity.time);
  }
  const auto has = [&](std::string_view name) {
    return std::ranges::count(activities_, name, &RequestActivity::name) != 0;
  };
  if (release_) request_.unfinished = false;
  if (request_.foreign) {
    // A span has a start and an end of its own.
    const bool has_both_ends = request_.span != 0 || (has("REQUEST_START") && has("REQUEST_END"));
    request_.unfinished |= !has_both_ends;
  } else if (request_.unfinished) {
    // Like a zone, it lasts as long as its process was seen.
    const Process& process = catalog_.process_of(request_.thread);
    if (request_.duration == 0 && !has("REQUEST_END"))
      extent.include(std::min(process.end, catalog_.info.end));
    request_.unfinished = request_.clipped || !has("REQUEST_END");
  }
  const bool has_own_times =
      !request_.foreign && (request_.unfinished || extent.end <= extent.start);
  if (extent.empty() || request_.duration > 0 || has_own_times) {
    extent.include({request_.start, std::max(request_.end(), release_.value_or(request_.start))});
  }
  request_.start = extent.start;
  request_.duration = extent.end - extent.start;

  // Triton's tensors have no times of their own.
  for (RequestActivity& activity : activities_) {
    if (activity.kind == ActivityKind::tensor)
      activity.time = std::clamp(activity.time, extent.start, extent.end);
  }
  if (!std::ranges::is_sorted(activities_, {}, &RequestActivity::time))
    std::ranges::stable_sort(activities_, {}, &RequestActivity::time);
}

bool Assembly::clip_to(Window window) {
  const Nanos duration = request_.duration;
  if (!window.clip(request_)) return false;
  request_.clipped |= request_.duration != duration;
  std::erase_if(activities_,
                [&](const RequestActivity& each) { return !window.contains(each.time); });
  request_.activities = activities_;
  return true;
}

}  // namespace skein::timeline
