// Decides which spans are requests, which are parts of those, and which are only async zones.
#pragma once

#include <unordered_map>

#include "formats/import/import.hpp"
#include "formats/otlp/batches.hpp"
#include "formats/otlp/node.hpp"

namespace skein::otlp {

// What spans that were received must know of the recording around them.
struct Setting {
  bool expects_repeats = false;  // exporters send again what their own collector did not take
  bool has_generations = false;  // it has a language model's requests, which must not count twice
  uint64_t last_number = 0;      // of a request
};

class ToModel {
 public:
  // The import's `unix_offset` must be set.
  explicit ToModel(Import& import, Setting setting = {}) : import_(import), setting_(setting) {}

  // The spans of one trace.
  void add(std::vector<PlacedSpan> trace);
  void finish() { batches_.add_members_to(import_); }

 private:
  static Node* request_above(const Node& node);
  void find_roles(std::vector<Node>& nodes);
  void add_request(const Node& node);
  void add_batch(const Node& node);
  void add_activities(const Span& span, const Node& request);
  void add_zone(const Node& node);
  [[nodiscard]] Nanos time_of(uint64_t date) const;

  Import& import_;
  Setting setting_;
  Batches batches_;
  std::unordered_map<uint64_t, Node*> by_id_;  // during add()
};

}  // namespace skein::otlp
