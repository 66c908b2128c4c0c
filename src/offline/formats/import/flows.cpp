#include "formats/import/flows.hpp"

#include <array>

#include "base/bytes.hpp"

namespace skein {
namespace {

// The points of one flow, in order of time.
class Chain {
 public:
  using Receiver = std::function<void(FlowTarget from, FlowTarget to)>;

  explicit Chain(const Receiver& receive) : receive_(receive) {}

  void add(FlowRole role, FlowTarget target) {
    if (role == FlowRole::start || (role == FlowRole::step && !tail_)) return start(target);
    if (!tail_) {
      if (std::exchange(early_end_, target)) ++unused_;
      return;
    }
    draw(target);
    if (role == FlowRole::step) tail_ = target;
    if (role == FlowRole::last) tail_.reset();
  }

  // Returns how many points gave no arrow.
  uint64_t finish() {
    drop_tail();
    if (std::exchange(early_end_, std::nullopt)) ++unused_;
    return std::exchange(unused_, 0);
  }

 private:
  void start(FlowTarget target) {
    drop_tail();
    tail_ = target;
    // A device's clock may put the end of a launch's arrow before its start.
    if (const std::optional<FlowTarget> end = std::exchange(early_end_, std::nullopt)) draw(*end);
  }

  void draw(FlowTarget to) {
    tail_is_used_ = true;
    if (tail_->id != 0 && to.id != 0 && (to.is_gpu_op || !tail_->is_gpu_op))
      return receive_(*tail_, to);
    ++unused_;
  }

  void drop_tail() {
    if (tail_ && !tail_is_used_) ++unused_;
    tail_.reset();
    tail_is_used_ = false;
  }

  const Receiver& receive_;
  std::optional<FlowTarget> tail_;
  std::optional<FlowTarget> early_end_;
  bool tail_is_used_ = false;
  uint64_t unused_ = 0;
};

}  // namespace

void Flows::add(const FlowPoint& point, FlowTarget target) {
  const std::array<uint64_t, 3> record = {static_cast<uint64_t>(point.role), target.id,
                                          target.is_gpu_op ? 1U : 0U};
  points_.add({static_cast<int64_t>(point.flow), point.time}, bytes_of(record));
}

void Flows::drain(Findings& findings, const std::function<void(FlowTarget, FlowTarget)>& receive) {
  Chain chain(receive);
  uint64_t unused = 0;
  int64_t flow = 0;
  points_.drain([&](int64_t key, std::string_view record) {
    if (std::exchange(flow, key) != key) unused += chain.finish();
    const auto [role, id, is_gpu_op] = ByteReader(record).plain<std::array<uint64_t, 3>>();
    chain.add(static_cast<FlowRole>(role), {id, is_gpu_op != 0});
  });
  findings.add("flow_not_bound", unused + chain.finish(),
               "Flow events lack their other end, touch no event or lead from a GPU to the host, "
               "and gave no link.");
}

}  // namespace skein
