#include "collector/source_watch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "capture/table/sources.hpp"
#include "collector/proc.hpp"

namespace skein::collector {
namespace {

using Stage = live::SourceStage;

constexpr Nanos longest_between_looks = 5'000'000'000;
constexpr int most_processes = 64;

struct OtherApi {
  std::string_view title;
  std::string_view telltales;
};
constexpr std::array<OtherApi, 1> other_apis{{
    {"Level Zero", "libze_intel"},
}};

bool is_among(std::string_view telltales, std::string_view file_name) {
  while (!telltales.empty()) {
    const std::string_view word = telltales.substr(0, telltales.find(' '));
    if (file_name.find(word) != std::string_view::npos) return true;
    telltales.remove_prefix(std::min(word.size() + 1, telltales.size()));
  }
  return false;
}

}  // namespace

bool calls_for_skein(const std::string& library) {
  return library.starts_with("libskein.so") ||
         std::ranges::any_of(sources::all_sources(), [&](const sources::SourceInfo& source) {
           return is_among(source.telltales, library);
         });
}

bool SourceWatch::has_reached(live::SourceId id, Stage stage) const {
  return (header_.source_stages & live::bit_of(id, stage)) != 0;
}

bool SourceWatch::is_all_well() const {
  const auto delivers = [&](live::SourceId id) { return has_reached(id, Stage::delivering); };
  return std::ranges::all_of(options_.required_sources, delivers) &&
         std::ranges::any_of(sources::all_sources(), [&](const sources::SourceInfo& source) {
           return source.is_gpu && delivers(source.id);
         });
}

void SourceWatch::look(Nanos now) {
  if (now < next_look_ || is_all_well()) return;
  next_look_ = now + interval_;
  interval_ = std::min(interval_ * 3 / 2, longest_between_looks);
  int allowance = most_processes;
  look_at(header_.root_pid, allowance);
}

void SourceWatch::look_at(int64_t pid, int& allowance) {
  if (allowance-- <= 0) return;
  for (const std::string& name : pid == getpid() ? std::set<std::string>() : libraries_of(pid)) {
    for (const sources::SourceInfo& source : sources::all_sources()) {
      if (is_among(source.telltales, name)) used_.insert(source.id);
    }
    for (const OtherApi& api : other_apis) {
      if (is_among(api.telltales, name)) unsupported_.insert(api.title);
    }
  }
  for (const int64_t child : children_of(pid)) look_at(child, allowance);
}

std::string SourceWatch::why_nothing_from(live::SourceId id) const {
  const sources::SourceInfo& source = sources::info_of(id);
  if (has_reached(id, Stage::failed)) {
    return fmt::format("{} could not be recorded; see source_not_started.", source.title);
  }
  if (has_reached(id, Stage::delivering)) {
    return fmt::format("{} work ran only while nothing was being stored.", source.title);
  }
  if (has_reached(id, Stage::loaded)) {
    return fmt::format("The program started {}, but no {}.", source.title,
                       source.is_gpu ? "work that could be timed had finished on it by the end"
                                     : "range, mark or request came");
  }
  if (!used_.contains(id)) return "";
  const std::string start = fmt::format("The program has {}'s libraries, but ", source.title);
  if (options_.disabled_sources.contains(id)) return start + "--without turned that source off.";
  if (!source.is_built()) {
    return start + fmt::format("this Skein was built without {}.", source.build_needs);
  }
  return start + fmt::format("did not load Skein's source: {}.", source.why_not_loaded);
}

bool SourceWatch::explain(bool has_gpu_work, Findings& findings) const {
  bool is_satisfied = true;
  for (const sources::SourceInfo& source : sources::all_sources()) {
    if (has_reached(source.id, Stage::delivering) && (has_gpu_work || !source.is_gpu)) continue;
    std::string why = why_nothing_from(source.id);
    if (options_.required_sources.contains(source.id)) {
      if (why.empty()) {
        why = fmt::format("No use of {} was seen; `skein doctor` tells whether it works here.",
                          source.title);
      }
      findings.add("required_source", 1, why);
      is_satisfied = false;
    } else if (source.is_gpu && !has_gpu_work && !why.empty()) {
      findings.add("no_gpu_work", 1, why);
    } else if (source.is_missed_if_not_loaded && used_.contains(source.id) &&
               !has_reached(source.id, Stage::loaded) && !has_reached(source.id, Stage::failed) &&
               !options_.disabled_sources.contains(source.id)) {
      findings.add("source_not_loaded", 1, why);
    }
  }
  for (const std::string_view api : unsupported_) {
    findings.add("no_gpu_work", has_gpu_work ? 0 : 1,
                 fmt::format("The program has a driver for {}, which Skein cannot record.", api));
  }
  return is_satisfied;
}

}  // namespace skein::collector
