// opengl_workload SCENARIO: a program that knows nothing of Skein, and prints what it sees.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <thread>
#include <vector>

#include "canvas.hpp"

namespace {

using canvas::Canvas;
using canvas::paint;
using canvas::Profile;

constexpr int side = 64;

void print_pixels() {
  std::vector<uint8_t> pixels(size_t{side} * side * 4);
  glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  uint32_t hash = 0;
  for (const uint8_t byte : pixels) hash = hash * 31 + byte;
  std::printf("pixels %x error %x\n", hash, glGetError());
}

GLuint bind_new_buffer(GLenum target) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  const std::array<GLuint, 4> zeros{};
  glBufferData(target, sizeof zeros, zeros.data(), GL_DYNAMIC_READ);
  return buffer;
}

GLuint new_framebuffer() {
  GLuint storage = 0;
  glGenRenderbuffers(1, &storage);
  glBindRenderbuffer(GL_RENDERBUFFER, storage);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, storage);
  return framebuffer;
}

void everything(Profile profile) {
  const Canvas screen(profile, side, side);
  const GLuint sky = screen.painter(1, "sky");
  const GLuint ground = screen.painter(2, "ground");
  const GLuint counter = glCreateProgram();
  screen.attach(counter, GL_COMPUTE_SHADER, R"(layout(local_size_x = 1) in;
    layout(std430, binding = 0) buffer Sum { uint sum; };
    void main() { atomicAdd(sum, 1u); })");
  Canvas::link(counter, "count");
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, bind_new_buffer(GL_SHADER_STORAGE_BUFFER));
  new_framebuffer();

  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "scene");
  glClear(GL_COLOR_BUFFER_BIT);
  paint(sky, 2);
  glUseProgram(ground);
  paint(sky);
  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 4, "near, and no more");
  paint(ground, 5);
  glPopDebugGroup();
  glPopDebugGroup();
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glClear(GL_DEPTH_BUFFER_BIT);
  glUseProgram(counter);
  glDispatchCompute(4, 3, 2);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  glClientWaitSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), GL_SYNC_FLUSH_COMMANDS_BIT,
                   60'000'000'000);
  const void* sum = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, 4, GL_MAP_READ_BIT);
  std::printf("sum %u\n", *static_cast<const GLuint*>(sum));
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  print_pixels();
  screen.swap();
  glFinish();
}

void own_state() {
  const Canvas screen(Profile::compatibility, side, side);
  const GLuint program = screen.painter(1, "own");
  const auto frame = [&] {
    paint(program);
    glFinish();
  };
  GLuint stale = 0;
  glGenQueries(1, &stale);
  glDeleteQueries(1, &stale);
  glEnable(0xdead);
  frame();
  std::printf("kept %x\n", glGetError());
  glDeleteQueries(1, &stale);

  // Names that it never asked for, as OpenGL 1.5 allows.
  for (GLuint query = 1; query <= 40; ++query) {
    const GLboolean was_query = glIsQuery(query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    frame();
    glEndQuery(GL_SAMPLES_PASSED);
    GLuint samples = 0;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    std::printf("query %d %u %x\n", was_query, samples, glGetError());
  }

  GLuint elapsed = 0;
  glGenQueries(1, &elapsed);
  const GLuint buffer = bind_new_buffer(GL_QUERY_BUFFER);
  glBeginQuery(GL_TIME_ELAPSED, elapsed);
  frame();
  glEndQuery(GL_TIME_ELAPSED);
  GLint bound = 0;
  glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
  std::printf("buffer %d %x\n", bound == static_cast<GLint>(buffer) ? 1 : 0, glGetError());
}

void reused_query() {
  const Canvas screen(Profile::core, side, side);
  const GLuint program = screen.painter(300, "slow");
  const GLuint other = screen.painter(1, "other");
  GLuint query = 0;
  glGenQueries(1, &query);
  for (int frame = 0; frame < 10; ++frame) {
    glBeginQuery(GL_SAMPLES_PASSED, query);
    paint(program);
    glEndQuery(GL_SAMPLES_PASSED);
    paint(other);
  }
  GLuint samples = 0;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
  std::printf("%u\n", samples);
}

void lists() {
  const Canvas screen(Profile::compatibility, side, side);
  glNewList(1, GL_COMPILE);
  glVertex2f(-1, -1);
  glEndList();
  glNewList(2, GL_COMPILE);
  glRectf(0, 0, 1, 1);
  glFinish();
  glEndList();
  glBegin(GL_TRIANGLES);
  glCallList(1);
  glVertex2f(0, -1);
  glVertex2f(0, 0);
  glEnd();
  glCallList(2);
  print_pixels();
}

// Each thread has two contexts in turn, and all share one program.
void threads() {
  const Canvas first(Profile::core, side, side);
  const GLuint program = first.painter(1, "shared");
  paint(program);
  glFinish();
  std::vector<std::jthread> workers;
  workers.reserve(3);
  for (int worker = 0; worker < 3; ++worker) {
    workers.emplace_back([&] {
      const std::array both = {Canvas(Profile::core, side, side, first.context),
                               Canvas(Profile::core, side, side, first.context)};
      for (size_t frame = 0; frame < 20; ++frame) {
        both[frame % 2].make_current();
        paint(program, 2);
        if (frame >= 18) glFinish();
        canvas::require(glGetError() == GL_NO_ERROR, "no error");
      }
      eglDestroyContext(first.display, both[0].context);
      eglDestroyContext(first.display, both[1].context);
      eglReleaseThread();
    });
  }
}

void game(int rounds, std::chrono::milliseconds on_host) {
  const Canvas screen(Profile::core, 256, 256);
  const GLuint sky = screen.painter(1, "sky");
  const GLuint water = screen.painter(rounds, "water");
  const GLuint text = screen.painter(2, nullptr);
  for (int frame = 0; frame < 20; ++frame) {
    paint(sky);
    const auto until = std::chrono::steady_clock::now() + on_host;
    while (std::chrono::steady_clock::now() < until) continue;
    paint(water);
    paint(text);
    screen.swap();
    glFinish();
  }
}

// It neither waits for its last pass nor releases its context, and a child exits before it does.
void abrupt() {
  const Canvas screen(Profile::core, side, side);
  paint(screen.painter(100, "last"));
  glFlush();
  if (fork() == 0) _exit(0);
  wait(nullptr);
}

void unflushed() {
  const Canvas screen(Profile::core, 4, 4);
  const std::array programs = {screen.painter(1, "even"), screen.painter(2, "odd")};
  for (size_t pass = 0; pass < 3000; ++pass) paint(programs[pass % 2]);
  screen.release();
  eglTerminate(screen.display);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  const std::map<std::string, void (*)()> scenarios = {{"core", [] { everything(Profile::core); }},
                                                       {"es", [] { everything(Profile::es); }},
                                                       {"own_state", own_state},
                                                       {"lists", lists},
                                                       {"reused_query", reused_query},
                                                       {"threads", threads},
                                                       {"slow_shader", [] { game(400, 0ms); }},
                                                       {"slow_host", [] { game(3, 30ms); }},
                                                       {"abrupt", abrupt},
                                                       {"unflushed", unflushed}};
  if (argc != 2 || !scenarios.contains(argv[1])) return 2;
  scenarios.at(argv[1])();
}
