#include "capture/markers/roctx.hpp"

#include <skein/skein.hpp>

#include "capture/markers/ranges.hpp"
#include "recorder/source.hpp"

namespace skein::markers {
namespace {

skein_site site = {"", "roctx"};

std::string_view delivered(const char* text) {
  skein_source_reached(live::SourceId::roctx, live::SourceStage::delivering);
  return text != nullptr ? text : "";
}

bool is_wanted() {
  return !skein_source_is_stopped();
}

}  // namespace

RoctxCalls roctx_calls() {
  return {
      .mark =
          [](const char* text) {
            const std::string_view name = delivered(text);
            if (is_wanted()) skein_mark(&site, skein_text_of(name), nullptr);
          },
      .push = [](const char* text) { return push(site, delivered(text), nullptr, is_wanted()); },
      .pop = [] { return pop(site); },
      .start = [](const char* text,
                  uint64_t id) { return start(site, delivered(text), nullptr, id, is_wanted()); },
      .stop = stop,
      .pause = skein_source_profiler_stop,
      .resume = skein_source_profiler_start,
      .name_thread = [](const char* text) { SKEIN_THREAD_NAME(text); },
  };
}

}  // namespace skein::markers
