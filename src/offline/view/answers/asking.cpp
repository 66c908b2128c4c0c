#include "view/answers/asking.hpp"

#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace skein::view {
namespace {

Error bad_parameter(std::string_view name) {
  return {"the parameter " + in_quotes(name) + " is missing or wrong", "reload the page"};
}

}  // namespace

std::string Asking::text(std::string_view name) const {
  const auto found = question.parameters.find(name);
  return found == question.parameters.end() ? "" : found->second;
}

int64_t Asking::number(std::string_view name, int64_t low, int64_t high) const {
  const std::optional<int64_t> value = parse_number<int64_t>(text(name));
  if (!value || *value < low || *value > high) throw bad_parameter(name);
  return *value;
}

size_t Asking::choice(std::string_view name, std::span<const std::string_view> all) const {
  const auto found = std::ranges::find(all, text(name));
  if (found == all.end()) throw bad_parameter(name);
  return found - all.begin();
}

TimeRange Asking::window() const {
  const Nanos from = number("from");
  return {from, number("to", from)};
}

size_t Asking::cells(size_t lanes) const {
  constexpr size_t most = 1'000'000;
  const auto count = static_cast<size_t>(number("cells", 1, 10'000));
  if (lanes * count > most) throw Error("the picture is too large", "make the window smaller");
  return count;
}

EventKind Asking::kind() const {
  return static_cast<EventKind>(choice("role", event_kind_names));
}

ItemId Asking::place() const {
  return {static_cast<LaneId>(number("lane", 0)), static_cast<uint64_t>(number("ordinal", 0))};
}

Found Asking::event() const {
  const std::optional<Item> item = file.item_at(place());
  if (!item) throw bad_parameter("ordinal");
  return {*item, place()};
}

Lanes Asking::lanes() const {
  std::set<LaneId> ids;
  std::istringstream words(question.body);
  for (LaneId id = 0; words >> id;) ids.insert(id);
  if (!words.eof()) throw bad_parameter("lanes");
  Lanes chosen =
      file.lanes_that([&](const Lane& lane) { return ids.empty() || ids.contains(lane.id); });
  const auto keep = [&](auto member, auto wanted) {
    std::erase_if(chosen, [&](const Lane* lane) { return std::invoke(member, lane) != wanted; });
  };
  if (has("role")) keep(&Lane::kind, kind());
  if (has("track")) keep(&Lane::track, static_cast<uint64_t>(number("track", 0)));
  if (has("pid")) keep(&Lane::pid, number("pid"));
  if (has("tid")) keep(&Lane::tid, number("tid"));
  return chosen;
}

}  // namespace skein::view
