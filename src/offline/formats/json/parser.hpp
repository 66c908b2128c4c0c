// Turns bounded pieces of JSON into nodes, with simdjson.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/json/node.hpp"

namespace skein::json {

// Values in a row, each followed by its descendants. It owns their texts.
struct Piece {
  std::string original;
  Arena arena;
  std::vector<Node> nodes = {{}};  // the first is an array of the values

  [[nodiscard]] const Node& values() const { return nodes[0]; }
  void clear();
};

class Parser {
 public:
  // So many bytes must be readable after a text.
  static constexpr size_t padding = 64;

  Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  // `text` is in brackets and must outlive the piece. Adds elements until one is not valid or the
  // array ends, but not the last one that it meets, since only the start of the next shows that an
  // element was whole. Returns where that last one starts, or 1 if it met none. `depth` is how many
  // levels of an element are expanded.
  size_t add_elements(std::string_view text, int depth, Piece& piece);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skein::json
