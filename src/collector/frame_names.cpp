#include "collector/frame_names.hpp"

namespace skein::collector {

bool FrameNames::advance(store::LiveDecoder& decoder, Nanos patience) {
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
  if (unnamed.empty()) return false;
  // Where no thread can be made, it is done on this one.
  job_ = std::async(std::launch::async | std::launch::deferred, [this, all = std::move(unnamed)] {
    Found found;
    for (const auto& [module, frames] : all) {
      std::ranges::move(namer_.name(module, frames, found.findings),
                        std::back_inserter(found.frames));
    }
    return found;
  });
  return true;
}

}  // namespace skein::collector
