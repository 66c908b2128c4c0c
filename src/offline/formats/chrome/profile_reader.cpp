#include "formats/chrome/profile_reader.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "formats/chrome/profile_writer.hpp"

namespace skein::chrome {
namespace {

// Removes the next number from the text of an array. Anything else reads as -1.
int64_t take_element(std::string_view& rest) {
  constexpr std::string_view between = "[], \t\r\n";
  rest.remove_prefix(std::min(rest.find_first_not_of(between), rest.size()));
  const std::string_view digits = rest.substr(0, rest.find_first_of(between));
  rest.remove_prefix(std::min(rest.find_first_not_of(between, digits.size()), rest.size()));
  return parse_number<int64_t>(digits).value_or(-1);
}

}  // namespace

void ProfileReader::add_samples(const Entry& entry, Nanos origin) {
  const Tracks::Row& row = context_.events.tracks.row(entry.event.row);
  for (std::string_view rest = (*entry.args)[exact_samples_argument].text; !rest.empty();) {
    std::array<int64_t, 7> numbers{};
    for (int64_t& number : numbers) number = take_element(rest);
    const auto [time, period, count, stack, cycles, instructions, cache_misses] = numbers;
    if (std::ranges::min(numbers) < 0 || time >= time_limit || period >= time_limit ||
        count > UINT32_MAX) {
      context_.events.skip("are samples with a wrong time, period, count or stack");
      continue;
    }
    context_.events.samples.add(
        CpuSample{row.group, row.tid, "", origin + time, period, static_cast<StackId>(stack),
                  static_cast<uint32_t>(count), static_cast<uint64_t>(cycles),
                  static_cast<uint64_t>(instructions), static_cast<uint64_t>(cache_misses)});
  }
}

void ProfileReader::read_stack_frames(json::Reader& json) {
  json.each_member([&](const std::string& key) {
    const json::Node& node = json.small_value(1);
    const std::optional<uint64_t> number = parse_number<uint64_t>(key);
    if (!number) return;
    const std::optional<int64_t> parent = node["parent"].integer();
    const StackId caller = parent ? find_stack(*parent) : StackId{};
    stacks_[*number] = context_.import.add_frame(
        caller,
        {.function = std::string(node["name"].text),
         .file = std::string(node["file"].text),
         .line = static_cast<uint32_t>(node["line"].integer().value_or(0))},
        node["category"].text);
  });
}

StackId ProfileReader::find_stack(uint64_t number) const {
  const auto known = stacks_.find(number);
  return known != stacks_.end() ? known->second : Import::lost_stack;
}

}  // namespace skein::chrome
