#include "view/answers/sums.hpp"

#include <set>

#include "model/sums.hpp"
#include "questions/shared/own_code.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

std::string name_in_sums(EventKind kind, const Label& label) {
  const Site& site = label.site;
  if (label.stack == 0) return std::string(site.name);
  const std::string place =
      questions::place_text(questions::brief_function(site.function), site.file, site.line);
  return kind == EventKind::waits ? std::string(site.name) + " in " + place : place;
}

}  // namespace

std::string title_of(std::string_view plain, questions::ByName<NamedSum>& sums) {
  bool is_estimate = false;
  for (const auto& [name, sum] : sums) is_estimate |= sum.is_estimate;
  return std::string(plain) + (is_estimate ? ", as estimated" : "");
}

Sums sums_of(const Chapters& chapters, const Lanes& lanes, TimeRange window) {
  const LaneFile& file = chapters.file();
  Sums sums;
  std::map<EventKind, ByLabel<NamedSum*>> by_label;
  // Nothing that is summed up lies around the zones of these, so all their time counts.
  std::set<LaneId> outermost;
  for (const Lane* lane : lanes) {
    if (lane->is(EventKind::zones)) outermost.insert(lane->id);
  }
  for (const Lane* lane : lanes) outermost.erase(lane->below);
  chapters.each_tally(window, lanes, [&](const Tally& tally) {
    const EventKind kind = file.lane(tally.lane)->kind();
    const auto find = [&sums, kind](const Label& label) {
      NamedSum& sum = sums[kind][name_in_sums(kind, label)];
      sum.is_estimate |= label.is_estimate;
      return &sum;
    };
    NamedSum& sum = *by_label.try_emplace(kind, file, find).first->second(tally.label);
    sum.count += tally.count;
    add_to(sum.time, outermost.contains(tally.lane) ? tally.whole : tally.time);
    add_to(sum.self, kind == EventKind::zones ? tally.self : tally.time);
    const Tally::Pick pick = tally.longest_until(window.end);
    if (pick.length <= sum.longest) return;
    sum.longest = pick.length;
    sum.longest_place = {tally.lane, pick.ordinal};
  });
  return sums;
}

}  // namespace skein::view
