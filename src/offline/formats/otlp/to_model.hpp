// Decides which spans are requests, which are parts of those, and which are only async zones.
#pragma once

#include <unordered_map>

#include "formats/import/import.hpp"
#include "formats/otlp/span.hpp"

namespace skein::otlp {

struct PlacedSpan {
  Span span;
  Key thread = 0;
};

class ToModel {
 public:
  // The import's `unix_offset` must be set.
  explicit ToModel(Import& import) : import_(import) {}

  // The spans of one trace.
  void add(std::vector<PlacedSpan> trace);

 private:
  enum class Role : uint8_t { request, part, zone };

  struct Node : PlacedSpan {
    Role role = Role::zone;
    EventId id = 0;
    uint64_t number = 0;  // of a request
    Node* parent = nullptr;
    Node* owner = nullptr;  // the request that it is a part of
  };

  static Node* request_above(const Node& node);
  void find_roles(std::vector<Node>& nodes);
  void add_request(const Node& node);
  void add_activities(const Span& span, const Node& request);
  void add_zone(const Node& node);
  [[nodiscard]] Nanos time_of(uint64_t date) const;

  Import& import_;
  uint64_t unnumbered_ = 0;
};

}  // namespace skein::otlp
