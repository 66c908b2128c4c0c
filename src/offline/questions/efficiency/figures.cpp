#include "questions/efficiency/figures.hpp"

#include <fmt/core.h>

#include "model/operator_work.hpp"
#include "model/values.hpp"
#include "questions/shared/by_name.hpp"

namespace skein::questions {

std::string RateRow::rate_text() const {
  constexpr std::array prefixes = {"", "k", "M", "G", "T", "P"};
  double rate = per_second();
  size_t prefix = 0;
  for (; rate >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) rate /= 1000;
  return fmt::format("{:.3g} {}{}/s", rate, prefixes.at(prefix), is_transfer() ? "B" : "FLOP");
}

void EfficiencyBuilder::add_rate(Family family, std::string_view name, Nanos start, Nanos duration,
                                 double amount) {
  constexpr size_t max_rows = 10'000;
  // A small message is bound by latency and a large one by bandwidth, so each size has its row.
  const bool has_room = rates_.size() < max_rows;
  uint64_t size = family == Family::collective ? static_cast<uint64_t>(amount) : 0;
  auto found = rates_.find(std::tuple(family, name, size));
  if (found == rates_.end()) {
    if (!has_room) std::tie(name, size) = std::pair(other_names, 0);
    const RateRow row = {name_of(family), std::string(name), size, catalog_.devices.size() == 0};
    found = rates_.try_emplace({family, row.name, size}, row).first;
  }
  found->second.sum.add(start, duration);
  found->second.amount += amount;
}

void EfficiencyBuilder::add(const Parcel& parcel) {
  if (catalog_.devices.size() > 0) return;
  std::vector<Family> of_sites;
  of_sites.reserve(parcel.sites.size());
  for (const Site& site : parcel.sites) of_sites.push_back(family_of_operator(site));
  if (std::ranges::count(of_sites, Family::other) == std::ssize(of_sites)) return;
  for (const Zone& zone : parcel.zones) {
    if (of_sites[zone.site] == Family::other || zone.continues || zone.unfinished) continue;
    const std::string_view name = parcel.sites[zone.site].name;
    if (const int64_t flops = flops_of_operator(name, parcel.args_of(zone)); flops > 0)
      add_rate(of_sites[zone.site], name, zone.start, zone.duration, static_cast<double>(flops));
  }
}

void EfficiencyBuilder::add(const GpuOp& op, Family family, uint32_t launcher) {
  const Place& place = places_[launcher];
  if (place.operation != 0 || !sequences_.empty()) follow_attention(op, family, launcher);
  const auto add_as = [&](Family row, std::string_view name, auto amount) {
    add_rate(row, name, op.start, op.duration, static_cast<double>(amount));
  };
  if (op.bytes > 0 && op.kind == GpuOpKind::copy) {
    add_as(Family::copy, op.name, op.bytes);
  } else if (op.bytes > 0 && family == Family::collective) {
    // One kernel of NCCL serves all kinds of collective.
    std::string name = text_of(op.args, "Collective name");
    if (name.empty() && places_.names[place.zone].starts_with("nccl:"))
      name = places_.names[place.zone];
    add_as(family, name.empty() ? collective_of_kernel(op.name) : name,
           std::min<uint64_t>(op.bytes, INT64_MAX));
  } else if (const int64_t flops = integer_of(op.args, flops_argument).value_or(0); flops > 0) {
    add_as(family == Family::collective || family == Family::copy ? Family::other : family,
           place.operation != 0 ? places_.names[place.operation] : op.name, flops);
  }
}

// A softmax also follows the plain product of a classifier or a router, so both products must be
// batched ones.
void EfficiencyBuilder::follow_attention(const GpuOp& op, Family family, uint32_t launcher) {
  constexpr int max_kernels = 16;  // scales, masks, casts and dropout
  const std::string& operation = places_.names[places_[launcher].operation];
  Sequence& sequence = sequences_[op.queue];
  if (operation.ends_with("bmm")) {
    if (sequence.follows_product && sequence.softmax != 0) {
      unfused_[sequence.softmax].add(sequence.start, sequence.time);
      add_to(elementwise_, sequence.elementwise);
    }
    sequence = {.follows_product = true, .start = op.end()};
    return;
  }
  if (!sequence.follows_product) return;
  if (family == Family::gemm || family == Family::attention || family == Family::convolution ||
      family == Family::collective || ++sequence.kernels > max_kernels) {
    sequence = {};
    return;
  }
  add_to(sequence.time, op.duration);
  if (family == Family::elementwise) add_to(sequence.elementwise, op.duration);
  if (operation.find("softmax") != std::string::npos) sequence.softmax = launcher;
}

EfficiencyFigures EfficiencyBuilder::finish() {
  EfficiencyFigures figures = {.elementwise_in_attention = elementwise_};
  for (const auto& [key, row] : rates_) figures.rates.push_back(row);
  std::ranges::stable_sort(figures.rates, std::greater(),
                           [](const RateRow& row) { return row.sum.time; });
  Nanos longest = 0;
  for (const auto& [number, sum] : unfused_) {
    const Place& place = places_[number];
    figures.unfused_attention.push_back(
        {"attention", places_.names[place.module != 0 ? place.module : place.zone], sum});
    if (sum.time <= longest) continue;
    longest = sum.time;
    figures.attention_line = places_.code_of(number);
  }
  merge_and_sort(figures.unfused_attention);
  return figures;
}

}  // namespace skein::questions
