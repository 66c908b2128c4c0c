#include "recorder/traceparent.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace skein::recorder {
namespace {

class Scanner {
 public:
  explicit Scanner(const char* text) : at_(text) {}

  uint64_t number(int digits) {
    uint64_t value = 0;
    for (; digits > 0 && is_valid; --digits) {
      const char c = *at_;
      const bool is_letter = c >= 'a' && c <= 'f';
      is_valid = is_letter || (c >= '0' && c <= '9');
      value = value << 4 | static_cast<uint64_t>(is_letter ? c - 'a' + 10 : c - '0');
      at_ += is_valid ? 1 : 0;
    }
    return value;
  }

  Scanner& dash() {
    is_valid = is_valid && *at_++ == '-';
    return *this;
  }

  [[nodiscard]] const char* rest() const { return at_; }

  bool is_valid = true;

 private:
  const char* at_;
};

}  // namespace

TraceParent parse_traceparent(const char* header) {
  constexpr const char* blanks = " \t";
  Scanner scanner(header + std::strspn(header, blanks));
  const uint64_t version = scanner.number(2);
  const TraceParent parent = {scanner.dash().number(16), scanner.number(16),
                              scanner.dash().number(16), (scanner.dash().number(2) & 1) != 0};
  if (!scanner.is_valid || version == 0xff || (parent.trace_high | parent.trace_low) == 0)
    return {};
  // A later version may have more fields.
  const char* rest = scanner.rest();
  const bool ends_well = rest[std::strspn(rest, blanks)] == '\0' || (version != 0 && *rest == '-');
  return ends_well && parent.span != 0 ? parent : TraceParent{};
}

void write_traceparent(const TraceParent& parent, char* buffer) {
  std::snprintf(buffer, 56, "00-%016" PRIx64 "%016" PRIx64 "-%016" PRIx64 "-%02x",
                parent.trace_high, parent.trace_low, parent.span, parent.is_sampled ? 1 : 0);
}

}  // namespace skein::recorder
