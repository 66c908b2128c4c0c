#include "store/feed.hpp"

#include <fmt/core.h>

#include <deque>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/turns.hpp"
#include "base/worker.hpp"
#include "live/stacks.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "store/live_location.hpp"
#include "store/recovery.hpp"

namespace skein::store {
namespace {

using Found = BlockScanner::Found;

// A block of events, as the file has it.
struct Block {
  BlockScanner::Item item;  // its view of the payload does not last
  std::string payload;
  Feed::Detail detail;
  Parcel::Origin origin;
};

// What a thread does in one turn: a block, and perhaps a scrap after it. A busy collector writes a
// scrap after every few full blocks, and a thread with only that would idle while it waits.
struct Job {
  // Returns what is wrong with the block, if anything is.
  std::string decode(const Block& block, Parcel& into) {
    try {
      decoder.decode(block.payload, block.detail, into);
      into.origin = block.origin;
      return "";
    } catch (const Malformed& failure) {
      return failure.what();
    }
  }

  std::vector<Block> blocks;
  BlockDecoder decoder;
  Parcel parcel;
  Parcel scrap;  // apart, since the other would have to grow again
  Worker worker;
};

// Past this many, the receiver cannot keep up.
size_t decoders_for(uint64_t file_size) {
  constexpr uint64_t small_file = 1 << 20;
  return file_size < small_file ? 1 : std::clamp(std::thread::hardware_concurrency(), 1U, 6U);
}

// One reading of the blocks, which keeps track of what is amiss.
//
// The thread that decodes a block also gives it to the receiver, when its turn has come. A parcel
// is several megabytes, and moving it to another core's cache can cost more than decoding it.
class Pass {
 public:
  // Only the blocks that end after `zones_from` and by `zones_to` have their zones decoded.
  Pass(uint64_t zones_from, uint64_t zones_to, const Feed::Receiver& receive, uint64_t total_size)
      : zones_from_(zones_from),
        zones_to_(zones_to),
        receive_(receive),
        total_size_(total_size),
        jobs_(decoders_for(std::min(zones_to, total_size) - zones_from)) {}

  ~Pass() { turns_.abandon(); }

  void skip(const Skipped& skipped) {
    bytes_read_ = skipped.bytes;
    info_ = skipped.info;
    seen_ = {info_.start, info_.end};
  }

  void read(const File& file, uint64_t start, uint64_t end) {
    BlockScanner scanner(file, start, end);
    while (const auto item = scanner.next()) {
      bytes_read_ += scanner.offset() - item->offset;
      if (item->found == Found::damage) {
        finish_jobs();
        note_damage(*item, "fails its checksum");
      } else if (item->found == Found::cut_off) {
        cut_off_ = true;
      } else if (item->kind == BlockKind::events) {
        take_events(*item);
      } else if (item->kind == BlockKind::spans) {
        if (!receive_spans) continue;
        finish_jobs();
        receive_spans(item->payload);
      } else if (item->kind != BlockKind::live_buffers) {
        finish_jobs();
        findings.add("unknown_block", 1,
                     "The trace has kinds of blocks that a later release added, and they were "
                     "skipped; use a newer Skein.");
      }
    }
    finish_jobs();
  }

  [[nodiscard]] bool is_whole() const { return !cut_off_ && info_.state == TraceState::closed; }

  void finish(TraceState state) {
    Parcel parcel;
    info_.state = state;
    if (!seen_.empty()) {
      if (!info_.windowed) info_.start = seen_.start;
      info_.end = std::max(info_.start, seen_.end);
    }
    parcel.info = {info_};
    parcel.findings = findings.all();
    if (!missing_.empty()) add_missing_gap(parcel);
    receive_(parcel, 1);
  }

  Findings findings;
  StoredFeed::SpanReceiver receive_spans;  // may be empty

 private:
  // A block is held back until the next shows whether it is a scrap.
  void take_events(const BlockScanner::Item& item) {
    const bool is_scrap = held_.size() == 1 && item.payload.size() < held_[0].payload.size() / 8;
    if (!is_scrap) start_job();
    digest_ = live::stirred(digest_, item.checksum);
    const bool has_zones = bytes_read_ > zones_from_ && bytes_read_ <= zones_to_;
    held_.push_back({item,
                     std::string(item.payload),
                     has_zones ? Feed::Detail::all : Feed::Detail::outline,
                     {bytes_read_, digest_}});
  }

  void start_job() {
    if (held_.empty()) return;
    const size_t turn = started_++;
    Job& job = jobs_[turn % jobs_.size()];
    job.worker.wait();
    job.blocks = std::exchange(held_, {});
    const auto work = [this, &job, turn] { do_job(job, turn); };
    jobs_.size() == 1 ? work() : job.worker.start(work);
  }

  // The oldest first, since after its failure the others only give up.
  void finish_jobs() {
    start_job();
    for (size_t i = 0; i < jobs_.size(); ++i) jobs_[(started_ + i) % jobs_.size()].worker.wait();
  }

  void do_job(Job& job, size_t turn) {
    try {
      const std::string problem = job.decode(job.blocks[0], job.parcel);
      if (!turns_.await(turn)) return;
      deliver(job.blocks[0], job.parcel, problem);
      if (job.blocks.size() > 1)
        deliver(job.blocks[1], job.scrap, job.decode(job.blocks[1], job.scrap));
      turns_.pass_on();
    } catch (...) {
      turns_.abandon();
      throw;
    }
  }

  void deliver(const Block& block, Parcel& parcel, const std::string& problem) {
    if (!problem.empty()) return note_damage(block.item, fmt::format("is malformed ({})", problem));
    const TimeRange range = block.item.range;
    if (!parcel.info.empty()) {
      info_ = parcel.info.back();
      parcel.info.clear();
      seen_.include({info_.start, info_.end});
    }
    seen_.include(range);
    if (!range.empty()) {
      if (!missing_.empty()) {
        if (missing_end_unknown_) missing_.include(std::max(range.start, missing_.start));
        add_missing_gap(parcel);
      }
      last_time_ = range.end;
    }
    receive_(parcel, static_cast<double>(block.origin.end) / static_cast<double>(total_size_));
  }

  void note_damage(const BlockScanner::Item& item, std::string_view how) {
    findings.add("damaged_block", 1,
                 fmt::format("The block at byte {} {}, and its events are missing; copy the file "
                             "again if there is a better copy.",
                             item.offset, how));
    // Without its header, a block is taken to have filled the time between its neighbours.
    missing_end_unknown_ = item.range.empty();
    missing_.include(item.range);
    if (missing_end_unknown_ && last_time_) missing_.include(*last_time_);
  }

  void add_missing_gap(Parcel& parcel) {
    parcel.gaps.push_back({0, GapKind::missing, missing_.start, missing_.end - missing_.start});
    missing_ = {};
  }

  uint64_t zones_from_;
  uint64_t zones_to_;
  const Feed::Receiver& receive_;
  uint64_t total_size_;
  uint64_t bytes_read_ = 0;
  uint64_t digest_ = 1;
  size_t started_ = 0;
  std::vector<Block> held_;  // for the next job
  Turns turns_;              // at the receiver, the findings and the members below
  TraceInfo info_;
  TimeRange seen_;
  std::optional<Nanos> last_time_;
  TimeRange missing_;
  bool missing_end_unknown_ = false;
  bool cut_off_ = false;
  std::deque<Job> jobs_;
};

class StoreFeed final : public StoredFeed {
 public:
  StoreFeed(File file, Skipped skipped, CollectorState& state)
      : file_(std::move(file)),
        skipped_(std::move(skipped)),
        header_is_intact_(check_file_header(file_)),
        is_recording_(is_being_recorded(file_)),
        recovered_(recover(file_, state)),
        size_(recovered_ ? recovered_->trace_size : file_.size()) {}

  [[nodiscard]] bool is_live() const override { return is_recording_ || recovered_.has_value(); }
  [[nodiscard]] uint64_t stored_bytes() const override {
    return size_ - std::min<uint64_t>(size_, file_header_size);
  }

  void read(Detail detail, const Receiver& receive) override {
    read_zones_between(0, detail == Detail::all ? UINT64_MAX : 0, receive);
  }

  void read_zones_between(uint64_t from, uint64_t to, const Receiver& receive) override {
    read_with_spans(from, to, receive, {});
  }

  void read_with_spans(uint64_t from, uint64_t to, const Receiver& receive,
                       const SpanReceiver& receive_spans) override {
    const uint64_t recovered_size = recovered_ ? recovered_->blocks.size() : 0;
    Pass pass(from, to, receive, size_ + recovered_size);
    pass.receive_spans = receive_spans;
    if (!header_is_intact_ && size_ >= file_header_size) {
      pass.findings.add("damaged_block", 1, "The file's header is damaged; no event is in it.");
    }
    if (skipped_.bytes > 0) pass.skip(skipped_);
    pass.read(file_, file_header_size + skipped_.bytes, size_);
    if (pass.is_whole()) return pass.finish(TraceState::closed);
    if (recovered_) pass.read(recovered_->blocks, 0, recovered_size);
    if (is_recording_) return pass.finish(TraceState::recording);

    if (recovered_) {
      pass.findings.derive(
          "recovered", 1,
          "The collector did not finish, so the last events were read from the live buffers in " +
              in_quotes(recovered_->folder) +
              ". Join the two with `skein export -o whole.skein` before you move the trace.");
    } else {
      pass.findings.add("cut_short", 1,
                        "The file lacks its ending, so later events may be missing. If its "
                        "collector was killed, read it on the host that recorded it.");
    }
    pass.finish(TraceState::open);
  }

 private:
  File file_;
  Skipped skipped_;
  bool header_is_intact_;
  bool is_recording_;
  std::optional<Recovered> recovered_;
  uint64_t size_;
};

}  // namespace

std::unique_ptr<StoredFeed> open_feed(File file) {
  CollectorState blank;
  return open_rest(std::move(file), {}, blank);
}

std::unique_ptr<StoredFeed> open_rest(File file, Skipped skipped, CollectorState& state) {
  return std::make_unique<StoreFeed>(std::move(file), std::move(skipped), state);
}

}  // namespace skein::store
