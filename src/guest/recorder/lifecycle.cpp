// How a process comes into a session and leaves it: as libskein loads, through <skein/session.h>,
// and at exit.
#include <fcntl.h>
#include <pthread.h>
#include <skein/session.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "live/requests.hpp"
#include "recorder/environment.hpp"
#include "recorder/family.hpp"
#include "recorder/guards.hpp"
#include "recorder/held_session.hpp"
#include "recorder/lane.hpp"
#include "recorder/lifecycle.hpp"
#include "recorder/source.hpp"
#include "recorder/spawn.hpp"

namespace skein::recorder {
namespace {

// Has this thread notice that a session has opened or closed.
void touch_lane() {
  const Lane::Entry entry(Lane::Purpose::detail);
}

// An exit handler and a library's destructor run in either order, by how the library was loaded.
// Whichever is second comes after all of the program's own static destructors.
std::atomic<int> exit_stages_left = 2;
int exit_status = 0;

void pass_exit_stage() {
  if (--exit_stages_left != 0) return;
  skein_source_process_ends();
  if (const Lane::Entry lane{Lane::Purpose::detail}) lane->note_exit(exit_status);
  // So that the file is whole by the time that the program's parent goes on to read it.
  if (const HeldSession session; session && session->header().wants_farewell != 0) {
    live::ask(session->header(), live::farewell_request);
  }
}

[[gnu::destructor]] void on_unload() {
  pass_exit_stage();
}

// Call it only while Uninterrupted.
bool enter(const char* address, bool is_own) {
  Session* session = Session::open(address, is_own);
  if (session == nullptr) return false;
  if (!open_session(session)) {
    if (is_own) live::ask(session->header(), live::stop_request);
    session->release();
    return false;
  }
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    on_exit(
        [](int status, void* /*unused*/) {
          exit_status = status;
          pass_exit_stage();
        },
        nullptr);
  });
  return true;
}

bool can_open_buffers(const char* address) {
  const char* colon = std::strchr(address, ':');
  return colon != nullptr && faccessat(AT_FDCWD, colon + 1, R_OK | W_OK, AT_EACCESS) == 0;
}

const char* address_in(const CollectorReply& reply) {
  return reply.data() + std::strlen(live::session_variable) + 1;
}

void enter_for_output(const char* path) {
  // The environment comes to point into it.
  static CollectorReply reply;
  // A session that is joined may close just then.
  for (int attempt = 0; attempt < 3; ++attempt) {
    const int error = spawn_collector(path, secure_getenv("SKEIN_OPTIONS"), true, reply);
    if (error != 0 && error != EIO) {
      dprintf(STDERR_FILENO,
              "skein: SKEIN_OUTPUT is ignored, since the collector cannot be started: %s; put "
              "`skein` on the PATH\n",
              std::strerror(error));
    }
    if (error != 0) return;
    if (enter(address_in(reply), false)) return EnvironmentCopy(reply.data()).install();
  }
}

// Before the constructors of whatever links against libskein.
[[gnu::constructor]] void on_load() {
  join_as_environment_says();
}

}  // namespace

void join_as_environment_says() {
  static constinit std::atomic<bool> was_called = false;
  if (was_called.exchange(true)) return;
  const char* address = secure_getenv(live::session_variable);
  const char* output = secure_getenv("SKEIN_OUTPUT");
  if (address == nullptr && (output == nullptr || *output == '\0')) return tell_of_exclusion();
  {
    const Uninterrupted uninterrupted;
    // Even if that session is over: a straggler must not replace its trace by a new one.
    if (address != nullptr) {
      if (!enter(address, false) && !can_open_buffers(address)) tell_of_exclusion();
    } else {
      enter_for_output(output);
    }
  }
  // Puts the process in the trace, even if it records nothing.
  touch_lane();
}

}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

int skein_start(const char* path, const char* options) {
  if (path == nullptr) return EINVAL;
  touch_lane();
  if (HeldSession()) return EBUSY;
  {
    const Uninterrupted uninterrupted;
    CollectorReply reply;
    if (const int error = spawn_collector(path, options, false, reply); error != 0) return error;
    if (!enter(address_in(reply), true)) return HeldSession() ? EBUSY : ENOMEM;
  }
  touch_lane();
  return 0;
}

int skein_stop() {
  const HeldSession session;
  if (!session || !session->is_own()) return ENOENT;
  live::Header& header = session->header();
  const bool was_closed = header.gate.is_closed();
  if (const Lane::Entry lane{Lane::Purpose::detail}) lane->note_kernel_name();
  const bool is_whole = was_closed || live::ask(header, live::stop_request);
  {
    const Uninterrupted uninterrupted;
    close_session(session.get());
  }
  touch_lane();
  return is_whole ? 0 : ETIMEDOUT;
}

int skein_snapshot() {
  const HeldSession session;
  if (!session || session->header().gate.is_closed()) return ENOENT;
  if (!live::ask(session->header(), live::snapshot_request)) return ETIMEDOUT;
  return session->header().snapshot_failed ? EIO : 0;
}
