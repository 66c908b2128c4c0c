#include "capture/opengl/context.hpp"

#include <algorithm>

#include "capture/clock/host_clock.hpp"

namespace skein::opengl {
namespace {

using live::GpuOpKind;

constexpr size_t deepest_group = 64;
constexpr int64_t most_patience_ns = 250'000'000;

}  // namespace

void Context::start(const Vendor& vendor) {
  if (parts_) return;
  parts_ = std::make_unique<Parts>(vendor);
  skein_source_reached(live::SourceId::opengl, live::SourceStage::loaded);
}

void Context::end_operation() {
  if (is_timing()) timer().end();
}

// Programs are also chosen just to set their uniforms, so a pass ends only at a draw with another.
void Context::use_program(GLuint program) {
  program_ = program;
  names_ = program == 0 ? nullptr : programs_->find(program);
}

// The timestamp comes first, so that it belongs to the old framebuffer's work.
void Context::use_framebuffer(GLuint framebuffer) {
  if (framebuffer != framebuffer_) end_operation();
  framebuffer_ = framebuffer;
}

void Context::forget_framebuffer(GLuint framebuffer) {
  if (framebuffer == framebuffer_) use_framebuffer(0);
}

void Context::push_group(std::string_view name, live::GpuRangeKind kind) {
  end_operation();
  if (++depth_ <= deepest_group)
    group_ = std::make_shared<Group>(timer().queue(), name, kind, group_);
}

void Context::pop_group() {
  if (depth_ == 0) return;
  end_operation();
  if (depth_-- <= deepest_group && group_) group_ = std::shared_ptr(group_->outer);
}

void Context::describe_program(Operation& operation) {
  operation.program = program_;
  pipeline_of_pass_ = pipeline_;
  if (names_) {
    operation.name = programs_->name_of(*names_);
  } else {
    operation.name = pipeline_ == 0 ? "no program" : "pipeline " + std::to_string(pipeline_);
  }
}

// Clears belong to the pass that follows them, as a GPU that draws in tiles has it.
bool Context::add_draw() {
  Operation* const open = timer().open();
  if (open == nullptr) return false;
  if (open->kind == GpuOpKind::fill) {
    open->kind = GpuOpKind::pass;
    open->framebuffer = framebuffer_;
    describe_program(*open);
  } else if (open->program != program_ || pipeline_of_pass_ != pipeline_) {
    return false;
  }
  ++open->draws;
  return true;
}

bool Context::add_clear() {
  const Operation* const open = timer().open();
  return open != nullptr && open->kind == GpuOpKind::fill;
}

void Context::begin_draws(skein_id launch) {
  Operation pass{.kind = GpuOpKind::pass, .draws = 1, .framebuffer = framebuffer_, .group = group_};
  describe_program(pass);
  timer().begin(std::move(pass), launch);
}

void Context::begin_dispatch(const std::array<GLuint, 3>& groups, skein_id launch) {
  Operation kernel{.kind = GpuOpKind::kernel, .groups = groups, .group = group_};
  describe_program(kernel);
  timer().begin(std::move(kernel), launch);
}

void Context::begin(GpuOpKind kind, const char* name, skein_id launch) {
  timer().begin({.kind = kind, .name = name, .group = group_}, launch);
}

// Before llvmpipe uses a query again, it waits for that query's earlier draws only if they have not
// been flushed. The source has flushed them, so they would be counted in the new result.
void Context::begin_query(GLuint query) {
  if (!driver().draws_at_flush || unread_queries_.insert(query).second) return;
  timer().end();
  driver().finish();
  unread_queries_ = {query};
}

// Results can be read only while the context is current, so this may be the last chance. But some
// programs release it in every frame, and so patience grows back by only 1% of the time.
void Context::pause() {
  if (!is_timing()) return;
  timer().end();
  const int64_t start_ns = clock::host_now_ns();
  patience_ns_ = last_pause_ns_ == 0
                     ? most_patience_ns
                     : std::min(patience_ns_ + (start_ns - last_pause_ns_) / 100, most_patience_ns);
  timer().drain(patience_ns_);
  last_pause_ns_ = clock::host_now_ns();
  patience_ns_ = std::max(patience_ns_ - (last_pause_ns_ - start_ns), -most_patience_ns);
}

void Context::finish() {
  if (is_timing()) timer().drain(most_patience_ns);
  group_.reset();
  depth_ = 0;
}

}  // namespace skein::opengl
