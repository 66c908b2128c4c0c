// Reads DWARF's kinds of numbers. Past the end it gives zeros, and remembers that it failed.
#pragma once

#include <algorithm>
#include <cstring>

#include "unwind/cfi.hpp"

namespace skein::unwind {

class Cursor {
 public:
  Cursor(const Tables& tables, uint64_t address)
      : tables_(&tables), at_(address - tables.address), end_(tables.bytes.size()) {
    if (at_ > end_) fail();
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }
  [[nodiscard]] uint64_t address() const { return tables_->address + at_; }

  void fail() {
    has_failed_ = true;
    at_ = end_;
  }

  // The next bytes, as a cursor of their own.
  Cursor take(uint64_t size) {
    if (size > end_ - at_) fail();
    Cursor part = *this;
    if (!has_failed_) part.end_ = at_ += size;
    return part;
  }

  template <class Number>
  Number fixed() {
    Number number = 0;
    if (const Cursor part = take(sizeof number); !has_failed_) {
      std::memcpy(&number, tables_->bytes.data() + part.at_, sizeof number);
    }
    return number;
  }

  uint8_t byte() { return fixed<uint8_t>(); }
  uint64_t uleb() { return leb(false); }
  uint64_t sleb() { return leb(true); }

  // `encoding` is one of DW_EH_PE_*.
  uint64_t pointer(uint8_t encoding) {
    constexpr uint8_t relative_to_itself = 0x10;
    const uint64_t base = (encoding & 0x70) == relative_to_itself ? address() : 0;
    return base + number(encoding);
  }

  uint64_t number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x01:
        return uleb();
      case 0x02:
        return fixed<uint16_t>();
      case 0x03:
        return fixed<uint32_t>();
      case 0x09:
        return sleb();
      case 0x0a:
        return fixed<int16_t>();
      case 0x0b:
        return fixed<int32_t>();
      default:
        return fixed<uint64_t>();
    }
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (int shift = 7; shift < 64 + 7; shift += 7) {
      const uint8_t part = byte();
      value |= uint64_t{part & 0x7fU} << (shift - 7);
      if ((part & 0x80) != 0) continue;
      return is_signed && (part & 0x40) != 0 && shift < 64 ? value | UINT64_MAX << shift : value;
    }
    fail();
    return 0;
  }

  const Tables* tables_;
  uint64_t at_;
  uint64_t end_;
  bool has_failed_ = false;
};

}  // namespace skein::unwind
