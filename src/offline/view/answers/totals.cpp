#include "view/answers/totals.hpp"

#include <map>

#include "base/units.hpp"
#include "questions/shared/by_name.hpp"
#include "questions/shared/shares.hpp"
#include "render/json_page.hpp"

namespace skein::view {
namespace {

struct Total {
  questions::Sum sum;
  Nanos self = 0;
};

Nanos time_in(TimeRange window, const Item& item) {
  return std::min(item.end(), window.end) - std::max(item.start, window.start);
}

// What another event of its name has already brought to the total.
Nanos repeated_time_in(TimeRange window, Role role, const Item& item) {
  if (item.is_recursive) return time_in(window, item);
  if (role != Role::ranges) return 0;
  return std::max<Nanos>(time_in(window, {item.start, static_cast<Nanos>(item.extra)}), 0);
}

Nanos self_time_in(TimeRange window, const LaneFile& file, const Lane& lane, const Item& zone) {
  Nanos self = time_in(window, zone);
  if (self == zone.duration) return self - static_cast<Nanos>(zone.extra);
  const Lane* children = file.lane(lane.below);
  if (children == nullptr) return self;
  const TimeRange part = {std::max(zone.start, window.start), std::min(zone.end(), window.end)};
  file.each(
      *children, part, [&](const Item& child, ItemId /*place*/) { self -= time_in(part, child); },
      [&](const Summary& summary) {
        if (summary.start < part.start || summary.end > part.end) return true;
        self -= static_cast<Nanos>(summary.busy);
        return false;
      });
  return self;
}

void write_table(render::Page& page, Role role, questions::ByName<Total>& totals) {
  constexpr std::array titles = {"Gaps",           "Frames",   "CPU samples", "Off the CPU",
                                 "Marks",          "Zones",    "Async zones", "GPU ranges",
                                 "GPU operations", "Requests", "Phases",      "Batches"};
  using Row = std::pair<std::string_view, Total>;
  std::vector<Row> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, [](const Row& a, const Row& b) {
    return std::tie(b.second.sum.time, b.second.sum.count, a.first) <
           std::tie(a.second.sum.time, a.second.sum.count, b.first);
  });
  page.list(
      "", titles.at(static_cast<size_t>(role)), rows, [&](render::Fields& row, const Row& named) {
        const questions::Sum& sum = named.second.sum;
        row.name("", "name", named.first)
            .count("", "count", sum.count)
            .cell("total", role == Role::marks ? "" : format_duration(sum.time))
            .cell("self", role == Role::zones ? format_duration(named.second.self) : "")
            .cell("longest", role == Role::marks ? "" : format_duration(sum.longest))
            .leads_to(render::lead_to(std::string(named.first), static_cast<double>(sum.time)));
      });
}

}  // namespace

std::string totals_json(const LaneFile& file, Lanes lanes, TimeRange window) {
  std::map<Role, std::vector<const Lane*>> by_role;
  for (const Lane* lane : lanes) by_role[static_cast<Role>(lane->role)].push_back(lane);
  by_role.erase(Role::counter);
  const auto write = [&](render::Page& page, Role role) {
    questions::ByName<Total> totals;
    BySite<Total*> total_of(file, [&](std::string_view name) { return &totals[name]; });
    for (const Lane* lane : by_role[role]) {
      file.each(*lane, window, [&](const Item& item, ItemId /*place*/) {
        const Nanos time = time_in(window, item);
        if (time == 0 && item.duration > 0) return;
        Total& total = *total_of(item.site);
        total.sum.add(item.start, time);
        add_to(total.sum.time, -repeated_time_in(window, role, item));
        if (role == Role::zones) add_to(total.self, self_time_in(window, file, *lane, item));
      });
    }
    write_table(page, role, totals);
  };
  return render::json_page(0, [&](render::Page& page) {
    using enum Role;
    for (const Role role : {zones, operations, ranges, async, requests, phases, batches, frames,
                            samples, waits, marks, gaps})
      write(page, role);
  });
}

}  // namespace skein::view
