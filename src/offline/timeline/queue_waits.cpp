#include "timeline/queue_waits.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/bytes.hpp"

namespace skein::timeline {
namespace {

// Something that the host does with a queue. At one time they count in this order.
struct QueueCall {
  enum class Kind : int64_t { marks_point, waits, launches };

  Kind kind;
  Key queue;
  uint64_t id;  // an operation's, or the number of a wait
  Nanos start = 0;
  Nanos duration = 0;

  [[nodiscard]] Anchor anchor() const { return {AnchorKind::gpu_op, 0, start, duration}; }
  [[nodiscard]] Nanos end() const { return start + duration; }
};

// Of each queue, only the operation that ends last.
using Frontier = std::vector<QueueCall>;

void extend(Frontier& frontier, const QueueCall& op) {
  const auto known = std::ranges::find(frontier, op.queue, &QueueCall::queue);
  if (known == frontier.end()) return frontier.push_back(op);
  if (op.end() > known->end()) *known = op;
}

// Follows the host's calls in their order.
class HostOrder {
 public:
  explicit HostOrder(const std::function<void(const Link&)>& receive) : receive_(receive) {}

  void take(const QueueCall& call) {
    Frontier& frontier = frontiers_[call.queue];
    if (call.kind == QueueCall::Kind::marks_point) {
      points_[call.id] = frontier;
    } else if (call.kind == QueueCall::Kind::waits) {
      const auto point = points_.extract(call.id);
      for (const QueueCall& op : point.mapped()) extend(frontier, op);
    } else {
      launch(call, frontier);
    }
  }

 private:
  void launch(const QueueCall& op, Frontier& frontier) {
    std::erase_if(frontier, [&](const QueueCall& earlier) {
      if (earlier.queue == op.queue) return false;
      receive_({earlier.id, op.id, earlier.anchor(), op.anchor()});
      return true;
    });
    extend(frontier, op);
  }

  const std::function<void(const Link&)>& receive_;
  // What the next work on each queue comes after. So a queue with no work passes its waits on.
  std::unordered_map<Key, Frontier> frontiers_;
  std::unordered_map<uint64_t, Frontier> points_;  // those that a wait is yet to come for
};

}  // namespace

void QueueWaits::add(const QueueWait& wait) {
  using enum QueueCall::Kind;
  if (!is_valid_span(wait.time, wait.lead)) return;
  ++waits_;
  calls_.add({wait.time - wait.lead, -time_limit - 1},
             bytes_of(QueueCall{marks_point, wait.awaited, waits_}));
  calls_.add({wait.time, -time_limit}, bytes_of(QueueCall{waits, wait.waiter, waits_}));
}

void QueueWaits::add(const GpuOp& op) {
  if (op.launch.kind == AnchorKind::none) return;
  calls_.add({op.launch.start, op.start}, bytes_of(QueueCall{QueueCall::Kind::launches, op.queue,
                                                             op.id, op.start, op.duration}));
}

void QueueWaits::find_links(const std::function<void(const Link&)>& receive) {
  HostOrder order(receive);
  calls_.drain([&](int64_t /*time*/, std::string_view record) {
    order.take(ByteReader(record).plain<QueueCall>());
  });
}

void QueueWaits::note(const Link& link) {
  if (link.from.kind == AnchorKind::gpu_op) ends_.add(link.from.start, bytes_of(End{link.from_id}));
  if (link.to.kind != AnchorKind::gpu_op) return;
  const EventId awaited = link.from.kind == AnchorKind::gpu_op ? link.from_id : 0;
  ends_.add(link.to.start,
            bytes_of(End{link.to_id, awaited, link.from.start + link.from.duration}));
}

void QueueWaits::complete(GpuOp& op) {
  if (ends_.size() == 0) return;
  if (!next_end_) has_next_end_ = next_end_.emplace(ends_).next();
  if (std::exchange(reached_, op.start) != op.start) ends_here_.clear();
  for (; has_next_end_ && next_end_->key.first <= op.start; has_next_end_ = next_end_->next())
    ends_here_.push_back(ByteReader(next_end_->record).plain<End>());
  for (const End& end : ends_here_) {
    if (end.op != op.id) continue;
    op.referenced = true;
    if (end.awaited != 0 && (op.awaited_id == 0 || end.awaited_end > op.awaited_end))
      std::tie(op.awaited_id, op.awaited_end) = std::tie(end.awaited, end.awaited_end);
  }
}

}  // namespace skein::timeline
