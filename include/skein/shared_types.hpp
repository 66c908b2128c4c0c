// Call stacks and source locations, under the names of AMD's profiler-hub.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace skein::shared_types {

using timestamp_ns_t = size_t;

struct address_range_info_t {
  size_t address_base{};
  size_t address_low{};
  size_t address_high{};
  std::string_view extdata = "{}";
};

struct program_counter_info_t {
  std::optional<std::string_view> function{};
  std::optional<std::string_view> filename{};
  std::optional<size_t> line_number{};
  std::string_view extdata = "{}";
};

struct stack_frame_t {
  std::optional<program_counter_info_t> program_counter{};
  std::optional<address_range_info_t> address_range{};
  std::string_view extdata = "{}";
};

using call_stack_t = std::deque<stack_frame_t>;  // innermost first

struct source_code_info_t {
  std::optional<std::string_view> filename{};
  std::optional<size_t> starting_line_number{};
  std::vector<std::string_view> source_code_lines{};
  std::vector<std::string_view> assembly_instruction_lines{};
  std::string_view extdata = "{}";
};

struct line_info_entry_t {
  std::optional<source_code_info_t> source_code{};
  std::optional<program_counter_info_t> program_counter{};
  std::optional<address_range_info_t> address_range{};
};

using source_context_list_t = std::vector<line_info_entry_t>;

}  // namespace skein::shared_types
