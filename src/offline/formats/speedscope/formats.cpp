// Reads speedscope's own format, which py-spy, rbspy and dotnet-trace write too.
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/records.hpp"
#include "base/units.hpp"
#include "formats/format.hpp"
#include "formats/import/sums.hpp"
#include "formats/json/reader.hpp"
#include "formats/limits.hpp"
#include "model/memory.hpp"
#include "model/words.hpp"

namespace skein::speedscope {
namespace {

using json::Node;

// One thread's. Its members come in any order, so its lists are read once the rest is known.
struct Profile {
  std::string name;
  std::string unit;
  std::string end;
  std::optional<uint64_t> events_at;  // in the file
  std::optional<uint64_t> samples_at;
  std::optional<uint64_t> weights_at;

  // Those that a value in this unit has as nanoseconds. None if the unit is no time.
  [[nodiscard]] std::optional<int> decimals() const {
    constexpr std::array units = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    const auto* const found = std::ranges::find(units, unit);
    if (found == units.end()) return std::nullopt;
    return 3 * static_cast<int>(found - units.begin());
  }
};

class Reader {
 public:
  Reader(const Input& input, Import& import) : input_(input), json_(input), import_(import) {}

  void read() {
    json_.next_document();
    json_.each_member([&](const std::string& key) {
      if (key == "shared") return read_frames();
      if (key == "profiles") return json_.each_large_element([&] { note_profile(); });
      json_.skip_value();
    });
    json_.add_findings_to(import_.findings);
    if (json_.is_cut() && frames_.empty()) {
      throw Error(
          in_quotes(input_.path) + " is a speedscope profile that breaks off before its names",
          "copy or record it again");
    }
    const bool has_events = std::ranges::any_of(
        profiles_, [](const Profile& each) { return each.events_at && each.decimals(); });
    for (const Profile& profile : profiles_) {
      if (profile.events_at && profile.decimals()) {
        read_events(profile);
      } else if (profile.samples_at && !has_events) {
        read_samples(profile);
      } else {
        import_.findings.add("not_read", 1,
                             "Profiles were left out that have events without times, or samples "
                             "beside another profile's events.");
      }
    }
  }

 private:
  void read_frames() {
    json_.each_member([&](const std::string& key) {
      if (key != "frames") return json_.skip_value();
      json_.each_element(1, [&](const Node& frame) {
        const std::string_view file = frame["file"].is_set() ? frame["file"].text : "";
        frames_.push_back(
            {.function = std::string(frame["name"].text),
             .file = std::string(file),
             .line = static_cast<uint32_t>(frame["line"].integer().value_or(0)),
             .language = file.ends_with(".py") ? Language::python : Language::native});
      });
    });
  }

  void note_profile() {
    Profile& profile = profiles_.emplace_back();
    json_.each_member([&](const std::string& key) {
      if (key == "name") return void(profile.name = json_.small_value(0).text);
      if (key == "unit") return void(profile.unit = json_.small_value(0).text);
      if (key == "endValue") return void(profile.end = json_.small_value(0).text);
      if (key == "events") profile.events_at = json_.offset();
      if (key == "samples") profile.samples_at = json_.offset();
      if (key == "weights") profile.weights_at = json_.offset();
      json_.skip_value();
    });
  }

  // Null, and counted, if there is none.
  const Frame* frame_at(const Node& index) {
    const auto place = static_cast<uint64_t>(index.integer().value_or(-1));
    if (place < frames_.size()) return &frames_[place];
    skip("name a frame that the file lacks");
    return nullptr;
  }

  void skip(std::string_view why) {
    import_.findings.add("skipped_events", 1,
                         fmt::format("Events or samples {}, and were left out.", why));
  }

  void read_samples(const Profile& profile) {
    const bool is_memory = profile.unit == "bytes";
    // A plain weight is a number of samples, which may have a fraction.
    const bool is_count = !is_memory && !profile.decimals();
    import_.findings.add(
        "cpu_time_estimated", is_count ? 1 : 0,
        "The weights of samples have no unit. A weight of 1 shows as one microsecond.");
    Records<int64_t> weights;
    if (profile.weights_at) {
      json_.seek(*profile.weights_at);
      json_.each_element(0, [&](const Node& weight) {
        weights.add(
            parse_decimal(weight.text, profile.decimals().value_or(is_count ? 3 : 0)).value_or(-1));
      });
    }
    if (!sums_) sums_.emplace(import_, "");
    Sums& sums = *sums_;
    sums.choose_thread(profile.name);
    size_t count = 0;
    json_.seek(profile.samples_at.value_or(0));
    json_.each_element(1, [&](const Node& sample) {
      if (count >= weights.size()) return skip("have no weight");
      const int64_t weight = weights[count++];
      const std::optional<StackId> stack = stack_of(sample);
      if (!stack) return;
      is_memory ? sums.add_memory(*stack, heap_pool, {0, weight}, {})
                : sums.add_cpu(*stack, is_count && weight >= 1000 ? weight / 1000 : 1, weight);
    });
  }

  std::optional<StackId> stack_of(const Node& sample) {
    if (sample.descendants > limits::stack_depth) {
      throw Error(fmt::format("a sample of {} has more than {} frames", in_quotes(input_.path),
                              format_count(limits::stack_depth)),
                  "check that it is a profile in speedscope's format");
    }
    StackId stack{};
    for (const Node& index : sample) {
      const Frame* const frame = frame_at(index);
      if (frame == nullptr) return std::nullopt;
      const auto [known, is_new] = stacks_.try_emplace(
          mix(static_cast<Key>(stack), static_cast<uint64_t>(frame - frames_.data())));
      if (is_new) known->second = import_.add_frame(stack, *frame);
      stack = known->second;
    }
    return stack;
  }

  void read_events(const Profile& profile) {
    const int decimals = profile.decimals().value_or(0);
    const Key thread = &profile - profiles_.data() + 1;
    import_.catalog.processes.state({.key = 1});
    import_.catalog.threads.state({thread, 1, static_cast<int64_t>(thread), profile.name});
    std::vector<std::pair<const Frame*, Slice>> open;
    const auto close = [&](Nanos time, bool is_unfinished) {
      Slice& zone = open.back().second;
      zone.duration = time - zone.start;
      zone.unfinished = is_unfinished;
      import_.add_zone_at_depth(zone, static_cast<uint32_t>(open.size() - 1), zone.id, 0);
      open.pop_back();
    };
    Nanos reached = -time_limit;
    json_.seek(profile.events_at.value_or(0));
    json_.each_element(1, [&](const Node& event) {
      const Frame* const frame = frame_at(event["frame"]);
      const std::optional<Nanos> time = parse_decimal(event["at"].text, decimals);
      if (frame == nullptr) return;
      if (!time || !is_valid_span(*time, 0)) return skip("have no time that can be used");
      // Times that were added up as doubles may step back by a rounding.
      reached = std::max(reached, *time);
      if (event["type"].text == "O" && std::ssize(open) < limits::stack_depth) {
        const Site site = {frame->function, "", "", frame->file, frame->line};
        open.emplace_back(frame, Slice{import_.new_id(), thread, site, reached});
      } else if (event["type"].text == "C" && !open.empty() && open.back().first == frame) {
        close(reached, false);
      } else {
        skip("close a frame that is not the innermost, or lie too deep");
      }
    });
    const Nanos end =
        std::clamp(parse_decimal(profile.end, decimals).value_or(0), reached, time_limit - 1);
    while (!open.empty()) close(end, true);
  }

  const Input& input_;
  json::Reader json_;
  Import& import_;
  std::vector<Frame> frames_;
  std::vector<Profile> profiles_;
  std::optional<Sums> sums_;
  std::unordered_map<Key, StackId> stacks_;  // by caller and frame
};

bool recognises(const Input& input) {
  const json::Keys keys = json::first_keys(input.head);
  if (keys.contains("traceEvents")) return false;
  return (keys.contains("$schema") && has_any(input.head, {"speedscope"})) ||
         (keys.contains("shared") && has_any(input.head, {"\"frames\""})) ||
         (keys.contains("profiles") &&
          has_any(input.head, {"\"sampled\"", "\"evented\"", "\"startValue\"", "\"endValue\""}));
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  Reader(input, *import).read();
  return import;
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = "speedscope",
           .read_as = "speedscope's JSON",
           .recognises = recognises,
           .open = open_feed}};
}

}  // namespace skein::speedscope
