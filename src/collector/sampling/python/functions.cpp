#include "collector/sampling/python/functions.hpp"

#include "collector/symbols/generated/news.hpp"

namespace skein::collector {

bool PythonFunctions::is_code(uint64_t object) {
  const auto type = memory_.get<uint64_t>(object + python::type_of_object);
  if (code_type_ == 0) {
    constexpr uint64_t name_of_type = 24;
    const auto name = memory_.get<uint64_t>(type + name_of_type);
    std::string text(sizeof "code", '\0');
    for (size_t i = 0; i < text.size(); ++i) text[i] = memory_.get<char>(name + i);
    if (text.starts_with("code") && text.back() == '\0') code_type_ = type;
  }
  return type == code_type_ && type != 0;
}

PythonCall PythonFunctions::call_of(const python::Frame& frame) {
  if (!is_code(frame.code)) return {frame};
  const python::Code code(layout_, memory_, frame.code);
  const std::optional<uint64_t> instruction = code.instruction_of(frame);
  return {frame, code.identity() | 1, instruction,
          code.bytecode() + instruction.value_or(0) * python::instruction_size,
          code.is_resumable()};
}

live::CodeAddress PythonFunctions::line_of(const PythonCall& call) {
  constexpr size_t most_lines = 100'000;
  if (line_numbers_.size() >= most_lines) line_numbers_.clear();
  const uint64_t instruction = call.instruction.value_or(0);
  uint64_t& number = line_numbers_[live::stirred(call.function, instruction)];
  if (number == 0) {
    const python::Code code(layout_, memory_, call.frame.code);
    python::TextRoom room;
    symbols::SourcePlace place = {std::string(code.name(room)), std::string(code.file(room)),
                                  code.line_of(instruction)};
    number = python::number_of_line(place.function, place.file, place.line);
    symbols::post({number, std::move(place), true, layout_.minor == 10 ? code.first_line() : 0});
  }
  return live::generated_code(number);
}

bool PythonFunctions::is_at(uint64_t address, std::span<const uint8_t> opcodes) {
  const auto opcode = memory_.get<uint8_t>(address);
  return opcode != 0 && std::ranges::count(opcodes, opcode) > 0;
}

std::vector<uint64_t> PythonFunctions::values_of(const PythonCall& call, Snapshot& frames) {
  constexpr uint64_t value_stack_in_3_10 = 64;
  constexpr uint64_t most_values = 64;
  const auto count = [&](uint64_t field) -> uint64_t {
    return memory_.get<uint32_t>(call.frame.code + field);
  };
  const uint64_t first =
      layout_.minor == 10
          ? frames.get<uint64_t>(call.frame.address + value_stack_in_3_10)
          : call.frame.address + layout_.frame.locals + 8 * count(layout_.code.local_count);
  std::vector<uint64_t> values(std::min(count(layout_.code.stack_size), most_values));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = frames.get<uint64_t>(first + 8 * i) & python::without_tag;
  std::erase(values, 0);
  return values;
}

bool PythonFunctions::is_calling(const PythonCall& caller, const PythonCall& callee,
                                 Snapshot& frames) {
  const std::vector<uint64_t> values = values_of(caller, frames);
  const auto is_call_before = [&](uint64_t distance) {
    return is_at(caller.instruction_address - distance * python::instruction_size, layout_.calls);
  };
  const auto is_callee = [&](uint64_t value) {
    constexpr uint64_t frame_of_generator_in_3_10 = 16;
    constexpr uint64_t largest_generator_header = 96;  // from 3.11 on its frame lies inside it
    constexpr uint64_t code_of_function = 48;
    if (!callee.is_resumable)
      return memory_.get<uint64_t>(value + code_of_function) == callee.frame.code;
    return layout_.minor == 10
               ? memory_.get<uint64_t>(value + frame_of_generator_in_3_10) == callee.frame.address
               : callee.frame.address - value <= largest_generator_header;
  };
  if ((is_call_before(0) || std::ranges::any_of(layout_.call_caches, is_call_before)) &&
      std::ranges::any_of(values, is_callee))
    return true;

  // A method that an operator calls has the operand as its first argument, and __init__ an object
  // of the class. That counts only where the two frames lie side by side, and so were copied
  // together.
  if (layout_.minor == 10 || callee.is_resumable ||
      is_at(callee.instruction_address, layout_.returns))
    return false;
  const uint64_t self =
      frames.get<uint64_t>(callee.frame.address + layout_.frame.locals) & python::without_tag;
  return self != 0 &&
         (std::ranges::count(values, self) > 0 ||
          std::ranges::count(values, memory_.get<uint64_t>(self + python::type_of_object)) > 0);
}

}  // namespace skein::collector
