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

}  // namespace

RoctxCalls roctx_calls() {
  return {
      .mark = [](const char* text) { skein_mark(&site, skein_text_of(delivered(text)), nullptr); },
      .push = [](const char* text) { return push(site, delivered(text), nullptr); },
      .pop = [] { return pop(site); },
      .start = [](const char* text,
                  uint64_t id) { return start(site, delivered(text), nullptr, id); },
      .stop = stop,
      .pause = skein_pause,
      .resume = skein_resume,
      .name_thread = [](const char* text) { SKEIN_THREAD_NAME(text); },
  };
}

}  // namespace skein::markers
