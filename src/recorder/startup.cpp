// Joins the session that the environment names, before any constructor of a library's users runs.
#include <cstdlib>

#include "recorder/guards.hpp"
#include "recorder/lane.hpp"

namespace skein::recorder {
namespace {

void note_exit(int status, void* /*unused*/) {
  if (const Lane::Entry lane{Lane::Purpose::detail}) lane->note_exit(status);
}

[[gnu::constructor]] void join_inherited_session() {
  const char* address = secure_getenv(live::session_variable);
  if (address == nullptr) return;
  {
    const Uninterrupted uninterrupted;
    Session* session = Session::open(address);
    if (session == nullptr) return;
    if (!open_session(session)) return session->release();
    on_exit(note_exit, nullptr);
  }
  // Puts the process in the trace, even if it records nothing.
  const Lane::Entry announce(Lane::Purpose::detail);
}

}  // namespace
}  // namespace skein::recorder
