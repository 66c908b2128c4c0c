#include "collector/symbols/generated/listed_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "collector/symbols/generated/frame_edges.hpp"
#include "collector/symbols/generated/news.hpp"
#include "live/stacks.hpp"

namespace skein::symbols {
namespace {

constexpr Nanos list_interval = 5'000'000;
// Samples wait while a list is read.
constexpr uint64_t most_read_at_once = 1 << 20;
constexpr uint64_t most_read_at_end = 256 << 20;
constexpr size_t most_function_bytes = 32 << 20;
constexpr size_t bytes_beside_name = 112;
constexpr size_t most_places = 200'000;

}  // namespace

ListedNames::ListedNames(const OtherProcess& process)
    : process_(process), map_folder_(process.open_folder("/tmp")) {}

void ListedNames::add_jitdump(const std::string& path) {
  const std::filesystem::path place = path;
  // A forked child has its parent's mapping.
  if (place.filename() == fmt::format("jit-{}.dump", process_.inner_pid()))
    dump_file_ =
        process_.open_own_file(process_.open_folder(place.parent_path()), place.filename());
}

void ListedNames::read_list(uint64_t most_bytes, Nanos now) {
  last_read_ = now;
  // It may have been replaced. One that has been removed can still be read.
  File map = process_.open_own_file(map_folder_, fmt::format("perf-{}.map", process_.inner_pid()));
  if (map.is_open()) map_file_ = std::move(map);
  const auto take = [this](const ListedCode& code) { add(code); };
  // Where there are both, the map is the more timely: V8 holds back megabytes of its jitdump.
  if (map_file_.is_open() ? map_.read_on(map_file_, most_bytes, take)
                          : !dump_file_.is_open() || dump_.read_on(dump_file_, most_bytes, take)) {
    last_read_to_end_ = now;
  }
}

const ListedNames::Function* ListedNames::function_at(uint64_t address) const {
  const auto found = functions_.upper_bound(address);
  return found != functions_.end() && found->second.start <= address ? &found->second : nullptr;
}

void ListedNames::add(ListedCode code) {
  const Function* moved = code.moved_from != 0 ? function_at(code.moved_from) : nullptr;
  std::string name(moved != nullptr ? moved->name : code.name);
  const uint64_t end = code.start + code.size;
  if (end <= code.start || name.empty()) return;
  if (code.time == 0) code.time = last_read_to_end_;

  for (auto each = seen_.lower_bound(code.start); each != seen_.end() && each->first < end;) {
    Seen& seen = each->second;
    // Code that came after the address was seen leaves the earlier samples their name.
    if (seen.has_own_number && (!seen.is_named || code.time <= seen.since)) {
      post({seen.place.number, place_in_listed_name(name)});
      seen.is_named = true;
      ++each;
    } else {
      each = seen_.erase(each);
    }
  }

  for (auto old = functions_.upper_bound(code.start);
       old != functions_.end() && old->second.start < end; old = functions_.erase(old)) {
    function_bytes_ -= old->second.name.size() + bytes_beside_name;
  }
  function_bytes_ += name.size() + bytes_beside_name;
  functions_[end] = {code.start, std::move(name), ++serial_};
  if (function_bytes_ > most_function_bytes) forget_oldest();
}

// No list tells when code is freed.
void ListedNames::forget_oldest() {
  std::vector<uint64_t> serials;
  for (const auto& [end, function] : functions_) serials.push_back(function.serial);
  const auto first_kept = serials.begin() + std::ssize(serials) / 4;
  std::ranges::nth_element(serials, first_kept);
  std::erase_if(functions_, [&](const auto& entry) {
    if (entry.second.serial >= *first_kept) return false;
    function_bytes_ -= entry.second.name.size() + bytes_beside_name;
    return true;
  });
}

unwind::Rule ListedNames::rule_at(uint64_t address, const Function* function) const {
  // V8 checks that the code is still valid before it builds a frame.
  constexpr size_t longest_check = 48;
  if (function != nullptr && address - function->start < longest_check) {
    const size_t size =
        std::min(longest_check, functions_.upper_bound(address)->first - function->start);
    if (is_before_frame(process_.read(function->start, size), address - function->start))
      return frameless_rule;
  }
  return rule_around(process_, address);
}

uint64_t ListedNames::number_of(std::string_view listed_name) {
  const uint64_t number = live::module_key("", listed_name);
  if (posted_.size() > most_places) posted_.clear();
  if (posted_.insert(number).second) post({number, place_in_listed_name(listed_name)});
  return number;
}

ListedNames::Listed ListedNames::at(uint64_t address, Nanos now) {
  if (now - last_read_ >= list_interval) read_list(most_read_at_once, now);
  if (const auto known = seen_.find(address); known != seen_.end()) return known->second.place;
  if (seen_.size() >= 2 * most_places)
    std::erase_if(seen_, [](const auto& entry) { return !entry.second.has_own_number; });

  const Function* function = function_at(address);
  Seen seen = {{.rule = rule_at(address, function)}, now, function != nullptr};
  // Frames that go by their names stay few, however often the code is compiled again.
  const bool is_sure =
      function != nullptr && map_file_.is_open() && last_read_to_end_ == last_read_;
  if (!is_sure && own_numbers_ < most_places) {
    ++own_numbers_;
    seen.has_own_number = true;
    seen.place.number = live::stirred(live::stirred(process_.inner_pid(), now), address) | 1;
    if (function != nullptr) post({seen.place.number, place_in_listed_name(function->name)});
  } else if (function != nullptr) {
    seen.place.number = number_of(function->name);
  }
  return seen_.emplace(address, seen).first->second.place;
}

size_t ListedNames::finish(Nanos now) {
  const auto can_change = [](const auto& entry) { return entry.second.has_own_number; };
  if (std::ranges::any_of(seen_, can_change)) read_list(most_read_at_end, now);
  return map_file_.is_open() || dump_file_.is_open() ? 0 : seen_.size();
}

}  // namespace skein::symbols
