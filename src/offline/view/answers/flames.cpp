// Flame graphs of any window and lanes.
#include <fmt/core.h>

#include <set>

#include "base/error.hpp"
#include "formats/flame/weights.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/call_tree.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

using Node = CallTree::Node;

// For a profile without times, which has no lanes.
class TimelessStacks final : public Sink {
 public:
  TimelessStacks(FlameWeight weight, std::function<void(flame::Stacks::Frames, uint64_t)> receive)
      : weight_(weight), receive_(std::move(receive)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }
  void begin(const Catalog& catalog) override {
    stacks_ = std::make_unique<flame::Stacks>(weight_, catalog.code);
  }
  void write(const Parcel& parcel) override { stacks_->add(parcel); }
  void finish(Findings& /*findings*/) override { stacks_->drain(receive_); }

 private:
  FlameWeight weight_;
  std::function<void(flame::Stacks::Frames, uint64_t)> receive_;
  std::unique_ptr<flame::Stacks> stacks_;
};

// Adds the stacks of one run to a tree.
class Weigher {
 public:
  Weigher(const Asking& ask, FlameWeight weight, CallTree& tree, bool is_base)
      : trace_(ask.trace),
        file_(ask.file),
        records_(file_),
        lanes_(ask.lanes()),
        window_(ask.window_or_all()),
        weight_(weight),
        tree_(tree),
        is_base_(is_base),
        is_compared_(ask.has("compared")) {}

  void run() {
    if (file_.is_timeless()) return add_timeless();
    if (flame::info_of(weight_).unit == flame::Unit::bytes) return add_memory();
    flame::is_of_threads(weight_) ? add_threads() : add_branches();
  }

 private:
  void add_timeless() {
    TimelessStacks stacks(weight_, [&](flame::Stacks::Frames frames, uint64_t weight) {
      Node node = CallTree::root;
      for (const std::string_view frame : frames) node = tree_.child(node, frame);
      tree_.add(node, weight, is_base_);
    });
    trace_.index.replay(stacks, index::kinds<MemoryBlock, CpuSample, CpuWait>);
  }

  void add_branches() {
    const EventKind kind = weight_ == FlameWeight::zones ? EventKind::zones : EventKind::operations;
    std::erase_if(lanes_, [&](const Lane* lane) { return !lane->is(kind); });
    std::set<LaneId> roots;
    for (const Lane* lane : lanes_) roots.insert(lane->id);
    ByLabel<std::pair<CallTree::Name, bool>> name_of(file_, [&](const Label& label) {
      const std::string_view category = label.site.category;
      const bool is_copy = category == skein::name_of(GpuOpKind::copy) ||
                           category == skein::name_of(GpuOpKind::fill);
      return std::pair(tree_.name(label.site.name),
                       kind == EventKind::zones || is_copy == (weight_ == FlameWeight::copies));
    });
    const auto describe = [&](Offset label) {
      if (label == Branch::no_launch) return std::pair(tree_.name("(no launch)"), true);
      if (label == Branch::many_small) return std::pair(tree_.name("(small stacks)"), true);
      return name_of(label);
    };
    const Chapters& chapters = trace_.chapters();
    for (const Piece& piece : chapters.pieces_of(window_)) {
      std::vector<Node> nodes;
      bool is_wanted = false;
      for (const Branch& branch : chapters.branches(piece, lanes_)) {
        if (branch.lane != 0) is_wanted = roots.contains(branch.lane);
        nodes.push_back(CallTree::root);
        if (branch.lane != 0 || !is_wanted) continue;
        const auto [name, counts] = describe(branch.label);
        nodes.back() = tree_.child(nodes[branch.parent], name);
        if (counts) tree_.add(nodes.back(), branch.weight, is_base_);
      }
    }
  }

  void add_threads() {
    std::erase_if(lanes_, [&](const Lane* lane) {
      if (lane->is(EventKind::samples)) return weight_ == FlameWeight::wait;
      return !lane->is(EventKind::waits) || weight_ == FlameWeight::samples;
    });
    std::map<std::pair<LaneId, Offset>, std::pair<uint64_t, uint64_t>> sums;  // count and time
    trace_.chapters().each_tally(window_, lanes_, [&](const Tally& tally) {
      auto& [count, time] = sums[{tally.lane, tally.label}];
      count += tally.count;
      time = flame::add_weights(time, tally.time);
    });
    for (const auto& [key, sum] : sums) {
      records_.forget();
      const Lane& lane = *file_.lane(key.first);
      const Label label = records_.label(key.second);
      Node node = tree_.child(CallTree::root, records_.name(lane.title));
      const std::vector<StackFrame> frames = records_.stack(label.stack);
      for (size_t i = frames.size(); i-- > 0;) node = tree_.child(node, frames[i].function);
      if (lane.is(EventKind::waits)) {
        // Objects, such as addresses and ports, differ from run to run.
        const bool shows_object = !label.object.empty() && !is_compared_;
        node =
            tree_.child(node, shows_object ? fmt::format("[{}: {}]", label.site.name, label.object)
                                           : fmt::format("[{}]", label.site.name));
      }
      tree_.add(node, weight_ == FlameWeight::samples ? sum.first * label.samples : sum.second,
                is_base_);
    }
  }

  // Of the blocks that those threads allocated in the window.
  void add_memory() {
    const Ledger& ledger = trace_.ledger();
    const Catalog& catalog = ledger.contents().catalog;
    const std::vector<Balance> before = ledger.balances_at(std::max<Nanos>(window_.start, 0) - 1);
    const std::vector<Balance> after = ledger.balances_at(window_.end);
    Amount Balance::*amount = &Balance::allocated;
    if (weight_ == FlameWeight::peak) amount = &Balance::at_peak;
    if (weight_ == FlameWeight::leaked) amount = &Balance::leaked;
    if (weight_ == FlameWeight::live) amount = &Balance::never_freed;
    std::set<std::pair<Key, int64_t>> threads;
    for (const Lane* lane : lanes_) threads.emplace(lane->process, lane->tid);
    const bool has_all_threads = lanes_.size() == file_.lanes().size();

    for (size_t i = 0; i < after.size(); ++i) {
      const Origin& origin = ledger.contents().origins[i];
      const Thread& thread = catalog.threads.at(origin.thread);
      const uint64_t bytes = (after[i].*amount).bytes - (before[i].*amount).bytes;
      if (bytes == 0 || !(has_all_threads || threads.contains({thread.process, thread.tid})))
        continue;
      Node node = tree_.child(CallTree::root, origin.pool);
      if (origin.stack != StackId{}) {
        const CallStacks::Frames frames = catalog.code.allocating_frames_of(origin.stack);
        for (size_t j = frames.size(); j-- > 0;) node = tree_.child(node, frames[j]->function);
      } else if (!origin.zone.empty()) {
        node = tree_.child(node, origin.zone);
      }
      tree_.add(node, bytes, is_base_);
    }
  }

  Snapshot& trace_;
  const LaneFile& file_;
  Records records_;
  Lanes lanes_;
  TimeRange window_;
  FlameWeight weight_;
  CallTree& tree_;
  bool is_base_;
  bool is_compared_;
};

}  // namespace

std::string flame_json(const Asking& ask) {
  std::array<std::string_view, flame::weights.size()> names;
  std::ranges::transform(flame::weights, names.begin(), &flame::WeightInfo::name);
  const auto weight = static_cast<FlameWeight>(ask.choice("weight", names));
  constexpr std::array<std::string_view, 4> shapes = {"plain", "inverted", "callers", "callees"};
  const auto shape =
      static_cast<CallTree::Shape>(ask.has("shape") ? ask.choice("shape", shapes) : 0);

  CallTree tree;
  Weigher(ask, weight, tree, false).run();
  if (ask.has("compared")) {
    if (ask.base == nullptr) throw Error("there is no run to compare with", "give --base");
    const Question whole_run = {"flame", {{"compared", "1"}}};
    Weigher({whole_run, *ask.base}, weight, tree, true).run();
  }
  tree.reshape(shape, ask.text("function"));
  render::Json json;
  json.object([&] {
    json.rows("boxes", tree.boxes(), [&](const flame::Box& box) {
      json.field("name", box.name)
          .field("depth", box.depth)
          .field("start", box.start)
          .field("weight", box.weight);
      if (ask.has("compared")) json.field("base", box.base);
    });
  });
  return json.text();
}

}  // namespace skein::view
