#include "capture/rocprofiler_v2/plugin.hpp"

namespace skein::plugin {

using namespace std::chrono_literals;

Plugin::Plugin(const std::string& ctf_folder) : tracer_(ctf_folder, {}, 0, host_.unix_offset()) {
  also_feed(tracer_);
}

void Plugin::add(const TracerRecord& record) {
  for (Translator& translator : translators_) translator.add(record);
  flush_if_due(250ms);
}

bool Plugin::add(const Header* first, const Header* end, uint64_t session, uint64_t buffer) {
  const Header* record = first;
  for (; record != nullptr && record < end; record = host_.next(record, session, buffer)) {
    if (record->kind != RecordKind::tracer && record->kind != RecordKind::profiler) {
      count("skipped_events", "Thread traces and samples of the GPU have no place in this format.");
      continue;
    }
    for (Translator& translator : translators_) {
      if (record->kind == RecordKind::tracer) {
        translator.add(*reinterpret_cast<const TracerRecord*>(record));
      } else {
        translator.add(*reinterpret_cast<const ProfilerRecord*>(record), session);
      }
    }
  }
  const bool is_whole = record != nullptr || first == end;
  if (!is_whole) count("gpu_records_unread", "rocprofiler could not step through all of a buffer.");
  flush_if_due(0ms);
  return is_whole;
}

void Plugin::finish() {
  for (Translator& translator : translators_) {
    translator.finish();
    translator.intake().catalog.info.state = TraceState::closed;
  }
  tracer_.flush();
}

void Plugin::count(const char* kind, const char* detail) {
  for (const Translator& translator : translators_)
    translator.intake().findings.add(kind, 1, detail);
}

// A flush rewrites the records that came very late. When those are many, it is held to a tenth of
// the time.
void Plugin::flush_if_due(Clock::duration least_rest) {
  const Clock::time_point start = Clock::now();
  const Clock::duration rest = flush_cost_ > 100ms ? 9 * flush_cost_ : least_rest;
  if (start - last_flush_ < rest) return;
  tracer_.flush();
  last_flush_ = Clock::now();
  flush_cost_ = last_flush_ - start;
}

}  // namespace skein::plugin
