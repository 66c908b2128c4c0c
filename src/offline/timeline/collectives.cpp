#include "timeline/collectives.hpp"

#include "model/values.hpp"
#include "model/vocabulary.hpp"

namespace skein::timeline {
namespace {

std::string_view group_in(Args args) {
  const Value* const value = find_arg(args, "comm");
  const auto* const name = value != nullptr ? std::get_if<std::string_view>(value) : nullptr;
  return name == nullptr || *name == "world" ? "" : name->substr(0, name->find('#'));
}

}  // namespace

std::string CollectiveZone::series() const {
  return group.empty() ? std::string(name) : std::string(name).append(" of ").append(group);
}

std::string series_of(const GpuOp& op) {
  std::string name(collective_of_kernel(op.name));
  const std::string_view group = name.empty() ? "" : group_in(op.args);
  if (group.empty()) return name;
  // One kernel may serve all kinds of call, and a message between two ranks is no collective.
  const std::string call = text_of(op.args, "Collective name");
  if (call == "ncclSend" || call == "ncclRecv" || call == "ncclSendRecv") return "";
  return (call.empty() ? name : call) + " of " + std::string(group);
}

void for_each_collective(const Parcel& parcel,
                         const std::function<void(const CollectiveZone&)>& visit) {
  std::vector<std::string_view> names;
  names.reserve(parcel.sites.size());
  for (const Site& site : parcel.sites) names.push_back(collective_of_zone(site.name));
  if (std::ranges::all_of(names, &std::string_view::empty)) return;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (size_t i = 0; i < zones.size(); ++i) {
      const Zone& zone = zones[i];
      const std::string_view name = names[zone.site];
      if (name.empty() || zone.continues || zone.unfinished) continue;
      // A program may have a zone of its own around a call that the source for MPI records too.
      const bool wraps_a_call = i + 1 < zones.size() && zones[i + 1].depth > zone.depth &&
                                !names[zones[i + 1].site].empty();
      if (!wraps_a_call) visit({thread, zone, name, group_in(parcel.args_of(zone))});
    }
  });
}

}  // namespace skein::timeline
