#include "questions/failures/figures.hpp"

#include "model/values.hpp"
#include "questions/shared/by_name.hpp"

namespace skein::questions {

void Failures::add(const Parcel& parcel, std::span<const History::SiteInfo> sites) {
  constexpr size_t most_rows = 1000;
  std::vector<bool> are_calls(sites.size());
  for (size_t i = 0; i < sites.size(); ++i)
    are_calls[i] = is_api_call(sites[i].role) || parcel.sites[i].category == "mpi" ||
                   parcel.sites[i].name.starts_with("nccl");
  if (std::find(are_calls.begin(), are_calls.end(), true) == are_calls.end()) return;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      if (zone.args == 0 || zone.continues || !are_calls[zone.site]) continue;
      const Value* const error = find_arg(parcel.args_of(zone), error_argument);
      if (error == nullptr) continue;
      std::pair key(std::string(parcel.sites[zone.site].name), as_text(*error));
      if (rows_.size() >= most_rows && !rows_.contains(key)) key = {std::string(other_names), ""};
      FailureRow& row = rows_.try_emplace(key, FailureRow{key.first, key.second}).first->second;
      if (row.count++ == 0 || zone.start < row.first_at)
        std::tie(row.first_at, row.first_length, row.first_thread) =
            std::tie(zone.start, zone.duration, thread);
    }
  });
}

std::vector<FailureRow> Failures::rows(History& history) const {
  std::vector<FailureRow> all;
  for (const auto& [key, known] : rows_) {
    FailureRow& row = all.emplace_back(known);
    const Places& places = history.places;
    const Place& place = places[history.at(row.first_thread, row.first_at).place];
    for (const uint32_t name : {place.zone, place.operation}) {
      if (name != 0 && places.names[name] != row.call)
        row.first_in += (row.first_in.empty() ? "" : " > ") + places.names[name];
    }
  }
  std::ranges::stable_sort(all, {}, &FailureRow::first_at);
  return all;
}

}  // namespace skein::questions
