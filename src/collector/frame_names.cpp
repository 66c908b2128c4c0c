#include "collector/frame_names.hpp"

#include "collector/symbols/generated/news.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

constexpr Nanos wait_for_downloads = 4'000'000'000;
constexpr Nanos wait_for_debug_information = 10'000'000'000;

void name_generated_code(store::LiveDecoder& decoder) {
  symbols::CodeNews news = symbols::take_code_news();
  for (const Finding& finding : news.findings) decoder.builder().findings.add(finding);
  store::StackTable& stacks = decoder.builder().stacks;
  for (auto& [number, place, is_python, first_line] : news.names) {
    Frame names = {
        .function = std::move(place.function), .file = std::move(place.file), .line = place.line};
    is_python ? stacks.name_python_line(number, std::move(names), first_line)
              : stacks.name_generated(number, std::move(names));
    decoder.flush_if_full();
  }
}

}  // namespace

bool FrameNames::advance(store::LiveDecoder& decoder, Nanos patience) {
  name_generated_code(decoder);
  const Nanos now = live::monotonic_ns();
  if (patience > 0 && ended_ == 0) ended_ = now;
  const Nanos since_end = ended_ != 0 ? now - ended_ : 0;
  if (since_end > wait_for_downloads) namer_.downloads().give_up();
  if (since_end > wait_for_debug_information) namer_.hurry();

  store::ParcelBuilder& builder = decoder.builder();
  if (job_.valid()) {
    if (job_.wait_for(std::chrono::nanoseconds(patience)) == std::future_status::timeout)
      return true;
    const Found found = job_.get();
    for (const Finding& finding : found.findings.all()) builder.findings.add(finding);
    for (const Frame& frame : found.frames) {
      builder.stacks.name(frame);
      decoder.flush_if_full();
    }
  }

  std::vector<store::StackTable::Unnamed> unnamed = builder.stacks.take_unnamed();
  if (unnamed.empty()) {
    if (!namer_.awaits_downloads()) return false;
    if (!namer_.downloads().has_answers(patience)) return true;
  }
  // Where no thread can be made, it is done on this one.
  job_ = std::async(std::launch::async | std::launch::deferred, [this, all = std::move(unnamed)] {
    Found found;
    for (const auto& [module, frames] : all) {
      std::ranges::move(namer_.name(module, frames, found.findings),
                        std::back_inserter(found.frames));
    }
    std::ranges::move(namer_.name_again(found.findings), std::back_inserter(found.frames));
    return found;
  });
  return true;
}

void FrameNames::catch_up(store::LiveDecoder& decoder, Nanos patience) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(patience);
  while (advance(decoder) && job_.valid() &&
         job_.wait_until(deadline) != std::future_status::timeout)
    continue;
}

}  // namespace skein::collector
