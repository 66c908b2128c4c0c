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

bool PythonFunctions::is_calling(const PythonCall& caller, const PythonCall& callee,
                                 Snapshot& frames) {
  const auto is_call_before = [&](uint64_t distance) {
    const auto opcode =
        memory_.get<uint8_t>(caller.instruction_address - distance * python::instruction_size);
    return opcode != 0 && std::ranges::count(layout_.calls, opcode) > 0;
  };
  if (!is_call_before(0) && std::ranges::none_of(layout_.call_caches, is_call_before)) return false;

  constexpr uint64_t value_stack_in_3_10 = 64;
  constexpr uint64_t frame_of_generator_in_3_10 = 16;
  constexpr uint64_t largest_generator_header = 96;  // from 3.11 on its frame lies inside it
  constexpr uint64_t code_of_function = 48;
  constexpr uint64_t most_values = 64;
  const auto count = [&](uint64_t field) -> uint64_t {
    return memory_.get<uint32_t>(caller.frame.code + field);
  };
  const uint64_t first =
      layout_.minor == 10
          ? frames.get<uint64_t>(caller.frame.address + value_stack_in_3_10)
          : caller.frame.address + layout_.frame.locals + 8 * count(layout_.code.local_count);
  for (uint64_t i = 0; i < std::min(count(layout_.code.stack_size), most_values); ++i) {
    const uint64_t value = frames.get<uint64_t>(first + 8 * i) & python::without_tag;
    const bool is_callee =
        callee.is_resumable
            ? callee.frame.address - value <= largest_generator_header ||
                  memory_.get<uint64_t>(value + frame_of_generator_in_3_10) == callee.frame.address
            : memory_.get<uint64_t>(value + code_of_function) == callee.frame.code;
    if (value != 0 && is_callee) return true;
  }
  return false;
}

}  // namespace skein::collector
