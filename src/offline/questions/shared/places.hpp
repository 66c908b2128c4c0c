// Where in a program a thread can be: a zone, with what matters of those around it.
#pragma once

#include <deque>
#include <map>

#include "base/text_map.hpp"
#include "model/vocabulary.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {

// Texts by number. Once it is full, new ones share a number.
class Names {
 public:
  uint32_t number_of(std::string_view text);
  const std::string& operator[](uint32_t number) const { return texts_[number]; }

 private:
  std::deque<std::string> texts_ = {"", "(other names)"};
  TextMap<uint32_t> numbers_;
};

// Members are numbers of names, in which numbers are folded; 0 is none.
struct Place {
  uint32_t name = 0;
  Role role = Role::zone;
  // The innermost of each role, which may be this one.
  uint32_t zone = 0;
  uint32_t operation = 0;
  uint32_t module = 0;
  uint32_t shapes = 0;    // of that operation
  uint32_t line = 0;      // of the innermost operation that tells where it was called
  uint32_t function = 0;  // the innermost of the program's own Python, where that has zones

  // An interpreter's idle threads are always in some function.
  [[nodiscard]] bool is_work() const {
    return name != 0 && (role != Role::function || zone != 0 || operation != 0 || module != 0);
  }

  auto operator<=>(const Place&) const = default;
};

constexpr std::string_view no_zone = "(no zone)";

// Place 0 is outside all zones.
class Places {
 public:
  uint32_t enter(uint32_t parent, uint32_t name, Role role, uint32_t shapes, uint32_t line);
  // The outer place, with all that the inner one tells in place of its own.
  uint32_t inside(uint32_t outer, const Place& inner);
  const Place& operator[](uint32_t place) const { return places_[place]; }

  // "forward > aten::item > cudaMemcpyAsync"
  [[nodiscard]] std::string path_of(uint32_t place) const;
  [[nodiscard]] std::string name_of(uint32_t place) const;

  // `line` is the number that enter() is given for operations of this site.
  void note_line(uint32_t line, const Site& site);
  // Empty if neither an operator nor a Python function tells it.
  [[nodiscard]] CodeLine code_of(uint32_t place) const;

  Names names;

 private:
  struct Step {
    uint32_t parent = UINT32_MAX;
    uint32_t name = 0;
    Role role = Role::zone;
    uint32_t shapes = 0;
    uint32_t line = 0;
    uint32_t place = 0;
  };

  // `otherwise` is for when there is no room for another.
  uint32_t number_of(const Place& place, uint32_t otherwise);

  std::vector<Place> places_ = {{}};
  std::map<Place, uint32_t> numbers_;
  std::map<uint32_t, CodeLine> lines_;
  std::vector<Step> recent_ = std::vector<Step>(1 << 14);
};

}  // namespace skein::questions
