#include "capture/opengl/timer.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/hash.hpp"

namespace skein::opengl {
namespace {

// A driver with a thread of its own has to wait for that thread at each look.
constexpr int64_t between_looks_ns = 10'000'000;
constexpr int64_t between_calibrations_ns = 100'000'000;
constexpr size_t most_between_looks = 1024;
constexpr size_t most_pending = 16384;

uint64_t new_context_number() {
  static std::atomic<uint64_t> count = 0;
  return ++count;
}

source::Device device_of(const Driver& driver) {
  capture::Hash hash;
  hash.add(driver.renderer.data(), driver.renderer.size());
  return {"OpenGL", driver.renderer.c_str(), hash.value()};
}

capture::Arguments arguments_of(const Operation& operation) {
  capture::Arguments arguments;
  arguments.add_unless_zero("draws", operation.draws)
      .add_unless_zero("program", operation.program)
      .add_unless_zero("framebuffer", operation.framebuffer)
      .add_unless_zero("groups_x", operation.groups[0])
      .add_unless_zero("groups_y", operation.groups[1])
      .add_unless_zero("groups_z", operation.groups[2]);
  return arguments;
}

}  // namespace

Group::~Group() {
  if (start_ns == 0) return;
  const source::Work work{&queue, name.c_str(), start_ns, end_ns, launch};
  skein_source_gpu_range(&work, kind);
}

Timer::Timer(const Driver& driver)
    : driver_(driver),
      number_(new_context_number()),
      name_("context " + std::to_string(number_)),
      queue_{device_of(driver), name_.c_str(), number_},
      alignment_(queue_.device,
                 clock::DeviceClock(1, driver.timestamp_bits > 0 ? driver.timestamp_bits : 64)) {}

GLuint Timer::take_timestamp() {
  if (free_.empty()) {
    free_.resize(32);
    driver_.gen_queries(static_cast<GLsizei>(free_.size()), free_.data());
    owned_.insert(free_.begin(), free_.end());
    owned_.erase(0);  // as a lost context leaves them
  }
  const GLuint query = free_.back();
  free_.pop_back();
  if (query != 0) driver_.query_counter(query, GL_TIMESTAMP);
  return query;
}

void Timer::begin(Operation operation, skein_id launch) {
  const int64_t launch_ns = clock::host_now_ns();
  bool follows = is_open_;
  end();
  if (++begun_since_look_ >= most_between_looks) {
    collect();
    follows = false;
  }
  if (driver_.timestamp_bits <= 0 || pending_.size() >= most_pending) {
    skein_source_finding(
        "gpu_untimed", 1,
        driver_.timestamp_bits <= 0
            ? "An OpenGL context has no timestamps, so its draws, dispatches and "
              "copies have no times. It needs OpenGL 3.3, GL_ARB_timer_query or "
              "GL_EXT_disjoint_timer_query."
            : "Too many operations of an OpenGL context were waiting for the GPU.");
    return;
  }
  const source::Work work{.queue = &queue_, .name = operation.name.c_str(), .launch = launch};
  const skein_id submitted = skein_source_gpu_submitted(&work);
  const GLuint start = follows || driver_.draws_at_flush ? 0 : take_timestamp();
  pending_.push_back({std::move(operation), launch, submitted, launch_ns, start});
  is_open_ = true;
}

void Timer::end() {
  if (!is_open_) return;
  is_open_ = false;
  Pending& last = pending_.back();
  // What the program did between the calls is not the driver's work.
  if (driver_.draws_at_flush) last.earliest_ns = clock::host_now_ns() - last.operation.in_driver_ns;
  last.end = take_timestamp();
  if (driver_.draws_at_flush) driver_.flush();
}

void Timer::collect_now_and_then() {
  if (clock::host_now_ns() >= next_look_ns_) collect();
}

// While a buffer is bound for the results of queries, ours would go there too.
bool Timer::collect() {
  if (pending_.empty()) return true;
  const int64_t now_ns = clock::host_now_ns();
  next_look_ns_ = now_ns + between_looks_ns;
  begun_since_look_ = 0;
  calibrate(now_ns);
  GLint buffer = 0;
  if (driver_.bind_buffer != nullptr) driver_.get_integer(GL_QUERY_BUFFER_BINDING, &buffer);
  if (buffer == 0) {
    collect_finished();
  } else if (driver_.is_buffer(buffer) == GL_TRUE) {  // or it could not be bound again
    driver_.bind_buffer(GL_QUERY_BUFFER, 0);
    collect_finished();
    driver_.bind_buffer(GL_QUERY_BUFFER, buffer);
  }
  return pending_.size() == (is_open_ ? 1 : 0);
}

void Timer::calibrate(int64_t now_ns) {
  if (driver_.get_integer64 == nullptr || now_ns < next_calibration_ns_) return;
  next_calibration_ns_ = now_ns + between_calibrations_ns;
  GLint64 ticks = 0;
  driver_.get_integer64(GL_TIMESTAMP, &ticks);
  if (ticks != 0) alignment_.observe({static_cast<uint64_t>(ticks), now_ns, clock::host_now_ns()});
}

// Queries of one kind finish in their order.
void Timer::collect_finished() {
  while (pending_.size() > (is_open_ ? 1 : 0)) {
    const Pending& first = pending_.front();
    GLuint is_available = GL_TRUE;
    if (const GLuint last = first.end != 0 ? first.end : first.start; last != 0)
      driver_.get_query(last, GL_QUERY_RESULT_AVAILABLE, &is_available);
    if (is_available == GL_FALSE) return;
    record(first);
    pending_.pop_front();
  }
}

uint64_t Timer::read_and_free(GLuint query) {
  if (query == 0) return 0;
  GLuint64 ticks = 0;
  driver_.get_query64(query, GL_QUERY_RESULT, &ticks);
  free_.push_back(query);
  return ticks;
}

void Timer::record(const Pending& done) {
  const std::array<uint64_t, 2> ticks = {read_and_free(done.start), read_and_free(done.end)};
  const bool has_start = done.start != 0;
  // Backwards, if the difference has the counter's highest bit.
  const bool is_backwards =
      has_start && ((ticks[1] - ticks[0]) >> (std::min(driver_.timestamp_bits, 64) - 1) & 1) != 0;
  if (done.is_spoilt || ticks[1] == 0 || (has_start && ticks[0] == 0) || is_backwards) {
    // The next may start where this one ends.
    if (pending_.size() > 1 && pending_[1].start == 0 && !done.is_spoilt)
      pending_[1].is_spoilt = true;
    return record_untimed(done,
                          "OpenGL gave no times for some operations, or impossible ones, or the "
                          "program took the name of their query for one of its own.");
  }
  mapping_ = alignment_.map(std::span(ticks).last(has_start ? 2 : 1), done.earliest_ns,
                            clock::host_now_ns(), mapping_);
  const int64_t start_ns =
      has_start ? mapping_(ticks[0]) : std::max(last_end_ns_, done.earliest_ns);
  last_end_ns_ = std::max(start_ns, mapping_(ticks[1]));

  const Operation& operation = done.operation;
  const capture::Arguments arguments = arguments_of(operation);
  const source::Work work{&queue_,     operation.name.c_str(), start_ns,      last_end_ns_,
                          done.launch, arguments.data(),       done.submitted};
  skein_source_gpu_op(&work, operation.kind, 0);
  for (Group* group = operation.group.get(); group != nullptr; group = group->outer.get()) {
    if (group->start_ns == 0) {
      group->start_ns = start_ns;
      group->launch = done.launch;
    }
    group->end_ns = last_end_ns_;
  }
  skein_source_reached(live::SourceId::opengl, live::SourceStage::delivering);
}

void Timer::record_untimed(const Pending& lost, const char* why) {
  skein_source_finding("gpu_untimed", 1, why);
  const source::Work work{.queue = &queue_,
                          .name = lost.operation.name.c_str(),
                          .start_ns = lost.earliest_ns,
                          .end_ns = lost.earliest_ns,
                          .launch = lost.launch,
                          .submitted = lost.submitted};
  skein_source_gpu_range(&work, live::GpuRangeKind::submit);
}

// Asking for the result itself would wait without a limit.
void Timer::drain(int64_t patience_ns) {
  const int64_t deadline_ns = clock::host_now_ns() + patience_ns;
  while (!collect() && clock::host_now_ns() < deadline_ns)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void Timer::abandon() {
  for (const Pending& lost : pending_) {
    record_untimed(lost,
                   "An OpenGL context ended before its last operations could be read; call "
                   "glFinish before releasing it for the last time.");
  }
  pending_.clear();
  is_open_ = false;
}

void Timer::give_up(GLuint query) {
  if (owned_.erase(query) == 0) return;
  std::erase(free_, query);
  bool is_after_it = false;
  for (Pending& each : pending_) {
    each.is_spoilt |= each.start == query || each.end == query || (is_after_it && each.start == 0);
    is_after_it = each.end == query;
    if (each.start == query) each.start = 0;
    if (each.end == query) each.end = 0;
  }
  driver_.delete_queries(1, &query);
}

}  // namespace skein::opengl
