#include "formats/otlp/received.hpp"

#include <map>
#include <mutex>

#include "formats/otlp/sorter.hpp"
#include "model/tokens.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"

namespace skein::otlp {
namespace {

// Follows one reading of a recording, and then turns its spans into events.
class Conversion {
 public:
  void note(const Parcel& parcel) {
    if (!parcel.info.empty()) info_ = parcel.info.back();
    for (const Process& process : parcel.processes)
      recorded_[process.key] = {process.pid, process.start};
    for (const Thread& thread : parcel.threads) {
      const auto process = recorded_.find(thread.process);
      if (process != recorded_.end() && process->second.first == thread.tid)
        main_threads_[thread.process] = thread.key;
    }
    for (const Request& request : parcel.requests)
      setting_.last_number = std::max(setting_.last_number, request.number);
    setting_.has_generations =
        setting_.has_generations ||
        std::ranges::count(parcel.request_activities, prompt_activity, &RequestActivity::name) > 0;
  }

  void add(std::string_view payload) {
    if (!import_) sorter_.emplace(import_.emplace().findings);
    int64_t pid = 0;
    std::string service;
    const auto on_resource = [&](Args attributes) {
      pid = pid_of(attributes);
      service = text_of(attributes, key::service);
    };
    try {
      store::Decompressor().decompress(payload, largest_span_block, message_);
      decode_message(message_, {on_resource, [&](const Span& span) {
                                  sorter_->add(span, pid, service, /*may_start_at_zero=*/false);
                                }});
    } catch (const Malformed&) {
      import_->findings.add("damaged_block", 1, "A block of spans is malformed.");
    }
  }

  // Null if there were no spans. The events wait in a temporary trace, which any thread can read.
  std::shared_ptr<Feed> finish() {
    if (!import_ || !sorter_) return nullptr;
    for (const auto& [key, pid_and_start] : recorded_) by_pid_[pid_and_start] = key;
    import_->catalog.info = info_;
    import_->reserve_ids(info_.id_limit);
    sorter_->finish(ToModel(*import_, setting_), [&](uint64_t pid, const PlacedSpan& placed) {
      return thread_for(import_->catalog, static_cast<int64_t>(pid), placed);
    });
    File events = File::temporary();
    events.write(store::file_header());
    store::BlockEncoder encoder;
    import_->read(Feed::Detail::all, [&](Parcel& parcel, double /*done*/) {
      leave_out_recorded(parcel);
      events.write(encoder.encode(parcel));
    });
    return store::open_feed(std::move(events));
  }

 private:
  // A pid may be reused, and exec begins a new process under the same one. 0 if there is none.
  [[nodiscard]] Key process_at(int64_t pid, Nanos time) const {
    const auto later = by_pid_.upper_bound({pid, time});
    if (later != by_pid_.begin() && std::prev(later)->first.first == pid)
      return std::prev(later)->second;
    return later != by_pid_.end() && later->first.first == pid ? later->second : 0;
  }

  Key thread_for(Catalog& catalog, int64_t pid, const PlacedSpan& placed) const {
    const Nanos offset = std::clamp<Nanos>(info_.unix_offset, 0, time_limit);
    Key process = process_at(pid, static_cast<Nanos>(placed.span.end) - offset);
    if (process == 0) {
      process = mix(pid, placed.service);
      catalog.processes[process].pid = pid;
      catalog.processes[process].name = placed.service;
    }
    const auto main_thread = main_threads_.find(process);
    Thread& thread = catalog.threads[main_thread != main_threads_.end() ? main_thread->second
                                                                        : mix(process, "spans")];
    thread.process = process;
    thread.tid = pid;
    thread.name = placed.service;
    return thread.key;
  }

  // The recording knows more of them.
  void leave_out_recorded(Parcel& parcel) const {
    std::erase_if(parcel.processes,
                  [&](const Process& one) { return recorded_.contains(one.key); });
    std::erase_if(parcel.threads, [&](const Thread& thread) {
      const auto main_thread = main_threads_.find(thread.process);
      return main_thread != main_threads_.end() && main_thread->second == thread.key;
    });
  }

  TraceInfo info_;
  Setting setting_ = {.expects_repeats = true};
  std::map<Key, std::pair<int64_t, Nanos>> recorded_;  // the pid and start of each process
  std::map<std::pair<int64_t, Nanos>, Key> by_pid_;
  std::map<Key, Key> main_threads_;  // by process
  std::optional<Import> import_;
  std::optional<TraceSorter> sorter_;
  std::string message_;
};

class WithSpans final : public Feed {
 public:
  explicit WithSpans(std::unique_ptr<store::StoredFeed> recording)
      : recording_(std::move(recording)) {}

  [[nodiscard]] bool is_live() const override { return recording_->is_live(); }

  void read(Detail detail, const Receiver& receive) override {
    read_zones_between(0, detail == Detail::all ? UINT64_MAX : 0, receive);
  }

  void read_zones_between(uint64_t from, uint64_t to, const Receiver& receive) override {
    TraceInfo info;
    const std::shared_ptr<Feed> spans = read_recording(from, to, [&](Parcel& parcel, double done) {
      if (!parcel.info.empty()) info = parcel.info.back();
      receive(parcel, done);
    });
    if (!spans) return;
    spans->read(Detail::all, [&](Parcel& parcel, double /*done*/) {
      parcel.origin = {};
      for (TraceInfo& wider : parcel.info) {
        if (!info.windowed) info.start = std::min(info.start, wider.start);
        info.end = std::max(info.end, wider.end);
        info.id_limit = wider.id_limit;
        wider = info;
      }
      receive(parcel, 1);
    });
  }

 private:
  // The first reading gathers the spans on its way, so a trace without any costs no more.
  std::shared_ptr<Feed> read_recording(uint64_t from, uint64_t to, const Receiver& receive) {
    std::unique_lock lock(mutex_);
    const std::optional<std::shared_ptr<Feed>> known = spans_;
    lock.unlock();
    if (known) {
      recording_->read_zones_between(from, to, receive);
      return *known;
    }
    Conversion conversion;
    recording_->read_with_spans(
        from, to,
        [&](Parcel& parcel, double done) {
          conversion.note(parcel);
          receive(parcel, done);
        },
        [&](std::string_view payload) { conversion.add(payload); });
    std::shared_ptr<Feed> spans = conversion.finish();
    lock.lock();
    spans_ = spans;
    return spans;
  }

  std::unique_ptr<store::StoredFeed> recording_;
  std::mutex mutex_;
  std::optional<std::shared_ptr<Feed>> spans_;
};

}  // namespace

std::string span_block(std::string_view message, Nanos received, store::Compressor& compressor) {
  return store::frame_block(store::BlockKind::spans, {received, received},
                            compressor.compress(message, store::Effort::repeats));
}

std::unique_ptr<Feed> with_received_spans(std::unique_ptr<store::StoredFeed> recording) {
  return std::make_unique<WithSpans>(std::move(recording));
}

}  // namespace skein::otlp
