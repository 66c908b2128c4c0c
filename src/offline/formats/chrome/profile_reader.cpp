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

// The keys of frames are texts, and mostly numbers.
uint64_t number_of_frame(std::string_view key) {
  const std::optional<uint64_t> number = parse_number<uint64_t>(key);
  return number && *number != 0 ? *number : mix(0, key);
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

PacedSamples ProfileReader::samples_on(Key row) {
  const Tracks::Row& thread = context_.events.tracks.row(row);
  return {{thread.group, thread.tid},
          [this](const CpuSample& sample) { context_.events.samples.add(sample); }};
}

const json::Node& ProfileReader::expanded(std::string_view text, int depth) {
  piece_.clear();
  // The parser keeps an element only if another follows.
  const std::string list = "[" + std::string(text) + ",0]";
  const std::string_view padded = piece_.arena.copy(list + std::string(json::Parser::padding, ' '));
  parser_.add_elements(padded.substr(0, list.size()), depth, piece_);
  return piece_.nodes.size() > 1 ? piece_.nodes[1] : piece_.nodes[0];
}

// The pieces come from the sampler's own thread, and belong to the one on which the profile began.
// Older releases put it all in one event.
bool ProfileReader::take_of_v8(const Entry& entry, std::string_view id) {
  const std::string_view name = entry.event.site.name;
  const bool is_whole = name == "CpuProfile" && entry.event.phase == 'I';
  if (!is_whole && (entry.event.phase != 'P' || (name != "Profile" && name != "ProfileChunk")))
    return false;
  const Key key = mix(mix(is_whole ? entry.event.row : 0, entry.pid), id);
  const json::Node& data = expanded((*entry.args)["data"].text, V8Profile::node_depth + 3);
  const json::Node& content = data["cpuProfile"];
  if (name != "ProfileChunk") {
    if (auto earlier = v8_profiles_.extract(key)) earlier.mapped().finish();
    v8_profiles_.try_emplace(key, context_.import, samples_on(entry.event.row))
        .first->second.start_at((is_whole ? content : data)["startTime"].text);
  }
  const auto profile = v8_profiles_.find(key);
  if (profile == v8_profiles_.end()) {
    context_.events.skip("are pieces of a CPU profile whose start is missing");
    return true;
  }
  for (const json::Node& node : content["nodes"]) profile->second.add_node(node);
  const json::Node& distances = (is_whole ? content : data)["timeDeltas"];
  auto distance = distances.begin();
  for (const json::Node& sample : content["samples"]) {
    const bool has_time = distance != distances.end();
    profile->second.add_sample(sample.integer().value_or(-1),
                               has_time ? parse_decimal((*distance).text, 3) : std::nullopt);
    if (has_time) ++distance;
  }
  // The whole one is also a mark, as any event of its phase is.
  return !is_whole;
}

void ProfileReader::add_listed(const json::Node& sample) {
  const std::optional<Nanos> time = parse_decimal(sample["ts"].text, 3);
  if (!time || !is_valid_span(*time, 0))
    return context_.events.skip("have no time that can be used");
  const Key row = context_.row_of(id_in(sample["pid"]), id_in(sample["tid"]));
  if (!listed_.contains(row)) listed_.emplace(row, samples_on(row));
  listed_.at(row).add(
      *time, sample["sf"].is_set() ? StackId{number_of_frame(sample["sf"].text)} : StackId{});
}

void ProfileReader::read_stack_frames(json::Reader& json) {
  json.each_member([&](const std::string& key) {
    const json::Node& node = json.small_value(1);
    const uint64_t number = number_of_frame(key);
    tree_.add(number,
              Frame{.function = std::string(node["name"].text),
                    .file = std::string(node["file"].text),
                    .line = static_cast<uint32_t>(node["line"].integer().value_or(0))},
              node["category"].text);
    if (node["parent"].is_set()) tree_.set_caller(number, number_of_frame(node["parent"].text));
  });
}

void ProfileReader::finish() {
  for (auto& [key, profile] : v8_profiles_) profile.finish();
  for (auto& [row, samples] : listed_) samples.finish();
}

// Those of V8 have been made already, and their keys are hashes.
StackId ProfileReader::find_stack(uint64_t number) {
  return context_.import.catalog.code.stacks.contains(number) ? StackId{number}
                                                              : tree_.stack_of(number);
}

}  // namespace skein::chrome
