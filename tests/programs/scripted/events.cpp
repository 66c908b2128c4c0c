// Steps that record.
#include <pthread.h>
#include <skein/skein.hpp>

#include <cerrno>
#include <skein/mutex.hpp>

#include "live/clock.hpp"
#include "programs/scripted/script.hpp"
#include "recorder/source.hpp"

namespace scripted {
namespace {

std::map<std::string, skein_id> ids;

// A static name, so that these take the quick way.
void spin(long count) {
  for (long i = 0; i < count; ++i) SKEIN_ZONE("spin");
}

// A kernel that has just run for a millisecond, as a GPU source reports one.
void kernel(const std::string& name, skein_id launch) {
  const skein::source::Queue queue = {{"Test", "device", 1}, "queue", 1};
  const int64_t start = skein::live::monotonic_ns();
  sleep_ms(1);
  const skein::source::Work work = {&queue, name.c_str(), start, skein::live::monotonic_ns(),
                                    launch};
  skein_source_gpu_op(&work, skein::live::GpuOpKind::kernel, 0);
}

// Says how many of these changed errno.
void check_errno(long rounds) {
  long changed = 0;
  for (long i = 0; i < rounds; ++i) {
    errno = EDOM;
    SKEIN_ZONE_END(SKEIN_ZONE_BEGIN("spin"));
    SKEIN_MARK("mark", skein::arg("i", i));
    changed += errno == EDOM ? 0 : 1;
  }
  say(std::to_string(changed) + " changed errno");
}

// Each at a site of its own, as a language binding makes them.
void sites(long count) {
  for (long i = 0; i < count; ++i) {
    const std::string name = "site " + std::to_string(i);
    skein_site site = {name.c_str(), nullptr, nullptr, "script.py", static_cast<uint32_t>(i), 0};
    skein_zone_end(skein_zone_begin(&site));
  }
}

}  // namespace

Verbs event_verbs() {
  return {
      {"spin", [](Step& step) { spin(step.number()); }},
      // Takes one mutex so often, and another of the same name once.
      {"locks",
       [](Step& step) {
         skein::Mutex<> one("twin");
         skein::Mutex<> other("twin");
         const std::scoped_lock outer(other);
         for (long i = step.number(); i > 0; --i) const std::scoped_lock inner(one);
       }},
      // For ever: so many zones, and a millisecond's rest.
      {"bursts",
       [](Step& step) {
         for (const long count = step.number();; sleep_ms(1)) spin(count);
       }},
      {"repeated-key",
       [](Step& /*step*/) {
         SKEIN_ZONE("zone", skein::arg("a", 1), skein::arg("b", 2), skein::arg("a", 3));
         SKEIN_MARK("mark", skein::arg("a", 1), skein::arg("b", 2), skein::arg("a", 3));
       }},
      {"zones",
       [](Step& step) {
         const std::string name = step.word();
         for (long i = step.number(); i > 0; --i) SKEIN_ZONE_DYNAMIC(name);
       }},
      {"in",
       [](Step& step) {
         const std::string name = step.word();
         SKEIN_ZONE_DYNAMIC(name);
         run_steps(step.rest());
       }},
      {"begin",
       [](Step& step) {
         const std::string name = step.word();
         ids[name] = SKEIN_ZONE_BEGIN_DYNAMIC(name);
       }},
      {"end", [](Step& step) { SKEIN_ZONE_END(ids[step.word()]); }},
      {"annotate",
       [](Step& step) {
         const skein_id zone = ids[step.word()];
         const std::string key = step.word();
         SKEIN_ZONE_ARGS(zone, skein::arg(key.c_str(), step.word()));
       }},
      {"async",
       [](Step& step) {
         const std::string name = step.word();
         ids[name] = SKEIN_ASYNC_BEGIN_DYNAMIC(name);
       }},
      {"async-end", [](Step& step) { SKEIN_ASYNC_END(ids[step.word()]); }},
      {"mark", [](Step& step) { SKEIN_MARK_DYNAMIC(step.word()); }},
      {"frame", [](Step& /*step*/) { SKEIN_FRAME(); }},
      {"long-name", [](Step& step) { SKEIN_ZONE_DYNAMIC(std::string(step.number(), 'n')); }},
      {"categories",
       [](Step& /*step*/) {
         SKEIN_ZONE_IN("render", "draw");
         SKEIN_ZONE_IN("render.shadow", "shadows");
         SKEIN_ZONE_IN("io", "read");
         SKEIN_ZONE("plain");
       }},
      {"kernel",
       [](Step& step) {
         const std::string name = step.word();
         kernel(name, ids[step.word()]);
       }},
      {"name", [](Step& step) { SKEIN_THREAD_NAME(step.word()); }},
      {"kernel-name", [](Step& step) { pthread_setname_np(pthread_self(), step.word().c_str()); }},
      {"errno", [](Step& step) { check_errno(step.number()); }},
      {"sites", [](Step& step) { sites(step.number()); }},
  };
}

}  // namespace scripted
