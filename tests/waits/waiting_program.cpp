// Waits in known ways. The first argument names a scene.
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// NOLINTBEGIN(misc-use-internal-linkage): the tests look for these names
std::mutex ledger_mutex;
struct Catalogue {
  std::array<char, 64> title{};
  std::shared_mutex lock;
} catalogue;
// NOLINTEND(misc-use-internal-linkage)

namespace {

void check(bool is_well) {
  if (!is_well) std::abort();
}

void send_byte(int descriptor) {
  check(write(descriptor, "x", 1) == 1);
}

[[gnu::always_inline]] inline bool receive_byte(int descriptor) {
  char byte = 0;
  return read(descriptor, &byte, 1) == 1;
}

[[gnu::always_inline]] inline void spin(Clock::duration length) {
  for (const Clock::time_point end = Clock::now() + length; Clock::now() < end;) {
    for (int i = 0; i < 20'000; ++i) asm volatile("");
  }
}

}  // namespace

#define NAMED extern "C" [[gnu::noinline]] void

NAMED burn_cpu(Clock::duration length) {
  spin(length);
}
NAMED take_nap(Clock::duration length) {
  std::this_thread::sleep_for(length);
}
NAMED wait_for_lock() {
  const std::scoped_lock lock(ledger_mutex);
}
NAMED sync_file(int file) {
  check(fsync(file) == 0);
}
NAMED ask_server(int socket) {
  char byte = 0;
  check(read(socket, &byte, 1) == 1);
}
NAMED read_pipe(int pipe) {
  char byte = 0;
  check(read(pipe, &byte, 1) == 1);
}
NAMED await_child(pid_t child) {
  check(waitpid(child, nullptr, 0) == child);
}
NAMED sleep_with_lock(Clock::duration length) {
  std::this_thread::sleep_for(length);
}
NAMED work_with_lock(Clock::duration length) {
  spin(length);
}
NAMED work_in_child(Clock::duration length) {
  std::this_thread::sleep_for(length);
}
NAMED read_index() {
  const std::shared_lock lock(catalogue.lock);
}

namespace {

// The truth, from the thread's own clocks.
class Stopwatch {
 public:
  void measure(const std::string& name, auto&& work) {
    const Times before = now();
    work();
    const Times after = now();
    const int64_t ran = after.ran - before.ran;
    const int64_t delayed = after.delayed - before.delayed;
    sums_[name].first += after.wall - before.wall - ran - delayed;
    sums_[name].second += delayed;
  }

  // A line for each name, with the time blocked and the time ready to run. The last has the time
  // run.
  void print() const {
    for (const auto& [name, sum] : sums_)
      std::printf("%s %ld %ld\n", name.c_str(), sum.first, sum.second);
    std::printf("running %ld 0\n", now().ran);
  }

 private:
  struct Times {
    int64_t wall = 0;
    int64_t ran = 0;
    int64_t delayed = 0;
  };

  static Times now() {
    Times times;
    std::ifstream("/proc/thread-self/schedstat") >> times.ran >> times.delayed;
    timespec cpu{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    times.ran = cpu.tv_sec * 1'000'000'000 + cpu.tv_nsec;
    times.wall = Clock::now().time_since_epoch().count();
    return times;
  }

  std::map<std::string, std::pair<int64_t, int64_t>> sums_;
};

std::array<int, 2> new_pipe() {
  std::array<int, 2> ends{};
  check(pipe(ends.data()) == 0);
  return ends;
}

std::array<int, 2> new_connection() {
  sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  check(listener >= 0 && client >= 0);
  check(bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, generic, &size) == 0 && connect(client, generic, size) == 0);
  std::printf("port %d 0\n", ntohs(address.sin_port));
  return {client, accept(listener, nullptr, nullptr)};
}

void answer_slowly(int questions, int answers, Clock::duration length) {
  while (receive_byte(questions)) {
    std::this_thread::sleep_for(length);
    send_byte(answers);
  }
}

// The first thread takes turns at each kind of wait.
void split(Clock::duration unit, const char* file_name) {
  const auto [questions, asking] = new_pipe();
  const auto [answers, answering] = new_pipe();
  if (fork() == 0) {
    close(asking);
    close(answers);
    answer_slowly(questions, answering, unit);
    _exit(0);
  }
  close(questions);
  close(answering);
  const auto [client, server] = new_connection();
  std::thread(answer_slowly, server, server, unit).detach();
  const std::array orders = new_pipe();
  const std::array held = new_pipe();
  std::thread([=] {
    pthread_setname_np(pthread_self(), "holder");
    while (receive_byte(orders[0])) {
      const std::scoped_lock lock(ledger_mutex);
      send_byte(held[1]);
      sleep_with_lock(2 * unit);
    }
  }).detach();
  const int file = open(file_name, O_WRONLY | O_CREAT, 0600);
  const std::string block(size_t{4} << 20, 'x');

  Stopwatch watch;
  for (const Clock::time_point end = Clock::now() + 2s; Clock::now() < end;) {
    burn_cpu(3 * unit);
    send_byte(orders[1]);
    receive_byte(held[0]);
    watch.measure("wait_for_lock", wait_for_lock);
    watch.measure("take_nap", [&] { take_nap(unit); });
    for (const Clock::time_point until = Clock::now() + unit; Clock::now() < until;) {
      check(pwrite(file, block.data(), block.size(), 0) > 0);
      watch.measure("sync_file", [&] { sync_file(file); });
    }
    send_byte(client);
    watch.measure("ask_server", [&, from = client] { ask_server(from); });
    send_byte(asking);
    watch.measure("read_pipe", [&, from = answers] { read_pipe(from); });
    const pid_t child = fork();
    if (child == 0) {
      work_in_child(unit);
      _exit(0);
    }
    watch.measure("await_child", [&] { await_child(child); });
  }
  watch.print();
}

// Among many idle workers, one waits for a mutex whose holder works, and one for a writer.
void server() {
  std::mutex mutex;
  std::condition_variable has_work;
  bool is_over = false;
  std::vector<std::jthread> pool;
  pool.reserve(40);
  while (pool.size() < 40) {
    pool.emplace_back([&] {
      std::unique_lock lock(mutex);
      has_work.wait(lock, [&] { return is_over; });
    });
  }
  std::atomic<int> held = 0;
  const auto await_both = [&] {
    while (held < 2) std::this_thread::sleep_for(1ms);
  };
  {
    const std::jthread holder([&] {
      pthread_setname_np(pthread_self(), "holder");
      const std::scoped_lock lock(ledger_mutex);
      ++held;
      work_with_lock(600ms);
    });
    const std::jthread writer([&] {
      pthread_setname_np(pthread_self(), "writer");
      const std::scoped_lock lock(catalogue.lock);
      ++held;
      sleep_with_lock(300ms);
    });
    await_both();
    const std::jthread reader(read_index);
    const std::jthread waiter(wait_for_lock);
  }
  const std::scoped_lock lock(mutex);
  is_over = true;
  has_work.notify_all();
}

// Makes the calls that a stop or a signal would cut short, until its input ends.
void touchy() {
  std::atomic<bool> is_over = false;
  std::atomic<int> disturbances = 0;
  const std::array ends = new_pipe();
  std::thread([=] {
    for (std::array<char, 4096> room; read(ends[0], room.data(), room.size()) > 0;) {
    }
  }).detach();
  const auto repeat = [&](auto is_undisturbed) {
    return std::jthread([&, is_undisturbed] {
      while (!is_over) disturbances += is_undisturbed() ? 0 : 1;
    });
  };
  {
    const std::string large(size_t{1} << 20, 'x');
    const std::jthread writer =
        repeat([&] { return write(ends[1], large.data(), large.size()) == std::ssize(large); });
    const std::jthread poller = repeat([set = epoll_create1(0)] {
      epoll_event event{};
      spin(200us);
      return epoll_wait(set, &event, 1, 1) == 0;
    });
    const std::jthread listener = repeat([] {
      sigset_t all;
      sigfillset(&all);
      const timespec timeout = {0, 300'000};
      return sigtimedwait(&all, nullptr, &timeout) < 0 && errno == EAGAIN;
    });
    std::printf("ready\n");
    std::fflush(stdout);
    while (receive_byte(STDIN_FILENO)) {
    }
    is_over = true;
  }
  std::printf("%d disturbances\n", disturbances.load());
}

// Between two calls of poll, the memory of its argument names another file.
void reused_memory() {
  const int pipe = new_pipe()[0];
  const int other = open("/dev/zero", O_RDONLY);
  pollfd entry{};
  for (int round = 0; round < 5000; ++round) {
    entry = {pipe, POLLIN, 0};
    const timespec timeout = {0, 100'000};
    check(ppoll(&entry, 1, &timeout, nullptr) == 0);
    entry.fd = other;
    asm volatile("" ::"r"(&entry) : "memory");
    spin(100us);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "split") split(std::stoi(words.at(1)) * 1us, words.at(2).c_str());
  if (words[0] == "server") server();
  if (words[0] == "touchy") touchy();
  if (words[0] == "reused_memory") reused_memory();
  for (int i = 0; words[0] == "churn" && i < 500; ++i) std::thread(burn_cpu, 500us).join();
}
