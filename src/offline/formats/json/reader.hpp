// Streams JSON of any size, as real programs write it: cut short, with log lines around it, with
// NaN, and with strings that were never escaped.
#pragma once

#include <functional>
#include <set>

#include "formats/input.hpp"
#include "formats/json/parser.hpp"
#include "formats/json/scanner.hpp"
#include "model/findings.hpp"

namespace skein::json {

// Where in a text the first object or array of objects begins, after any lines of other text.
std::optional<size_t> find_document(std::string_view text);

// The keys of the first object in such a text, as far as the text goes.
using Keys = std::set<std::string_view>;
Keys first_keys(std::string_view text);

// Each method reads the value that comes next, and skips one of another type.
class Reader {
 public:
  explicit Reader(const Input& input) : input_(input), scanner_(input.file) {}

  // Moves to the next value at the top level and returns its first byte, or 0 at the end.
  char next_document();
  // The first byte of the next value.
  int peek() { return scanner_.peek_token(); }

  // Calls visit(key), which has to read or skip the value.
  void each_member(const std::function<void(const std::string& key)>& visit);
  // The same for each element, for the few arrays whose elements are huge.
  void each_large_element(const std::function<void()>& visit);

  // `depth` is how many levels of each element are expanded. The next elements are parsed on
  // another thread meanwhile.
  using Visitor = std::function<void(const Node& element)>;
  void each_element(int depth, const Visitor& visit);
  // The same for values that follow one another without brackets, to the end of the file.
  void each_line(int depth, const Visitor& visit);

  // Valid until the next call.
  const Node& small_value(int depth);
  void skip_value();

  [[nodiscard]] uint64_t offset() const { return scanner_.offset(); }
  void seek(uint64_t offset) { scanner_.seek(offset); }

  [[nodiscard]] bool is_cut() const { return cut_at_.has_value(); }
  // Call it last.
  void add_findings_to(Findings& findings) const;

 private:
  bool enter(char bracket);
  bool has_next(char closer);
  void each_in_pieces(int depth, bool has_brackets, const Visitor& visit);
  bool fill(Piece& piece, int depth, bool has_brackets);
  void parse_in_bulk(Piece& piece, int depth);
  bool parse_one(Piece& piece, int depth);
  bool has_next_element(bool has_brackets);
  void parse_or_pass(Piece& piece, int depth);
  bool find_next_event(uint64_t limit);
  void note_damage(uint64_t offset);

  const Input& input_;
  Scanner scanner_;
  Parser parser_;
  Piece small_;
  std::string repaired_;
  std::optional<uint64_t> cut_at_;
  uint64_t damaged_ = 0;
  uint64_t first_damage_ = 0;
  uint64_t other_lines_ = 0;
};

}  // namespace skein::json
