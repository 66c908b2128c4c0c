#include "formats/json/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/worker.hpp"

namespace skein::json {
namespace {

constexpr size_t piece_size = size_t{1} << 20;
constexpr std::string_view white_space = " \t\r\n";

std::string_view after_white_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(white_space), text.size()));
}

// Unlike "[INFO]" or "{x}".
bool begins_document(std::string_view text) {
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  const std::string_view rest = after_white_space(text.substr(1));
  if (rest.empty()) return true;
  if (text[0] == '{') return rest[0] == '"' || rest[0] == '}';
  return rest[0] == ']' || (rest[0] == '{' && begins_document(rest));
}

bool begins_event(std::string_view text) {
  constexpr std::array<std::string_view, 10> first_keys = {
      R"("id")",  R"("ph")", R"("name")", R"("cat")",  R"("pid")",
      R"("tid")", R"("ts")", R"("dur")",  R"("args")", R"("size")"};
  return text.starts_with('{') && std::ranges::any_of(first_keys, [&](std::string_view key) {
           return after_white_space(text.substr(1)).starts_with(key);
         });
}

// Just after the last "}" that ", {" follows. That is most likely the end of an element, and if it
// is not, the parser finds out.
size_t likely_end(std::string_view text) {
  for (size_t at = text.size();
       at > 0 && (at = text.rfind('}', at - 1)) != std::string_view::npos;) {
    const std::string_view rest = after_white_space(text.substr(at + 1));
    if (rest.starts_with(',') && after_white_space(rest.substr(1)).starts_with('{')) return at + 1;
  }
  return 0;
}

}  // namespace

std::optional<size_t> find_document(std::string_view text) {
  std::string_view rest =
      text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  while (!(rest = after_white_space(rest)).empty()) {
    if (begins_document(rest)) return text.size() - rest.size();
    rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  }
  return std::nullopt;
}

Keys first_keys(std::string_view text) {
  Keys keys;
  const std::optional<size_t> start = find_document(text);
  if (!start || text.find('\0') < *start) return keys;
  int depth = 0;
  for (size_t at = text.find('{', *start); at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    // Some tracers begin with an empty object.
    if (text[at] == '}' && --depth == 0 && !keys.empty()) break;
    if (text[at] != '"') continue;
    const size_t first = ++at;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    if (depth == 1 && at < text.size() && after_white_space(text.substr(at + 1)).starts_with(':'))
      keys.insert(text.substr(first, at - first));
  }
  return keys;
}

char Reader::next_document() {
  if (scanner_.look_ahead(byte_order_mark.size()) == byte_order_mark)
    seek(offset() + byte_order_mark.size());
  for (int c = 0; (c = scanner_.peek_token()) != Scanner::end_of_file; ++other_lines_) {
    if ((c == '[' || c == '{') && begins_document(scanner_.look_ahead(4096)))
      return static_cast<char>(c);
    while (scanner_.peek() != '\n' && scanner_.peek() != Scanner::end_of_file) scanner_.advance();
  }
  return 0;
}

void Reader::each_member(const std::function<void(const std::string&)>& visit) {
  if (!enter('{')) return;
  while (has_next('}')) {
    const uint64_t start = offset();
    const std::string key(small_value(0).text);
    if (scanner_.peek_token() == ':') {
      scanner_.advance();
      visit(key);
    } else if (scanner_.peek() != Scanner::end_of_file) {
      note_damage(start);
    }
  }
}

void Reader::each_large_element(const std::function<void()>& visit) {
  if (!enter('[')) return;
  while (has_next(']')) visit();
}

void Reader::each_element(int depth, const Visitor& visit) {
  if (enter('[')) each_in_pieces(depth, true, visit);
}

void Reader::each_line(int depth, const Visitor& visit) {
  each_in_pieces(depth, false, visit);
}

const Node& Reader::small_value(int depth) {
  small_.clear();
  if (!parse_one(small_, depth)) small_.nodes.emplace_back();
  return small_.nodes[1];
}

void Reader::skip_value() {
  const uint64_t start = offset();
  if (!scanner_.scan_value(nullptr)) cut_at_ = cut_at_.value_or(start);
}

void Reader::add_findings_to(Findings& findings) const {
  findings.add(
      "cut_short", cut_at_ ? 1 : 0,
      fmt::format("The JSON breaks off; all before byte {} was read.", cut_at_.value_or(0)));
  findings.add(
      "skipped_events", damaged_,
      fmt::format("Parts of the file are not JSON and were left out, the first at byte {}.",
                  first_damage_));
  findings.add("skipped_text", other_lines_, "Lines before or after the JSON were ignored.");
}

bool Reader::enter(char bracket) {
  if (scanner_.peek_token() == bracket) {
    scanner_.advance();
    return true;
  }
  skip_value();
  return false;
}

// Commas are let pass wherever they are, and not asked for.
bool Reader::has_next(char closer) {
  while (scanner_.peek_token() == ',') scanner_.advance();
  if (scanner_.peek() == Scanner::end_of_file) {
    if (closer != 0) cut_at_ = cut_at_.value_or(offset());
    return false;
  }
  if (scanner_.peek() != closer) return true;
  scanner_.advance();
  return false;
}

void Reader::each_in_pieces(int depth, bool has_brackets, const Visitor& visit) {
  const auto size = static_cast<double>(input_.file.size());
  std::array<Piece, 2> pieces;
  bool has_more = fill(pieces[0], depth, has_brackets);
  Worker worker;
  for (size_t turn = 0;; turn ^= 1) {
    input_.progress(static_cast<double>(offset()) / size);
    const bool is_last = !has_more;
    if (!is_last)
      worker.start([&, turn] { has_more = fill(pieces[turn ^ 1], depth, has_brackets); });
    for (const Node& element : pieces[turn].values()) visit(element);
    if (is_last) return;
    worker.wait();
  }
}

// False once the elements have ended.
bool Reader::fill(Piece& piece, int depth, bool has_brackets) {
  piece.clear();
  if (!has_next_element(has_brackets)) return false;
  const uint64_t start = offset();
  if (has_brackets) parse_in_bulk(piece, depth);
  // Where the bulk parser got stuck early, it would only do so again.
  do {
    if (!has_next_element(has_brackets)) return false;
    parse_or_pass(piece, depth);
  } while (offset() - start < piece_size / 2);
  return true;
}

// A bracket that more events follow is damage.
bool Reader::has_next_element(bool has_brackets) {
  while (true) {
    const bool has_more = has_next(has_brackets ? ']' : 0);
    if (has_more && scanner_.peek() != '[') return true;
    const std::string ahead = scanner_.look_ahead(256);
    const size_t next = ahead.find_first_not_of(has_more ? "[ \t\r\n" : "]}, \t\r\n");
    if (next == std::string::npos || !begins_event(ahead.substr(next))) return has_more;
    note_damage(offset());
    seek(offset() + next);
  }
}

// After damage, brackets and quotes cannot be trusted, so it goes on where an event seems to begin.
void Reader::parse_or_pass(Piece& piece, int depth) {
  const uint64_t start = offset();
  const std::optional<uint64_t> earlier_cut = cut_at_;
  try {
    if (parse_one(piece, depth)) return;
  } catch (const Error&) {
    // An event that lacks its end seems to hold all that follow.
    const uint64_t refused_at = std::min(offset(), start + piece_size);
    seek(start + 1);
    if (!find_next_event(refused_at) ||
        scanner_.look_ahead(4096).find(R"("ph")") == std::string::npos)
      throw;
    return note_damage(start);
  }
  const uint64_t scanned_to = offset();
  seek(start + 1);
  if (!find_next_event(UINT64_MAX)) return seek(scanned_to);
  if (std::exchange(cut_at_, earlier_cut) != earlier_cut) note_damage(start);
}

void Reader::parse_in_bulk(Piece& piece, int depth) {
  std::string& text = piece.original;
  text.resize(1 + piece_size + 1 + Parser::padding);
  text[0] = '[';
  const size_t size = input_.file.read_at(offset(), std::span(text).subspan(1, piece_size));
  const size_t end = likely_end({text.data(), 1 + size});
  if (end == 0) return;
  text[end] = ']';
  seek(offset() + parser_.add_elements({text.data(), end + 1}, depth, piece) - 1);
}

bool Reader::parse_one(Piece& piece, int depth) {
  scanner_.peek_token();
  const uint64_t start = offset();
  repaired_ = "[";
  if (!scanner_.scan_value(&repaired_)) {
    cut_at_ = cut_at_.value_or(start);
    return false;
  }
  // The parser keeps an element only if another follows.
  const size_t size = repaired_.append(",0]").size();
  const std::string_view text =
      piece.arena.copy(repaired_.append(Parser::padding, ' ')).substr(0, size);
  if (parser_.add_elements(text, depth, piece) == size - 2) return true;
  note_damage(start);
  return false;
}

bool Reader::find_next_event(uint64_t limit) {
  for (int c = 0, before = 0; offset() < limit && (c = scanner_.peek()) != Scanner::end_of_file;
       scanner_.advance()) {
    if (c == '{' && (before == ',' || before == '}') && begins_event(scanner_.look_ahead(64)))
      return true;
    if (c == '\n' && before != ':' && before != '[') before = ',';
    if (c > ' ') before = c;
  }
  return false;
}

void Reader::note_damage(uint64_t offset) {
  if (damaged_++ == 0) first_damage_ = offset;
}

}  // namespace skein::json
