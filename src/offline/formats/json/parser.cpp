#include "formats/json/parser.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "formats/limits.hpp"

namespace skein::json {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::SUCCESS;
using Kind = Node::Kind;

static_assert(Parser::padding >= simdjson::SIMDJSON_PADDING);

std::string_view trimmed(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

// It only has to be sure of a no: the scanner then looks exactly.
bool may_be_too_deep(std::string_view original) {
  if (original.size() < limits::nesting) return false;
  uint64_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < original.size() && depth + 8 < limits::nesting; ++i) {
    const char c = original[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth + 8 >= limits::nesting;
}

// Each method returns false for what is not valid.
class Flattener {
 public:
  // What does not lie in the piece's original comes from the scanner, which has checked its depth.
  Flattener(Piece& piece, std::string_view text)
      : nodes_(piece.nodes),
        arena_(piece.arena),
        checks_depth_(text.data() == piece.original.data()),
        has_escapes_(text.find('\\') != std::string_view::npos) {}

  // Most values are plain, and take no call.
  [[gnu::always_inline]] bool add(ondemand::value& value, std::string_view key, int depth) {
    const std::string_view token = trimmed(value.raw_json_token());
    if (token.empty()) return false;
    const char first = token[0];
    if (first == '{' || first == '[') return add_nested(value, first, key, depth);
    Node& node = nodes_.emplace_back();
    node.key = key;
    if (first != '"') {
      node.text = token;
      node.kind = Kind::scalar;
      return first != ',' && first != ':' && first != '}' && first != ']';
    }
    if (token.size() < 2 || token.back() != '"') return false;
    node.text = {token.data() + 1, token.size() - 2};
    node.kind = Kind::string;
    return !has_escapes_ || unescape(value, node.text);
  }

 private:
  bool unescape(ondemand::value& value, std::string_view& text) {
    if (text.find('\\') == std::string_view::npos) return true;
    if (value.get(text) != SUCCESS) return false;
    text = arena_.copy(text);
    return true;
  }

  [[gnu::noinline]] bool add_nested(ondemand::value& value, char bracket, std::string_view key,
                                    int depth) {
    if (bracket == '{') {
      ondemand::object object;
      return value.get(object) == SUCCESS &&
             add_container(object, {key, {}, 0, Kind::object}, depth);
    }
    ondemand::array array;
    return value.get(array) == SUCCESS && add_container(array, {key, {}, 0, Kind::array}, depth);
  }

  bool add_container(auto& container, Node node, int depth) {
    if (depth == 0) {
      if (container.raw_json().get(node.text) != SUCCESS) return false;
      // The JSON may run on to the next token.
      while (!node.text.empty() && !node.text.ends_with(']') && !node.text.ends_with('}'))
        node.text.remove_suffix(1);
      nodes_.push_back(node);
      return !checks_depth_ || !may_be_too_deep(node.text);
    }
    const size_t place = nodes_.size();
    nodes_.push_back(node);
    for (auto child : container) {
      if (child.error() != SUCCESS || !add_child(child.value_unsafe(), depth - 1)) return false;
    }
    nodes_[place].descendants = static_cast<uint32_t>(nodes_.size() - place - 1);
    return true;
  }

  bool add_child(ondemand::value& element, int depth) { return add(element, {}, depth); }

  [[gnu::always_inline]] bool add_child(ondemand::field& member, int depth) {
    const char* const first = member.key().raw();
    const char* last = first;
    while (*last != '"' && *last != '\\') ++last;
    std::string_view key(first, last - first);
    if (*last == '\\') {
      if (member.unescaped_key().get(key) != SUCCESS) return false;
      key = arena_.copy(key);
    }
    return add(member.value(), key, depth);
  }

  std::vector<Node>& nodes_;
  Arena& arena_;
  bool checks_depth_;
  bool has_escapes_;
};

}  // namespace

void Piece::clear() {
  arena.clear();
  nodes.assign(1, {});
}

struct Parser::State {
  ondemand::parser parser;
};

Parser::Parser() : state_(std::make_unique<State>()) {}
Parser::~Parser() = default;

size_t Parser::add_elements(std::string_view text, int depth, Piece& piece) {
  ondemand::document document;
  ondemand::array elements;
  if (state_->parser.iterate(text.data(), text.size(), text.size() + padding).get(document) !=
          SUCCESS ||
      document.get(elements) != SUCCESS)
    return 1;

  Flattener flattener(piece, text);
  size_t last_start = 1;
  size_t nodes_before = piece.nodes.size();
  for (auto element : elements) {
    if (element.error() != SUCCESS) break;
    ondemand::value value = element.value_unsafe();
    last_start = value.raw_json_token().data() - text.data();
    nodes_before = piece.nodes.size();
    if (!flattener.add(value, {}, depth)) break;
  }
  piece.nodes.resize(nodes_before);
  piece.nodes[0].descendants = static_cast<uint32_t>(nodes_before - 1);
  return last_start;
}

}  // namespace skein::json
