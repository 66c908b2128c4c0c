// V8's CPU profile: a file of its own, or in pieces inside a trace.
#pragma once

#include <set>

#include "formats/chrome/paced_samples.hpp"
#include "formats/import/call_tree.hpp"
#include "formats/input.hpp"
#include "formats/json/node.hpp"

namespace skein::chrome {

class V8Profile {
 public:
  static constexpr int node_depth = 2;

  V8Profile(Import& import, PacedSamples samples)
      : import_(import), tree_(import), samples_(std::move(samples)) {}

  void start_at(std::string_view microseconds);
  void add_sample(int64_t node, std::optional<int64_t> since_last_ns);

  // Before the samples that name it or its callees.
  void add_node(const json::Node& node);
  void finish() { samples_.finish(); }

 private:
  Import& import_;
  CallTree tree_;
  PacedSamples samples_;
  std::set<int64_t> idle_nodes_;
  Nanos time_ = 0;
};

bool is_cpuprofile(const Input& input);
std::unique_ptr<Feed> open_cpuprofile(const Input& input);

}  // namespace skein::chrome
