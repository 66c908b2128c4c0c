#include "questions/gpu/outliers.hpp"

#include <bit>
#include <cmath>

#include "model/operator_work.hpp"
#include "model/values.hpp"

namespace skein::questions {
namespace {

// In no unit, since it is compared only among operations of one name.
double size_of_work(const GpuOp& op) {
  if (op.bytes > 0) return static_cast<double>(op.bytes);
  double size = 1;
  for (const Arg& arg : op.args) {
    if (arg.key == flops_argument) return as_double(arg.value);
    if (!arg.key.starts_with("grid") && !arg.key.starts_with("groups_") && arg.key != "width" &&
        arg.key != "height")
      continue;
    const auto* text = std::get_if<std::string_view>(&arg.value);
    size *= text != nullptr ? product_in(*text) : as_double(arg.value);
  }
  return size;
}

}  // namespace

void OutlierSearch::add(const GpuOp& op, uint32_t launcher) {
  const double size = size_of_work(op);
  const Bin bin = {static_cast<int>(std::bit_width(static_cast<uint64_t>(op.duration))),
                   size >= 1 ? std::ilogb(std::min(size, 1e19)) : 0};
  if (count_++ == 0) first_ = bin;
  Members& members = bins_[bin];
  if (op.duration > members.sum.longest) members.launcher = launcher;
  members.sum.add(op.start, op.duration);
}

OutlierRow OutlierSearch::row(std::string_view name, Nanos shortest,
                              std::map<uint32_t, Sum>& by_launcher) const {
  constexpr double factor = 16;
  constexpr uint64_t rarity = 8;  // at most one in so many
  if (count_ < rarity) return {};
  const auto mean = [](const Sum& sum) { return sum.time / static_cast<Nanos>(sum.count); };
  auto median = bins_.begin();
  for (uint64_t seen = 0; (seen += median->second.sum.count) <= count_ / 2;) ++median;

  OutlierRow row = {.among = count_, .usual = mean(median->second.sum)};
  std::vector<Members> found;
  for (const auto& [bin, members] : bins_) {
    const Sum& sum = members.sum;
    const double expected =
        std::ldexp(static_cast<double>(row.usual), std::max(bin.second - median->first.second, 0));
    if (mean(sum) < shortest || static_cast<double>(mean(sum)) < factor * expected) continue;
    const auto usual = static_cast<Nanos>(expected);
    found.push_back(
        {{sum.count, sum.time - usual * static_cast<Nanos>(sum.count), sum.longest, sum.longest_at},
         members.launcher});
    row.excess += found.back().sum;
    row.has_first |= bin == first_;
  }
  if (found.empty() || row.excess.count > count_ / rarity) return {};
  for (const Members& members : found) by_launcher[members.launcher] += members.sum;
  row.name = name;
  return row;
}

}  // namespace skein::questions
