// Recordings as an ordinary user makes them, with perf events and without.
#pragma once

#include <gmock/gmock.h>

#include "answers/support.hpp"
#include "support/scripted.hpp"

namespace skein::test {

// Goes before `skein record`. Without perf events, a seccomp filter refuses them as Docker's does.
Words as_ordinary_user(bool has_perf_events);
bool has_perf_events_here();

}  // namespace skein::test

#define REQUIRE_PERF_EVENTS_IF(wanted)                             \
  REQUIRE_TOOL(!(wanted) || ::skein::test::has_perf_events_here(), \
               "kernel.perf_event_paranoid of 2 or less")
