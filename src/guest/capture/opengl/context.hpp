// Follows one of the program's contexts, and divides its commands into operations. OpenGL has no
// passes, so one is a run of draws with the same program, framebuffer and debug group.
#pragma once

#include <optional>
#include <unordered_set>

#include "capture/opengl/programs.hpp"
#include "capture/opengl/timer.hpp"

namespace skein::opengl {

// Used only by the thread on which it is current. It asks the driver for no state that the hooks
// can follow, since each question makes a threaded driver wait.
class Context {
 public:
  explicit Context(std::shared_ptr<Programs> programs) : programs_(std::move(programs)) {}

  [[nodiscard]] const std::shared_ptr<Programs>& programs() const { return programs_; }
  // Before any of what follows, once it is current.
  void start(const Vendor& vendor);
  [[nodiscard]] const Driver& driver() const { return parts_->driver; }
  Timer& timer() { return parts_->timer; }

  // Between glBegin and glEnd the source's calls would be errors, and in a display list they would
  // become a part of it.
  [[nodiscard]] bool is_timing() const {
    return !is_in_primitive && list_mode == 0 && !parts_->driver.is_recorded_below;
  }
  bool is_in_primitive = false;
  GLenum list_mode = 0;

  void use_program(GLuint program);
  void use_pipeline(GLuint pipeline) { pipeline_ = pipeline; }
  void use_framebuffer(GLuint framebuffer);
  void forget_framebuffer(GLuint framebuffer);
  void push_group(std::string_view name, live::GpuRangeKind kind = live::GpuRangeKind::label);
  void pop_group();

  // These need is_timing(). The first two are false if the command has to begin an operation.
  bool add_draw();
  bool add_clear();
  void begin_draws(skein_id launch);
  void begin_dispatch(const std::array<GLuint, 3>& groups, skein_id launch);
  void begin(live::GpuOpKind kind, const char* name, skein_id launch);

  // For the program's own queries.
  void begin_query(GLuint query);
  void note_read(GLuint query) { unread_queries_.erase(query); }

  // It is about to stop being current, and may never be so again.
  void pause();
  // Records all that is left. The context is about to be destroyed, or the process to end.
  void finish();

 private:
  struct Parts {
    explicit Parts(const Vendor& vendor) : driver(vendor), timer(driver) {}

    Driver driver;
    Timer timer;
  };

  void end_operation();
  void describe_program(Operation& operation);

  std::shared_ptr<Programs> programs_;
  std::unique_ptr<Parts> parts_;

  GLuint program_ = 0;
  std::shared_ptr<const Programs::Names> names_;  // null without a program
  GLuint pipeline_ = 0;
  GLuint pipeline_of_pass_ = 0;
  GLuint framebuffer_ = 0;
  std::shared_ptr<Group> group_;
  size_t depth_ = 0;  // of groups, including those that are too deep to be kept

  std::unordered_set<GLuint> unread_queries_;

  int64_t patience_ns_ = 0;
  int64_t last_pause_ns_ = 0;
};

// Null if the thread has none, or none that the source follows.
inline constinit thread_local Context* current_context = nullptr;
// The thread is in the driver, so an exit handler must not call that.
inline constinit thread_local bool is_in_driver = false;

}  // namespace skein::opengl
