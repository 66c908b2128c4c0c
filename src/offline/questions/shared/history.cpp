#include "questions/shared/history.hpp"

#include "base/bytes.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {

std::string History::Change::pack(std::span<const Change> changes) {
  std::string bytes(changes.size() * 2 * longest_varint, '\0');
  char* next = bytes.data();
  uint64_t time = 0;
  for (const Change& change : changes) {
    next = put_varint(next, change.time - std::exchange(time, change.time));
    next = put_varint(next, change.place);
  }
  bytes.resize(next - bytes.data());
  return bytes;
}

void History::Change::unpack(std::string_view bytes, std::span<Change> changes) {
  ByteReader in(bytes);
  uint64_t time = 0;
  for (Change& change : changes)
    change = {static_cast<Nanos>(time += in.varint()), static_cast<uint32_t>(in.varint())};
}

const std::vector<History::SiteInfo>& History::add(const Parcel& parcel) {
  sites_.clear();
  ahead_ = {};
  if (parcel.zones.empty()) return sites_;
  for (const Site& site : parcel.sites) {
    const Role role = role_of(site);
    const bool has_line = role == Role::operation && !site.file.empty();
    sites_.push_back(
        {places.names.number_of(with_numbers_folded(site.name)), role,
         !within_ || is_called(site.name, *within_), is_of_backward_pass(site),
         has_line ? places.names.number_of(place_text(site.function, site.file, site.line)) : 0});
  }
  parcel.for_each_run([&](Key thread, auto zones) {
    auto line = lines_.find(thread);
    if (line == lines_.end()) line = lines_.emplace(thread, Line{Records<Change>(shelf_)}).first;
    add_run(parcel, line->second, zones);
  });
  return sites_;
}

void History::add_run(const Parcel& parcel, Line& line, std::span<const Zone> zones) {
  const auto innermost = [&] { return open_.empty() ? Open{} : open_.back(); };
  const auto arrive = [&](Nanos time) {
    change(line, {time, innermost().is_wanted ? innermost().place : 0});
  };
  const auto leave_to = [&](size_t depth) {
    while (open_.size() > depth) {
      const Zone& zone = *open_.back().zone;
      open_.pop_back();
      if (!zone.continues) arrive(zone.end());
    }
  };
  for (const Zone& zone : zones) {
    leave_to(zone.depth);
    const SiteInfo& site = sites_[zone.site];
    const Open outer = innermost();
    const bool is_wanted = outer.is_wanted || site.is_wanted;
    if (site.role == Role::profiler) {
      open_.push_back({&zone, outer.place, is_wanted});
      continue;
    }
    line.runs_backward |= site.is_backward && zone.depth == 0;
    const bool has_shapes = keeps_shapes_ && site.role == Role::operation;
    const uint32_t shapes =
        has_shapes ? places.names.number_of(shapes_in(parcel.args_of(zone))) : 0;
    open_.push_back(
        {&zone, places.enter(outer.place, site.name, site.role, shapes, site.line), is_wanted});
    if (!zone.began_earlier) arrive(zone.start);
  }
  leave_to(0);
}

void History::change(Line& line, Change next) const {
  next.time = std::max(next.time, line.latest.time);
  if (places[line.latest.place].is_work()) line.at_work += next.time - line.latest.time;
  line.changes.add(next);
  line.latest = next;
}

void History::seal() {
  if (!threads_.empty()) return;
  for (const auto& [thread, line] : lines_)
    threads_[catalog_.threads.at(thread).process].push_back(thread);
  for (auto& [process, threads] : threads_) {
    std::ranges::sort(threads, std::greater(),
                      [&](Key thread) { return std::pair(lines_.at(thread).at_work, thread); });
    const auto backward =
        std::ranges::find_if(threads, [&](Key thread) { return lines_.at(thread).runs_backward; });
    if (backward != threads.end()) backward_threads_[process] = *backward;
  }
}

History::Stay History::look_up(Key thread, Nanos time) {
  const auto line = lines_.find(thread);
  if (line == lines_.end()) return {-time_limit, time_limit, 0, thread};
  const Records<Change>& changes = line->second.changes;
  const size_t next = changes.partition_point([&](Change change) { return change.time <= time; });
  const Nanos end = next == changes.size() ? time_limit : changes[next].time;
  thread_ahead_ = thread;
  ahead_ = next == 0 ? std::span<const Change>() : changes.from(next - 1);
  const Change last = next == 0 ? Change{-time_limit, 0} : ahead_[0];
  return {last.time, end, last.place, thread};
}

History::Stay History::behind(Key thread, Nanos time) {
  constexpr Nanos long_absence = 200'000;
  const Stay own = at(thread, time);
  const Place& place = places[own.place];
  if (own.end - long_absence < own.start || place.operation != 0 || is_api_call(place.role))
    return own;
  // The other thread's stay, where that is in a zone.
  const auto or_else = [&](Stay stay, Key other_thread) {
    const Stay other = at(other_thread, time);
    const Stay& chosen = other.place != 0 ? other : stay;
    return Stay{std::max(stay.start, other.start), std::min(stay.end, other.end), chosen.place,
                chosen.thread};
  };
  const Key process = catalog_.threads.at(thread).process;
  const std::span<const Key> threads = threads_of(process);
  const Stay stay = own.place != 0 || threads.empty() ? own : or_else(own, threads[0]);
  const auto backward = backward_threads_.find(process);
  return backward == backward_threads_.end() ? stay : or_else(stay, backward->second);
}

std::span<const Key> History::threads_of(Key process) const {
  const auto threads = threads_.find(process);
  return threads == threads_.end() ? std::span<const Key>() : threads->second;
}

Nanos History::end_of(Key thread) const {
  const auto line = lines_.find(thread);
  return line == lines_.end() ? -time_limit : line->second.latest.time;
}

}  // namespace skein::questions
