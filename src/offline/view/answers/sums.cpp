#include "view/answers/sums.hpp"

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

Sums sums_of(const Chapters& chapters, const Lanes& lanes, TimeRange window) {
  const LaneFile& file = chapters.file();
  Sums sums;
  std::map<EventKind, ByLabel<NamedSum*>> by_label;
  chapters.each_tally(window, lanes, [&](const Tally& tally) {
    const EventKind kind = file.lane(tally.lane)->kind();
    const auto find = [&sums, kind](const Label& label) {
      return &sums[kind][name_in_sums(kind, label)];
    };
    NamedSum& sum = *by_label.try_emplace(kind, file, find).first->second(tally.label);
    sum.count += tally.count;
    add_to(sum.time, tally.time);
    add_to(sum.self, kind == EventKind::zones ? tally.self : tally.time);
    const Tally::Pick pick = tally.longest_until(window.end);
    if (pick.length <= sum.longest) return;
    sum.longest = pick.length;
    sum.longest_place = {tally.lane, pick.ordinal};
  });
  return sums;
}

}  // namespace skein::view
