// A span in the tree of its trace, and what it is to become.
#pragma once

#include "formats/otlp/span.hpp"
#include "model/values.hpp"

namespace skein::otlp {

struct PlacedSpan {
  Span span;
  Key thread = 0;
  std::string_view service;
};

enum class Role : uint8_t {
  request,
  part,  // its events are activities of its owner
  step,  // its times have gone into the milestones of its owner
  batch,
  zone,
};

// Whose conventions the span of a request follows.
enum class Server : uint8_t { other, vllm, sglang, tgi };

// An activity that no event states, and that follows from attributes or from the spans below.
struct Milestone {
  std::string_view name;
  uint64_t date = 0;
  int64_t tokens = 1;
  bool is_averaged = false;
};

struct Node : PlacedSpan {
  Role role = Role::zone;
  EventId id = 0;
  Node* parent = nullptr;  // a file may make a span its own ancestor
  std::vector<Node*> children;
  Node* owner = nullptr;

  // Of a request.
  uint64_t number = 0;
  Server server = Server::other;
  std::vector<Milestone> milestones;
  bool was_aborted = false;
};

inline bool has(const Span& span, std::string_view attribute) {
  return find_arg(span.attributes, attribute) != nullptr;
}

}  // namespace skein::otlp
