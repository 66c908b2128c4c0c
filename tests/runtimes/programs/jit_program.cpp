// Generates one function, which calls what it is given, and lists it as its arguments say. They
// are steps, which it takes in order after printing its pid.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string>

namespace {

#if defined(__x86_64__)
// push rbp; mov rbp, rsp; call rdi; pop rbp; ret
constexpr auto instructions =
    std::to_array<uint8_t>({0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3});
#else
// stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret
constexpr auto instructions =
    std::to_array<uint32_t>({0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0});
#endif

uint64_t now_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void spin() {
  const uint64_t end = now_on(CLOCK_THREAD_CPUTIME_ID) + 100'000'000;
  while (now_on(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (volatile int i = 0; i < 100'000;) i = i + 1;
  }
}

}  // namespace

extern "C" {
[[gnu::noinline]] void first_work() {
  spin();
  asm volatile("nop");
}

[[gnu::noinline]] void second_work() {
  spin();
}
}

namespace {

class Program {
 public:
  Program() {
    std::memcpy(code_, instructions.data(), sizeof instructions);
    __builtin___clear_cache(code_, code_ + sizeof instructions);
  }

  bool take(const std::string& step) {
    const std::string word = step.substr(0, step.find('='));
    const std::string value = step.substr(step.find('=') + 1);
    if (word == "first" || word == "second") {
      reinterpret_cast<void (*)(void (*)())>(code_)(word == "first" ? first_work : second_work);
      return true;
    }
    if (word.starts_with("-XX:")) return true;
    if (word == "load")
      return mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE, open(value.c_str(), O_RDONLY), 0) !=
             MAP_FAILED;
    if (word == "rest") return usleep(700'000) == 0;
    if (word == "own-tmp") return mount("tmpfs", "/tmp", "tmpfs", 0, nullptr) == 0;
    if (word == "map") return write_map("a", value);
    if (word == "new-map") return write_map("w", value);
    if (word == "link-map") return symlink(value.c_str(), map_path_.c_str()) == 0;
    if (word == "give-map-away") return chown(map_path_.c_str(), 12345, 12345) == 0;
    if (word == "age-map") {
      const std::array<timespec, 2> long_ago = {{{1000, 0}, {1000, 0}}};
      return utimensat(AT_FDCWD, map_path_.c_str(), long_ago.data(), 0) == 0;
    }
    if (word == "open-dump") return open_dump(value);
    if (word == "dump") return add_to_dump(value);
    return word == "flush-dump" && write(dump_, held_.data(), held_.size()) > 0;
  }

 private:
  template <class Number>
  void hold(std::initializer_list<Number> numbers) {
    held_.append(reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number));
  }

  bool write_map(const char* mode, const std::string& name) const {
    FILE* map = std::fopen(map_path_.c_str(), mode);
    if (map == nullptr) return false;
    std::fprintf(map, "%p %zx %s\n", static_cast<void*>(code_), sizeof instructions, name.c_str());
    return std::fclose(map) == 0;
  }

  bool open_dump(const std::string& folder) {
    dump_ = open((folder + "/jit-" + std::to_string(getpid()) + ".dump").c_str(), O_CREAT | O_RDWR,
                 0600);
    hold<uint32_t>({0x4a695444, 1, 40, 0, 0, static_cast<uint32_t>(getpid())});
    hold<uint64_t>({now_on(CLOCK_MONOTONIC), 0});
    return dump_ >= 0 &&
           mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump_, 0) != MAP_FAILED;
  }

  bool add_to_dump(const std::string& name) {
    const auto start = reinterpret_cast<uint64_t>(code_);
    hold<uint32_t>({0, static_cast<uint32_t>(56 + name.size() + 1 + sizeof instructions)});
    hold<uint64_t>({now_on(CLOCK_MONOTONIC), 0, start, start, sizeof instructions, held_.size()});
    held_.append(name.c_str(), name.size() + 1).append(code_, sizeof instructions);
    return true;
  }

  char* code_ = static_cast<char*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::string map_path_ = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  int dump_ = -1;
  std::string held_;
};

}  // namespace

int main(int count, char** steps) {
  std::printf("%d\n", getpid());
  Program program;
  for (int i = 1; i < count; ++i) {
    if (program.take(steps[i])) continue;
    std::perror(steps[i]);
    return 1;
  }
}
