#include "model/findings.hpp"

namespace skein {
namespace {

// Past this many, a known kind counts under its first detail: memory must not grow with events.
constexpr size_t max_distinct = 200;

}  // namespace

void Findings::add(std::string_view kind, uint64_t count, std::string_view detail, bool derived) {
  if (count == 0) return;
  Finding* same_kind = nullptr;
  for (Finding& known : all_) {
    if (known.kind != kind || known.derived != derived) continue;
    if (known.detail == detail) {
      known.count += count;
      return;
    }
    if (same_kind == nullptr) same_kind = &known;
  }
  if (same_kind != nullptr && all_.size() >= max_distinct) {
    same_kind->count += count;
  } else {
    all_.push_back({std::string(kind), count, std::string(detail), derived});
  }
}

}  // namespace skein
