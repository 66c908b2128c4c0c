// A hash that is equal in every run and on every machine: 64-bit FNV-1a.
#pragma once

#include <cstdint>
#include <span>

namespace skein::capture {

class Hash {
 public:
  void add(const void* data, size_t size) {
    for (const uint8_t byte : std::span(static_cast<const uint8_t*>(data), size)) {
      value_ = (value_ ^ byte) * 0x100'0000'01b3;
    }
  }

  void add(uint64_t number) { add(&number, sizeof number); }

  [[nodiscard]] uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0xcbf2'9ce4'8422'2325;
};

}  // namespace skein::capture
