#include "analysis/history/history.hpp"

#include "base/bytes.hpp"

namespace skein::analysis {
namespace {

constexpr size_t page_size = 3000;
constexpr size_t write_size = size_t{1} << 20;

}  // namespace

const std::vector<History::SiteInfo>& History::add(const Batch& batch) {
  sites_.clear();
  if (batch.zones.empty()) return sites_;
  for (const Site& site : batch.sites)
    sites_.push_back({places.names.number_of(with_numbers_folded(site.name)), role_of(site)});
  batch.for_each_run([&](Key thread, auto zones) { add_run(batch, lines_[thread], zones); });
  return sites_;
}

void History::add_run(const Batch& batch, Line& line, std::span<const Zone> zones) {
  const auto innermost = [&] { return open_.empty() ? 0 : open_.back().second; };
  const auto leave_to = [&](size_t depth) {
    while (open_.size() > depth) {
      const Zone& zone = *open_.back().first;
      open_.pop_back();
      if (!zone.continues) change(line, {zone.end(), innermost()});
    }
  };
  for (const Zone& zone : zones) {
    leave_to(zone.depth);
    const auto [name, role] = sites_[zone.site];
    if (role == Role::profiler) {
      open_.emplace_back(&zone, innermost());
      continue;
    }
    const bool has_shapes = keeps_shapes_ && role == Role::operation;
    const uint32_t shapes = has_shapes ? places.names.number_of(shapes_in(batch.args_of(zone))) : 0;
    open_.emplace_back(&zone, places.enter(innermost(), name, role, shapes));
    if (!zone.began_earlier) change(line, {zone.start, innermost()});
  }
  leave_to(0);
}

void History::change(Line& line, Change next) {
  next.time = std::max(next.time, line.latest.time);
  if (places[line.latest.place].is_work()) line.at_work += next.time - line.latest.time;
  if (line.pending.empty()) line.pending_start = line.latest.time = next.time;
  append_varint(line.pending, next.time - line.latest.time);
  append_varint(line.pending, next.place);
  line.latest = next;
  if (line.pending.size() >= page_size) end_page(line);
}

void History::end_page(Line& line) {
  if (line.pending.empty()) return;
  line.pages.push_back({line.pending_start, written_ + unwritten_.size(), line.pending.size()});
  unwritten_ += line.pending;
  line.pending.clear();
  if (unwritten_.size() < write_size) return;
  if (!file_.is_open()) file_ = File::temporary();
  file_.write(unwritten_);
  written_ += unwritten_.size();
  unwritten_.clear();
}

void History::seal() {
  if (!threads_.empty()) return;
  for (auto& [thread, line] : lines_) {
    end_page(line);
    threads_[catalog_.threads.at(thread).process].push_back(thread);
  }
  for (auto& [process, threads] : threads_) {
    std::ranges::sort(threads, std::greater(),
                      [&](Key thread) { return std::pair(lines_.at(thread).at_work, thread); });
  }
}

const std::vector<History::Change>& History::load(const Page& page) {
  Loaded& loaded = loaded_[page.offset % loaded_.size()];
  if (loaded.offset == page.offset) return loaded.changes;
  loaded.offset = page.offset;
  loaded.changes.clear();
  const std::string bytes = page.offset < written_
                                ? file_.read_at(page.offset, page.size)
                                : unwritten_.substr(page.offset - written_, page.size);
  Nanos time = page.start;
  for (ByteReader reader(bytes); !reader.at_end();) {
    time += static_cast<Nanos>(reader.varint());
    loaded.changes.push_back({time, static_cast<uint32_t>(reader.varint())});
  }
  return loaded.changes;
}

History::Stay History::at(Key thread, Nanos time) {
  const auto line = lines_.find(thread);
  if (line == lines_.end()) return {-time_limit, time_limit, 0, thread};
  const std::vector<Page>& pages = line->second.pages;
  const auto next_page = std::ranges::upper_bound(pages, time, {}, &Page::start);
  const Nanos page_end = next_page == pages.end() ? time_limit : next_page->start;
  if (next_page == pages.begin()) return {-time_limit, page_end, 0, thread};
  const std::vector<Change>& changes = load(next_page[-1]);
  const auto next = std::ranges::upper_bound(changes, time, {}, &Change::time);
  return {next[-1].time, next == changes.end() ? page_end : next->time, next[-1].place, thread};
}

History::Stay History::behind(Key thread, Nanos time) {
  constexpr Nanos long_absence = 200'000;
  const Stay own = at(thread, time);
  if (own.place != 0 || own.end - long_absence < own.start) return own;
  const std::span<const Key> threads = threads_of(catalog_.threads.at(thread).process);
  if (threads.empty()) return own;
  const Stay other = at(threads[0], time);
  return {std::max(own.start, other.start), std::min(own.end, other.end), other.place,
          other.thread};
}

std::span<const Key> History::threads_of(Key process) const {
  const auto threads = threads_.find(process);
  return threads == threads_.end() ? std::span<const Key>() : threads->second;
}

Nanos History::end_of(Key thread) const {
  const auto line = lines_.find(thread);
  return line == lines_.end() ? -time_limit : line->second.latest.time;
}

}  // namespace skein::analysis
