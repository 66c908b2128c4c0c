// Weights by stack, in a form that can be turned around and cut at a function.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "formats/flame/boxes.hpp"
#include "view/chapters/numbering.hpp"

namespace skein::view {

class CallTree {
 public:
  using Node = uint32_t;
  using Name = uint32_t;
  static constexpr Node root = 0;

  enum class Shape : uint8_t { plain, inverted, callers, callees };

  Name name(std::string_view text);
  Node child(Node parent, Name name);
  Node child(Node parent, std::string_view text) { return child(parent, name(text)); }
  // To the stack that ends there, in this run or in the one that it is compared with.
  void add(Node node, uint64_t weight, bool is_of_base = false);

  // Callers and callees are those of the outermost call of that function in each stack.
  void reshape(Shape shape, std::string_view function);
  [[nodiscard]] std::vector<flame::Box> boxes() const;

 private:
  struct Call {
    Node parent = root;
    Name name = 0;
    std::array<uint64_t, 2> weights{};
  };

  std::vector<Call> calls_ = {{}};  // each after its parent
  Numbering children_;
  std::deque<std::string> names_;  // printable
  std::unordered_map<std::string_view, Name> name_numbers_;
};

}  // namespace skein::view
