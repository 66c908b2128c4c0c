// Passes signals on to the recorded program, so that each reaches it once.
//
// A signal that comes to `skein record` does not tell who else has got it. The terminal and `kill`
// may send it to the whole process group, systemd and job schedulers to each process in turn, and
// `timeout` first to its child and then to the group. So a small process, the witness, stands
// beside the program. What has reached the witness too is taken to have reached the program.
#pragma once

#include <future>
#include <string>
#include <thread>
#include <vector>

#include "base/file.hpp"
#include "collector/signals/witness.hpp"
#include "live/bell.hpp"

namespace skein::collector {

// There is one at most, since it takes over this process's signals. Make it before the sampler,
// which follows all that this thread starts later, and would follow the witness.
class SignalRelay {
 public:
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  // Just before the fork. From here on signals are held back for the program.
  static void take_over();
  // In the child: gives each signal the action and the mask that this process was started with.
  void hand_back() const;
  // Returns once the witness stands, which must be before the program can catch a signal.
  void stand_beside(pid_t program, const std::vector<std::string>& command);
  // Its pid, from then on.
  [[nodiscard]] pid_t witness() const { return witness_; }
  // From here on signals are passed on, and each rings the bell, as does SIGCHLD.
  static void start(live::Bell& bell);
  // Once the program has been reaped. It ends the witness.
  void stop();
  // Before the bell is destroyed.
  static void forget_bell();

  // Whether a signal has asked this process to end.
  [[nodiscard]] static bool was_interrupted();

  using KernelAction = std::array<uint64_t, 4>;

  struct Arrival {
    int number = 0;  // 0 ends the relay's thread
    Sighting sighting;
  };

 private:
  void run();
  void start_witness();
  void send_question();
  void ask_witness();
  bool has_reached_program(const Arrival& arrival);

  sigset_t inherited_mask_{};
  KernelAction inherited_action_{};  // of glibc's own signal
  File arrivals_;                    // the reading end of the handler's pipe
  std::promise<void> started_;
  std::promise<void> witness_stands_;
  std::vector<std::string> witness_command_;
  std::thread thread_;

  // The thread's own.
  pid_t witness_ = 0;
  File line_;
  int unanswered_ = 0;
  Sightings sightings_;
  std::array<int64_t, NSIG> matched_at_ns_{};  // when each sighting first explained an arrival
};

}  // namespace skein::collector
