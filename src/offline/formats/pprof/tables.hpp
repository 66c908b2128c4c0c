// All of a pprof file but its samples, which refer to it and may come before it.
#pragma once

#include <functional>
#include <unordered_map>

#include "formats/import/import.hpp"
#include "formats/input.hpp"
#include "formats/protobuf.hpp"

namespace skein::pprof {

// The fields of the file's one message, in bounded memory. False if it breaks off.
bool for_each_outer_field(const Input& input, const std::function<void(const Field&)>& visit);

class Tables {
 public:
  struct Type {
    std::string_view name;
    std::string_view unit;
  };

  // Throws a protozero::exception.
  void add(const Field& field);

  // Empty for a number that the file lacks.
  [[nodiscard]] std::string_view text(uint64_t number) const;
  [[nodiscard]] std::vector<Type> sample_types() const;
  [[nodiscard]] Type period_type() const { return {text(period_type_[0]), text(period_type_[1])}; }
  // The first mapping is the program's own.
  [[nodiscard]] std::string_view program() const { return text(first_file_); }
  [[nodiscard]] bool has_texts() const { return !texts_.empty(); }

  // The stack that `caller` becomes with the frames of that location.
  StackId extend(Import& import, StackId caller, uint64_t location) const;

  int64_t period = 0;
  Nanos date = 0;

 private:
  struct Mapping {
    uint64_t start = 0;
    uint64_t file_offset = 0;
    uint64_t file = 0;
  };
  struct Function {
    uint64_t name = 0;
    uint64_t file = 0;
  };
  struct Location {
    uint64_t mapping = 0;
    uint64_t address = 0;
    std::vector<std::pair<uint64_t, uint32_t>> lines;  // function and line
  };

  void add_location(std::string_view message);

  std::vector<std::string> texts_;
  std::vector<std::array<uint64_t, 2>> sample_types_;
  std::array<uint64_t, 2> period_type_{};
  uint64_t first_file_ = 0;
  std::unordered_map<uint64_t, Mapping> mappings_;
  std::unordered_map<uint64_t, Function> functions_;
  std::unordered_map<uint64_t, Location> locations_;
};

}  // namespace skein::pprof
