// Times one context's operations with queries of its own, and records each when its result comes.
// Only the thread on which the context is current can read those, so there is no other thread.
#pragma once

#include <deque>
#include <memory>
#include <unordered_set>
#include <vector>

#include "capture/common/alignment.hpp"
#include "capture/opengl/driver.hpp"

namespace skein::opengl {

// A debug group or a zone. It is recorded when it has been popped and its last operation has been
// recorded.
struct Group {
  Group(const source::Queue& own_queue, std::string_view text, live::GpuRangeKind own_kind,
        std::shared_ptr<Group> around)
      : queue(own_queue), name(text), kind(own_kind), outer(std::move(around)) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  const source::Queue& queue;
  std::string name;
  live::GpuRangeKind kind;
  std::shared_ptr<Group> outer;
  skein_id launch = 0;
  int64_t start_ns = 0;  // 0 until it has an operation
  int64_t end_ns = 0;
};

struct Operation {
  live::GpuOpKind kind = live::GpuOpKind::other;
  std::string name;
  uint64_t draws = 0;
  GLuint program = 0;
  GLuint framebuffer = 0;
  std::array<GLuint, 3> groups{};  // of a dispatch
  int64_t in_driver_ns = 0;        // in its calls; measured only where the driver draws at a flush
  std::shared_ptr<Group> group;
};

// Its destructor makes no call of OpenGL. All else needs the context to be current.
class Timer {
 public:
  explicit Timer(const Driver& driver);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { abandon(); }

  [[nodiscard]] const source::Queue& queue() const { return queue_; }

  // The operation that has begun and not ended, or null.
  Operation* open() { return is_open_ ? &pending_.back().operation : nullptr; }
  // Ends any open one. The new one is left out, and counted, if it cannot be timed.
  void begin(Operation operation, skein_id launch);
  void end();

  // Records what has finished, without waiting. It may flush. False if operations are left.
  bool collect();
  void collect_now_and_then();
  void drain(int64_t patience_ns);
  // Counts the rest as untimed.
  void abandon();

  [[nodiscard]] bool owns(GLuint query) const { return owned_.contains(query); }
  // An old program may use a name without having asked for it.
  void give_up(GLuint query);

 private:
  struct Pending {
    Operation operation;
    skein_id launch = 0;
    skein_id submitted = 0;
    int64_t earliest_ns = 0;  // for its start
    GLuint start = 0;         // 0 if it starts where the one before ends
    GLuint end = 0;
    bool is_spoilt = false;
  };

  GLuint take_timestamp();
  uint64_t read_and_free(GLuint query);
  void calibrate(int64_t now_ns);
  void collect_finished();
  void record(const Pending& done);
  void record_untimed(const Pending& lost, const char* why);

  const Driver& driver_;
  const uint64_t number_;
  const std::string name_;
  const source::Queue queue_;
  capture::Alignment alignment_;
  clock::Mapping mapping_;

  std::deque<Pending> pending_;
  bool is_open_ = false;
  std::unordered_set<GLuint> owned_;
  std::vector<GLuint> free_;
  size_t begun_since_look_ = 0;
  int64_t next_look_ns_ = 0;
  int64_t next_calibration_ns_ = 0;
  int64_t last_end_ns_ = 0;
};

}  // namespace skein::opengl
