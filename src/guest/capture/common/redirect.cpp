#include "capture/common/redirect.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace skein::capture {
namespace {

uintptr_t number_of(const void* address) {
  return reinterpret_cast<uintptr_t>(address);
}

// Writes to the loader's tables, which are mostly read-only.
class OwnMemory {
 public:
  OwnMemory() = default;
  OwnMemory(const OwnMemory&) = delete;
  OwnMemory& operator=(const OwnMemory&) = delete;
  ~OwnMemory() { close(descriptor_); }

  // The file ignores protection, but a hardened process or kernel refuses it.
  bool write(const dl_phdr_info& library, const void* place, uintptr_t value) const {
    return pwrite(descriptor_, &value, sizeof value, reinterpret_cast<off_t>(place)) ==
               sizeof value ||
           write_past_protection(library, const_cast<void*>(place), value);
  }

 private:
  // Another thread may be loading the library, and be about to protect the page. So the value goes
  // through a pipe, which fails where a store would crash, and only a page that is protected
  // already is opened.
  static bool write_past_protection(const dl_phdr_info& library, void* place, uintptr_t value) {
    int protection = PROT_READ;
    for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      const bool holds = number_of(place) - library.dlpi_addr - segment.p_vaddr < segment.p_memsz;
      if (segment.p_type == PT_LOAD && holds && (segment.p_flags & PF_X) != 0)
        protection |= PROT_EXEC;
    }
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
    const auto pass = [&] {
      return ::write(ends[1], &value, sizeof value) > 0 && read(ends[0], place, sizeof value) > 0;
    };
    void* page = static_cast<char*>(place) - number_of(place) % getpagesize();
    bool is_written = pass();
    if (!is_written && mprotect(page, 1, protection | PROT_WRITE) == 0) {
      is_written = pass();
      mprotect(page, 1, protection);
    }
    for (const int end : ends) close(end);
    return is_written;
  }

  int descriptor_ = ::open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
};

// The tables of one loaded library.
class Linkage {
 public:
  explicit Linkage(const dl_phdr_info& library) : base_(library.dlpi_addr) {
    for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at<ElfW(Dyn)>(segment.p_vaddr); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_RELACOUNT) relative_ = entry->d_un.d_val;
        if (entry->d_tag == DT_GNU_HASH) gnu_hash_ = entry->d_un.d_val;
        if (entry->d_tag < DT_NUM) values_[entry->d_tag] = entry->d_un.d_val;
      }
    }
  }

  [[nodiscard]] std::span<const ElfW(Sym)> symbols() const {
    return {at<ElfW(Sym)>(values_[DT_SYMTAB]), symbol_count()};
  }

  // Without most of those that name no symbol.
  [[nodiscard]] std::array<std::span<const ElfW(Rela)>, 2> relocations() const {
    const auto table = [&](int address, int size) {
      return std::span(at<ElfW(Rela)>(values_[address]), values_[size] / sizeof(ElfW(Rela)));
    };
    return {table(DT_RELA, DT_RELASZ).subspan(relative_), table(DT_JMPREL, DT_PLTRELSZ)};
  }

 private:
  // The loader has made some addresses absolute.
  template <class T>
  [[nodiscard]] const T* at(uintptr_t address) const {
    return reinterpret_cast<const T*>(address < base_ ? base_ + address : address);
  }

  // Only the hash tables tell it. GNU's has a header, a filter, and buckets that give the starts of
  // chains, whose last members are odd.
  [[nodiscard]] size_t symbol_count() const {
    if (gnu_hash_ == 0) return values_[DT_HASH] == 0 ? 0 : at<uint32_t>(values_[DT_HASH])[1];
    const auto* header = at<uint32_t>(gnu_hash_);
    const uint32_t first = header[1];
    const std::span buckets(header + 4 + header[2] * sizeof(ElfW(Addr)) / 4, header[0]);
    uint32_t last = buckets.empty() ? 0 : std::ranges::max(buckets);
    if (last < first) return 0;
    while ((buckets.data() + buckets.size())[last - first] % 2 == 0) ++last;
    return last + 1;
  }

  uintptr_t base_;
  std::array<uintptr_t, DT_NUM> values_{};
  uintptr_t gnu_hash_ = 0;
  size_t relative_ = 0;
};

class Job {
 public:
  explicit Job(std::span<const Redirection> redirections) : redirections_(redirections) {}

  // For all binding that is still to come.
  void move_symbols(const dl_phdr_info& library) {
    for (const ElfW(Sym) & symbol : Linkage(library).symbols()) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      replace(library, &symbol.st_value, library.dlpi_addr + symbol.st_value, library.dlpi_addr);
    }
  }

  // For what is bound already. A slot may be part of a variable, which sanitizers would guard.
  __attribute__((no_sanitize("address", "thread"))) void rebind(const dl_phdr_info& library) {
    for (const std::span<const ElfW(Rela)> table : Linkage(library).relocations()) {
      for (const ElfW(Rela) & each : table) {
        if (ELF64_R_SYM(each.r_info) == 0 || each.r_offset % sizeof(void*) != 0) continue;
        const auto* slot = reinterpret_cast<const uintptr_t*>(library.dlpi_addr + each.r_offset);
        replace(library, slot, *slot, 0);
      }
    }
  }

  template <auto step>
  bool everywhere() {
    dl_iterate_phdr(
        [](dl_phdr_info* library, size_t /*size*/, void* job) {
          (static_cast<Job*>(job)->*step)(*library);
          return 0;
        },
        this);
    return is_sound_;
  }

 private:
  void replace(const dl_phdr_info& library, const void* place, uintptr_t function, uintptr_t base) {
    for (const Redirection& one : redirections_) {
      if (function == 0 || function != number_of(one.function)) continue;
      is_sound_ &= memory_.write(library, place, number_of(one.replacement) - base);
    }
  }

  std::span<const Redirection> redirections_;
  OwnMemory memory_;
  bool is_sound_ = true;
};

}  // namespace

bool redirect(std::span<const Redirection> redirections) {
  Job job(redirections);
  return job.everywhere<&Job::move_symbols>() && job.everywhere<&Job::rebind>();
}

}  // namespace skein::capture
