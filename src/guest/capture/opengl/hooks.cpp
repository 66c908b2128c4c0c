// What the source does around each function of OpenGL. functions.def says which gets which.
#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>

#include "capture/clock/host_clock.hpp"
#include "capture/common/arguments.hpp"
#include "capture/common/errors.hpp"
#include "capture/common/guard.hpp"
#include "capture/common/hash.hpp"
#include "capture/opengl/call.hpp"

namespace skein::opengl {

using capture::guarded;
using Look = Flushing::Look;

Flushing::Flushing(Look look) : look_(look) {
  if (Context* context = timed_context()) guarded([&] { context->timer().end(); });
}

Flushing::~Flushing() {
  Context* const context = timed_context();
  if (context == nullptr) return;
  if (look_ == Look::always) guarded([&] { context->timer().collect(); });
  if (look_ == Look::now_and_then) guarded([&] { context->timer().collect_now_and_then(); });
}

namespace {

// A call in which a software driver does a part of the open operation.
class Working {
 public:
  Working() {
    if (context_ != nullptr && context_->driver().draws_at_flush) start_ns_ = clock::host_now_ns();
  }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working() {
    Operation* const open = start_ns_ == 0 ? nullptr : context_->timer().open();
    if (open != nullptr) open->in_driver_ns += clock::host_now_ns() - start_ns_;
  }

 private:
  Context* context_ = current_context;
  int64_t start_ns_ = 0;
};

// Only the call that begins an operation is a zone, since a frame may have thousands of draws.
void note_draw(CallZone& zone, skein_site& site) {
  if (Context* context = timed_context()) {
    guarded([&] {
      if (!context->add_draw()) context->begin_draws(zone.begin_launch(site));
    });
  } else if (current_context != nullptr && current_context->list_mode == GL_COMPILE_AND_EXECUTE) {
    skein_source_finding("gpu_untimed", 1,
                         "OpenGL draws ran while their display list was compiled; use GL_COMPILE, "
                         "and then call the list.");
  }
}

void note_clear(CallZone& zone, skein_site& site) {
  Context* const context = timed_context();
  if (context == nullptr || context->add_clear()) return;
  guarded([&] { context->begin(live::GpuOpKind::fill, "clear", zone.begin_launch(site)); });
}

// For state that a display list stores instead of setting it.
void follow(auto&& change) {
  Context* const context = current_context;
  if (context != nullptr && context->list_mode != GL_COMPILE) guarded([&] { change(*context); });
}

std::string_view text_from(const GLchar* text, GLsizei size, bool is_terminated) {
  constexpr size_t longest = 1024;
  if (text == nullptr) return "";
  return {text, strnlen(text, is_terminated ? longest : std::min<size_t>(size, longest))};
}

void note_program(const CallZone& zone, GLuint program, auto&& hash) {
  Context* const context = current_context;
  if (context == nullptr || context->is_in_primitive) return;
  guarded([&] {
    Programs& programs = *context->programs();
    programs.link(program, hash(*context));
    const std::string name = programs.name_of(*programs.find(program));
    capture::Arguments arguments;
    skein_zone_args(zone.id(), arguments.add("program", program).add("name", name).data());
  });
}

void note_label(bool is_program, GLuint object, std::string_view text) {
  if (is_program && current_context != nullptr)
    guarded([&] { current_context->programs()->label(object, text); });
}

bool is_our_query(GLuint query) {
  return current_context != nullptr && current_context->timer().owns(query);
}

void yield_query(GLuint query) {
  if (!is_our_query(query) || current_context->is_in_primitive) return;
  guarded([&] { current_context->timer().give_up(query); });
}

namespace handlers {

constexpr auto zone = [](auto call, auto... arguments) {
  const CallZone whole(call.site);
  return call(arguments...);
};

constexpr auto draw = [](auto call, auto... arguments) {
  CallZone first;
  note_draw(first, call.site);
  const Working working;
  call(arguments...);
};

constexpr auto clear = [](auto call, auto... arguments) {
  CallZone first;
  note_clear(first, call.site);
  const Working working;
  call(arguments...);
};

constexpr auto begin_primitive = [](auto call, GLenum mode) {
  draw(call, mode);
  follow([](Context& context) { context.is_in_primitive = true; });
};

constexpr auto end_primitive = [](auto call) {
  const Working working;
  call();
  follow([](Context& context) { context.is_in_primitive = false; });
};

constexpr auto begin_list = [](auto call, GLuint list, GLenum mode) {
  const bool is_valid = list != 0 && (mode == GL_COMPILE || mode == GL_COMPILE_AND_EXECUTE);
  Context* const context = timed_context();
  if (context != nullptr && is_valid) {
    guarded([&] { context->timer().end(); });
    context->list_mode = mode;
  }
  call(list, mode);
};

constexpr auto end_list = [](auto call) {
  call();
  if (current_context != nullptr) current_context->list_mode = 0;
};

// One call that is one operation.
void run_alone(auto&& begin, auto call, auto... arguments) {
  const CallZone whole(call.site);
  Context* const context = timed_context();
  if (context == nullptr) return call(arguments...);
  skein_source_launches(whole.id());
  guarded([&] { begin(*context, whole.id()); });
  {
    const Working working;
    call(arguments...);
  }
  guarded([&] { context->timer().end(); });
}

constexpr auto dispatch = [](auto call, auto... arguments) {
  std::array<GLuint, 3> groups{};
  if constexpr (sizeof...(arguments) >= 3) {
    const std::array all = {arguments...};
    groups = {all[0], all[1], all[2]};
  }
  run_alone([&](Context& context, skein_id launch) { context.begin_dispatch(groups, launch); },
            call, arguments...);
};

constexpr auto operation(live::GpuOpKind kind, const char* name) {
  return [=](auto call, auto... arguments) {
    run_alone([&](Context& context, skein_id launch) { context.begin(kind, name, launch); }, call,
              arguments...);
  };
}
constexpr auto blit = operation(live::GpuOpKind::copy, "blit framebuffer");
constexpr auto copy_buffer = operation(live::GpuOpKind::copy, "copy buffer");
constexpr auto copy_image = operation(live::GpuOpKind::copy, "copy image");
constexpr auto fill_buffer = operation(live::GpuOpKind::fill, "fill buffer");
constexpr auto fill_image = operation(live::GpuOpKind::fill, "clear image");
constexpr auto mipmaps = operation(live::GpuOpKind::other, "generate mipmaps");

constexpr auto flush = [](auto call, auto... arguments) {
  const Flushing flushing(Look::now_and_then);
  return zone(call, arguments...);
};

constexpr auto finish = [](auto call) {
  const Flushing flushing(Look::always);
  zone(call);
};

// It may wait for work, but need not send later work on its way.
constexpr auto read_back = [](auto call, auto... arguments) {
  const Flushing flushing(Look::never);
  return zone(call, arguments...);
};

constexpr auto fence = [](auto call, auto... arguments) {
  const Flushing flushing(Look::never);
  return call(arguments...);
};

constexpr auto client_wait = [](auto call, GLsync sync, GLbitfield flags, GLuint64 timeout) {
  return timeout == 0 ? call(sync, flags, timeout) : flush(call, sync, flags, timeout);
};

// A program that streams its vertices maps a buffer for each draw, so that ends no pass.
constexpr auto map_to_write = [](auto call, auto... arguments) {
  const Working working;
  return zone(call, arguments...);
};

constexpr auto map = [](auto call, auto buffer, GLenum access) {
  return access == GL_WRITE_ONLY ? map_to_write(call, buffer, access)
                                 : read_back(call, buffer, access);
};

constexpr auto map_range = [](auto call, auto buffer, auto offset, auto size, GLbitfield access) {
  if ((access & (GL_MAP_UNSYNCHRONIZED_BIT | GL_MAP_INVALIDATE_BUFFER_BIT)) != 0)
    return call(buffer, offset, size, access);
  return (access & GL_MAP_READ_BIT) == 0 ? map_to_write(call, buffer, offset, size, access)
                                         : read_back(call, buffer, offset, size, access);
};

constexpr auto read_query = [](auto call, GLuint query, GLenum key, auto* result) {
  key == GL_QUERY_RESULT ? read_back(call, query, key, result) : call(query, key, result);
  if (key == GL_QUERY_RESULT && current_context != nullptr) current_context->note_read(query);
};

constexpr auto begin_query = [](auto call, auto... arguments) {
  const GLuint query = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
  yield_query(query);
  if (Context* context = timed_context()) guarded([&] { context->begin_query(query); });
  call(arguments...);
};

constexpr auto query_counter = [](auto call, GLuint query, GLenum target) {
  yield_query(query);
  call(query, target);
};

constexpr auto is_query = [](auto call, GLuint query) {
  return call(is_our_query(query) ? 0 : query);
};

// A program may delete a name twice, and by then it may be ours.
constexpr auto delete_queries = [](auto call, GLsizei count, const GLuint* queries) {
  const std::span all(queries, queries == nullptr ? 0 : std::max(count, 0));
  if (std::ranges::none_of(all, is_our_query)) return call(count, queries);
  for (const GLuint& query : all) {
    if (!is_our_query(query)) call(1, &query);
  }
};

constexpr auto use_program = [](auto call, GLuint program) {
  follow([&](Context& context) { context.use_program(program); });
  call(program);
};

constexpr auto use_pipeline = [](auto call, GLuint pipeline) {
  if (current_context != nullptr) current_context->use_pipeline(pipeline);
  call(pipeline);
};

constexpr auto use_framebuffer = [](auto call, GLenum target, GLuint framebuffer) {
  if (current_context != nullptr && target != GL_READ_FRAMEBUFFER)
    guarded([&] { current_context->use_framebuffer(framebuffer); });
  call(target, framebuffer);
};

constexpr auto delete_framebuffers = [](auto call, GLsizei count, const GLuint* framebuffers) {
  for (GLsizei at = 0; at < count && framebuffers != nullptr && current_context != nullptr; ++at)
    guarded([&] { current_context->forget_framebuffer(framebuffers[at]); });
  call(count, framebuffers);
};

constexpr auto link = [](auto call, GLuint program) {
  const CallZone whole(call.site);
  note_program(whole, program,
               [&](const Context& context) { return hash_of_sources(context.driver(), program); });
  call(program);
};

constexpr auto load_binary = [](auto call, GLuint program, GLenum format, const void* binary,
                                GLsizei size) {
  const CallZone whole(call.site);
  note_program(whole, program, [&](const Context& /*context*/) {
    capture::Hash hash;
    if (binary != nullptr && size > 0) hash.add(binary, size);
    return hash.value();
  });
  call(program, format, binary, size);
};

// A driver that compiles on other threads waits for them here.
constexpr auto build_status = [](auto call, GLuint object, GLenum key, GLint* value) {
  const bool may_wait = key == GL_LINK_STATUS || key == GL_COMPILE_STATUS;
  may_wait ? zone(call, object, key, value) : call(object, key, value);
};

// OpenGL tells of an error only here, and asking would take it from the program. So the zone is
// this call's, and the call that failed came earlier.
constexpr auto get_error = [](auto call) {
  static constexpr auto names = std::to_array<capture::ErrorName>(
      {{GL_INVALID_ENUM, "GL_INVALID_ENUM"},
       {GL_INVALID_VALUE, "GL_INVALID_VALUE"},
       {GL_INVALID_OPERATION, "GL_INVALID_OPERATION"},
       {GL_STACK_OVERFLOW, "GL_STACK_OVERFLOW"},
       {GL_STACK_UNDERFLOW, "GL_STACK_UNDERFLOW"},
       {GL_OUT_OF_MEMORY, "GL_OUT_OF_MEMORY"},
       {GL_INVALID_FRAMEBUFFER_OPERATION, "GL_INVALID_FRAMEBUFFER_OPERATION"},
       {GL_CONTEXT_LOST, "GL_CONTEXT_LOST"}});
  const GLenum error = call();
  if (error == GL_NO_ERROR) return error;
  const CallZone asked(call.site);
  capture::note_error(asked.id(), capture::name_of_error(names, static_cast<int>(error)));
  return error;
};

constexpr auto delete_program = [](auto call, GLuint program) {
  if (current_context != nullptr) guarded([&] { current_context->programs()->forget(program); });
  call(program);
};

constexpr auto label = [](auto call, GLenum type, GLuint object, GLsizei size, const GLchar* text) {
  note_label(type == GL_PROGRAM, object, text_from(text, size, size < 0));
  call(type, object, size, text);
};

// The older extensions have 0 for the size of a terminated text.
constexpr auto old_label = [](auto call, GLenum type, GLuint object, GLsizei size,
                              const GLchar* text) {
  note_label(type == GL_PROGRAM_OBJECT_EXT, object, text_from(text, size, size <= 0));
  call(type, object, size, text);
};

constexpr auto push_group = [](auto call, GLenum origin, GLuint id, GLsizei size,
                               const GLchar* text) {
  follow([&](Context& context) { context.push_group(text_from(text, size, size < 0)); });
  call(origin, id, size, text);
};

constexpr auto push_marker = [](auto call, GLsizei size, const GLchar* text) {
  follow([&](Context& context) { context.push_group(text_from(text, size, size <= 0)); });
  call(size, text);
};

constexpr auto pop_group = [](auto call) {
  follow([](Context& context) { context.pop_group(); });
  call();
};

}  // namespace handlers

constinit std::array<skein_site, static_cast<size_t>(Hooked::count)> sites = {{
#define SKEIN_GL(handler, function, suffix) {#function #suffix, category},
#include "capture/opengl/functions.def"
#undef SKEIN_GL
}};

// The type of the function in Khronos' header gives the parameters.
template <Hooked function, auto& handler, class Result, class... Parameters>
Result hook(Parameters... arguments) {
  constexpr auto index = static_cast<size_t>(function);
  const InDriver in_driver;
  return handler(Call<Result, Parameters...>{sites[index], current_vendor->next[index]},
                 arguments...);
}

}  // namespace

void* hook_of_opengl(Vendor& vendor, std::string_view name, void* function) {
  struct Entry {
    std::string_view name;
    void* hook;
  };
  static const std::array<Entry, sites.size()> entries = {{
#define SKEIN_GL(handler, function, suffix)                                       \
  {#function #suffix, reinterpret_cast<void*>(static_cast<decltype(&::function)>( \
                          hook<Hooked::function##suffix, handlers::handler>))},
#include "capture/opengl/functions.def"
#undef SKEIN_GL
  }};
  const auto* const entry = std::ranges::find(entries, name, &Entry::name);
  if (entry == entries.end()) return nullptr;
  vendor.next[entry - entries.begin()] = function;
  return entry->hook;
}

}  // namespace skein::opengl
