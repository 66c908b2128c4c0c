#include "store/source.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "store/live_location.hpp"
#include "store/recovery.hpp"

namespace skein::store {
namespace {

using Found = BlockScanner::Found;

// One reading of the blocks, which keeps track of what is amiss.
class Pass {
 public:
  Pass(Source::Detail detail, const Source::Receiver& receive, uint64_t total_size)
      : detail_(detail), receive_(receive), total_size_(total_size) {}

  void read(const File& file, uint64_t start, uint64_t end) {
    BlockScanner scanner(file, start, end);
    while (const auto item = scanner.next()) {
      bytes_read_ += scanner.offset() - item->offset;
      if (item->found == Found::damage) {
        note_damage(*item, "fails its checksum");
      } else if (item->found == Found::cut_off) {
        cut_off_ = true;
      } else if (item->kind == BlockKind::events) {
        read_events(*item);
      } else if (item->kind != BlockKind::live_buffers) {
        findings.add("unknown_block", 1,
                     "The trace has kinds of blocks that a later release added, and they were "
                     "skipped; use a newer Skein.");
      }
    }
  }

  [[nodiscard]] bool is_whole() const { return !cut_off_ && info_.state == TraceState::closed; }

  void finish(TraceState state) {
    batch_.clear();
    info_.state = state;
    if (!seen_.empty()) {
      if (!info_.windowed) info_.start = seen_.start;
      info_.end = std::max(info_.start, seen_.end);
    }
    batch_.info = {info_};
    batch_.findings = findings.all();
    if (!missing_.empty()) add_missing_gap();
    receive_(batch_, 1);
  }

  Findings findings;

 private:
  void read_events(const BlockScanner::Item& item) {
    try {
      decoder_.decode(item.payload, detail_, batch_);
    } catch (const Malformed& problem) {
      return note_damage(item, fmt::format("is malformed ({})", problem.what()));
    }
    if (!batch_.info.empty()) {
      info_ = batch_.info.back();
      batch_.info.clear();
      seen_.include({info_.start, info_.end});
    }
    seen_.include(item.range);
    if (!item.range.empty()) {
      if (!missing_.empty()) {
        if (missing_end_unknown_) missing_.include(std::max(item.range.start, missing_.start));
        add_missing_gap();
      }
      last_time_ = item.range.end;
    }
    receive_(batch_, static_cast<double>(bytes_read_) / static_cast<double>(total_size_));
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

  void add_missing_gap() {
    batch_.gaps.push_back({0, GapKind::missing, missing_.start, missing_.end - missing_.start});
    missing_ = {};
  }

  Source::Detail detail_;
  const Source::Receiver& receive_;
  uint64_t total_size_;
  uint64_t bytes_read_ = 0;
  BlockDecoder decoder_;
  Batch batch_;
  TraceInfo info_;
  TimeRange seen_;
  std::optional<Nanos> last_time_;
  TimeRange missing_;
  bool missing_end_unknown_ = false;
  bool cut_off_ = false;
};

class StoreSource final : public Source {
 public:
  explicit StoreSource(File file)
      : file_(std::move(file)),
        header_is_intact_(check_file_header(file_)),
        is_recording_(is_being_recorded(file_)),
        recovered_(recover(file_)),
        size_(recovered_ ? recovered_->trace_size : file_.size()) {}

  void read(Detail detail, const Receiver& receive) override {
    const uint64_t recovered_size = recovered_ ? recovered_->blocks.size() : 0;
    Pass pass(detail, receive, size_ + recovered_size);
    if (!header_is_intact_ && size_ >= file_header_size) {
      pass.findings.add("damaged_block", 1, "The file's header is damaged; no event is in it.");
    }
    pass.read(file_, file_header_size, size_);
    if (pass.is_whole()) return pass.finish(TraceState::closed);
    if (recovered_) pass.read(recovered_->blocks, 0, recovered_size);
    if (is_recording_) return pass.finish(TraceState::recording);

    if (recovered_) {
      pass.findings.derive(
          "recovered", 1,
          "The collector did not finish, so the last events were read from the live "
          "buffers. Keep their folder with the file, or join the two with `skein "
          "export -o whole.skein`.");
    } else {
      pass.findings.add("cut_short", 1,
                        "The file lacks its ending, so later events may be missing. If it came "
                        "with a .live folder, put that beside it.");
    }
    pass.finish(TraceState::open);
  }

 private:
  File file_;
  bool header_is_intact_;
  bool is_recording_;
  std::optional<Recovered> recovered_;
  uint64_t size_;
};

}  // namespace

std::unique_ptr<Source> open_source(File file) {
  return std::make_unique<StoreSource>(std::move(file));
}

}  // namespace skein::store
