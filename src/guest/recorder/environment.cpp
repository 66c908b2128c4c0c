#include "recorder/environment.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace skein::recorder {
namespace {

void for_each_change(const char* changes, auto&& visit) {
  for (; *changes != '\0'; changes += std::strlen(changes) + 1) visit(changes);
}

}  // namespace

EnvironmentCopy::EnvironmentCopy(const char* changes) {
  char** const inherited = environ;
  size_t inherited_count = 0;
  while (inherited != nullptr && inherited[inherited_count] != nullptr) ++inherited_count;
  bytes_ = (inherited_count + 1) * sizeof(char*);
  for_each_change(changes, [&](const char* /*change*/) { bytes_ += sizeof(char*); });
  void* memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;

  char** next = entries_ = static_cast<char**>(memory);
  for (size_t i = 0; i < inherited_count; ++i) {
    bool is_replaced = false;
    for_each_change(changes, [&](const char* change) {
      is_replaced |= std::strncmp(inherited[i], change, std::strcspn(change, "=") + 1) == 0;
    });
    if (!is_replaced) *next++ = inherited[i];
  }
  for_each_change(changes, [&](const char* change) { *next++ = const_cast<char*>(change); });
}

EnvironmentCopy::~EnvironmentCopy() {
  if (entries_ != nullptr) munmap(entries_, bytes_);
}

void EnvironmentCopy::install() {
  if (entries_ != nullptr)
    __atomic_store_n(&environ, std::exchange(entries_, nullptr), __ATOMIC_RELEASE);
}

}  // namespace skein::recorder
