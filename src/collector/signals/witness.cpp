// signal-witness: stands beside the recorded program, and notes the signals that come. It starts
// with all of them blocked. relay.hpp says what it is for.
#include "collector/signals/witness.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/base/old_glibc.hpp"
#include "live/clock.hpp"

int main() {
  skein::close_descriptors_from(STDIN_FILENO + 1);
  sigset_t all;
  sigfillset(&all);
  const int signals = signalfd(-1, &all, SFD_NONBLOCK);
  skein::collector::Sightings sightings;
  pid_t program = 0;
  pid_t followed_group = getpgrp();
  std::array<pollfd, 2> inputs = {{{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}}};
  constexpr int follow_interval_ms = 200;
  while (signals >= 0 && poll(inputs.data(), inputs.size(), follow_interval_ms) >= 0) {
    const bool is_asked = inputs[0].revents != 0;
    if (is_asked && read(STDIN_FILENO, &program, sizeof program) != sizeof program) return 0;
    for (signalfd_siginfo info{}; read(signals, &info, sizeof info) == sizeof info;)
      sightings[info.ssi_signo] = {skein::live::monotonic_ns(), static_cast<pid_t>(info.ssi_pid)};

    // What came to the old group may not have reached the program. One that has begun a session
    // cannot be followed there, and then the witness stands alone.
    if (const pid_t group = getpgid(program); program != 0 && group != followed_group) {
      if (setpgid(0, group) != 0) setpgid(0, 0);
      followed_group = group;
      sightings = {};
    }
    if (!is_asked) continue;
    if (write(STDIN_FILENO, &sightings, sizeof sightings) < 0) return 0;
    sightings = {};
  }
  return 1;
}
