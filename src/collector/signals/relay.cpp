#include "collector/signals/relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include <sys/syscall.h>
#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "live/clock.hpp"

namespace skein::collector {
namespace {

// The time that a sender has to get from one process to the next.
constexpr int64_t grace_ns = 100'000'000;
// How much later than the witness this process may get to run.
constexpr int64_t longest_lag_ns = 1'000'000'000;

// Shared with the signal handler.
std::atomic<pid_t> recipient;
std::atomic<live::Bell*> bell_to_ring;
std::atomic<bool> interrupted;
int arrivals_pipe = -1;  // it stays open, since the handler stays
sigset_t inherited_as_ignored;

// All that one program sends to another. The rest tell of this process's own faults and I/O.
bool is_passed_on(int number) {
  constexpr std::array standard = {SIGABRT, SIGALRM, SIGCONT, SIGHUP,   SIGINT,   SIGIO,
                                   SIGPROF, SIGPWR,  SIGQUIT, SIGTERM,  SIGTSTP,  SIGURG,
                                   SIGUSR1, SIGUSR2, SIGXCPU, SIGWINCH, SIGVTALRM};
  return std::ranges::count(standard, number) > 0 || (number >= SIGRTMIN && number <= SIGRTMAX);
}

void send_to_thread(const SignalRelay::Arrival& arrival) {
  // A pipe that is full has thousands waiting, and signals may be merged.
  [[maybe_unused]] const ssize_t size = write(arrivals_pipe, &arrival, sizeof arrival);
}

void handle_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  // The kernel tells each process of its own limit.
  if (number != SIGCHLD && (number != SIGXCPU || info->si_code != SI_KERNEL))
    send_to_thread({number, {live::monotonic_ns(), info->si_code <= 0 ? info->si_pid : 0}});
  if ((number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM) &&
      sigismember(&inherited_as_ignored, number) == 0) {
    interrupted = true;
  }
  if (live::Bell* bell = bell_to_ring) bell->ring();
  errno = saved_errno;
}

// Returns whether it was ignored before.
bool handle(int number) {
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  struct sigaction earlier {};
  sigaction(number, &action, &earlier);
  return earlier.sa_handler == SIG_IGN;
}

sigset_t block_all() {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  return earlier;
}

// glibc takes this signal for itself when the first thread starts, and hides it from sigaction().
constexpr int glibcs_signal = 33;

void swap_glibcs_action(const SignalRelay::KernelAction* now, SignalRelay::KernelAction* earlier) {
  syscall(SYS_rt_sigaction, glibcs_signal, now, earlier, sizeof(uint64_t));
}

// The shell is waiting to see this process stop. It returns after SIGCONT.
void stop_likewise() {
  if (sigismember(&inherited_as_ignored, SIGTSTP) != 0) return;
  std::signal(SIGTSTP, SIG_DFL);
  kill(getpid(), SIGTSTP);
  // It is certain to have acted only once a thread that takes it has come back from the kernel.
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  block_all();
  handle(SIGTSTP);
}

}  // namespace

SignalRelay::SignalRelay() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error("create", "a pipe", errno);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  arrivals_ = File(ends[0], "a pipe");
  arrivals_pipe = ends[1];
  swap_glibcs_action(nullptr, &inherited_action_);
  inherited_mask_ = block_all();
  thread_ = std::thread([this, started = started_.get_future()] {
    started.wait();
    if (recipient != 0) run();
  });
  pthread_sigmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

SignalRelay::~SignalRelay() {
  if (witness_command_.empty()) started_.set_value();
  stop();
}

void SignalRelay::take_over() {
  block_all();
  sigemptyset(&inherited_as_ignored);
  for (int number = 1; number < NSIG; ++number) {
    if ((is_passed_on(number) || number == SIGCHLD) && handle(number))
      sigaddset(&inherited_as_ignored, number);
  }
}

void SignalRelay::hand_back() const {
  for (int number = 1; number < NSIG; ++number) {
    if (is_passed_on(number) || number == SIGCHLD)
      std::signal(number, sigismember(&inherited_as_ignored, number) != 0 ? SIG_IGN : SIG_DFL);
  }
  swap_glibcs_action(&inherited_action_, nullptr);
  pthread_sigmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

void SignalRelay::stand_beside(pid_t program, const std::vector<std::string>& command) {
  recipient = program;
  // With the program's words, it matches the same patterns of `pkill -f`.
  witness_command_ = command;
  witness_command_.emplace(witness_command_.begin(), witness_name);
  const std::future<void> stands = witness_stands_.get_future();
  started_.set_value();
  stands.wait();
}

void SignalRelay::start(live::Bell& bell) {
  bell_to_ring = &bell;
  // Only now, so that the program does not inherit it: a failed write is to be an error.
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

void SignalRelay::stop() {
  recipient = 0;
  if (!thread_.joinable()) return;
  send_to_thread({});
  thread_.join();
  if (witness_ == 0) return;
  // It may have been stopped. Unless it has been reaped, its pid is still its own.
  if (waitpid(witness_, nullptr, WNOHANG) != 0) return;
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
}

void SignalRelay::forget_bell() {
  bell_to_ring = nullptr;
}

bool SignalRelay::was_interrupted() {
  return interrupted;
}

void SignalRelay::run() {
  start_witness();
  witness_stands_.set_value();
  Arrival arrival;
  while (read(arrivals_.descriptor(), &arrival, sizeof arrival) == sizeof arrival &&
         recipient != 0) {
    // The shell would not prompt until the grace was over, and SIGCONT could overtake the stop.
    const int64_t deadline = arrival.sighting.time_ns + (arrival.number == SIGTSTP ? 0 : grace_ns);
    while (live::monotonic_ns() < deadline && recipient != 0) usleep(1000);
    const bool has_it = has_reached_program(arrival);
    if (const pid_t program = recipient; program != 0 && !has_it) kill(program, arrival.number);
    if (arrival.number == SIGTSTP) stop_likewise();
  }
}

void SignalRelay::start_witness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  line_ = File(ends[0], "a socket");
  const File its_end(ends[1], "a socket");
  const std::string path = installation() / "lib/skein" / witness_name;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_end.descriptor(), STDIN_FILENO);
  if (posix_spawn(&witness_, path.c_str(), &actions, nullptr, c_strings(witness_command_).data(),
                  c_strings({}).data()) != 0)
    witness_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  // It learns the program's pid from a question, whose answer is taken with the next one's.
  send_question();
}

void SignalRelay::send_question() {
  const pid_t program = recipient;
  if (witness_ != 0 && send(line_.descriptor(), &program, sizeof program, MSG_NOSIGNAL) > 0)
    ++unanswered_;
}

void SignalRelay::ask_witness() {
  send_question();
  constexpr int timeout_ms = 1000;
  pollfd answered = {line_.descriptor(), POLLIN, 0};
  for (Sightings fresh; unanswered_ > 0 && poll(&answered, 1, timeout_ms) > 0; --unanswered_) {
    if (read(line_.descriptor(), &fresh, sizeof fresh) != sizeof fresh) continue;
    for (size_t number = 0; number < fresh.size(); ++number) {
      if (fresh[number].time_ns == 0) continue;
      sightings_[number] = fresh[number];
      matched_at_ns_[number] = 0;
    }
  }
}

// One sighting explains all that had arrived when it was first asked for, and nothing later.
bool SignalRelay::has_reached_program(const Arrival& arrival) {
  const auto [time_ns, sender] = arrival.sighting;
  if (sender == recipient) return true;  // the program has signalled its parent or its group
  ask_witness();
  const Sighting& seen = sightings_[arrival.number];
  if (seen.time_ns == 0 || seen.sender != sender || time_ns - seen.time_ns > longest_lag_ns)
    return false;
  int64_t& matched_at_ns = matched_at_ns_[arrival.number];
  if (matched_at_ns == 0) matched_at_ns = live::monotonic_ns();
  return time_ns <= matched_at_ns;
}

}  // namespace skein::collector
