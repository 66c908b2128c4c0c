#include "collector/sampling/map_reader.hpp"

#include "live/clock.hpp"

namespace skein::collector {

void MapReader::read(CodeMaps& code) {
  const Nanos start = live::monotonic_ns();
  code.read_from_proc(pid_);
  last_read_ = live::monotonic_ns();
  cost_ = last_read_ - start;
}

Walk MapReader::walk(CodeMaps& code, const StackCopy& stack, std::vector<ModuleText>& new_modules) {
  constexpr Nanos oldest = 2'000'000'000;
  constexpr Nanos youth = 250'000'000;
  const Nanos now = live::monotonic_ns();
  if (const Nanos age = now - last_read_; age < oldest) {
    Walk found = collector::walk(code.of(pid_), stack, new_modules);
    const bool is_whole = found.frames.back().module != 0;
    const bool is_young = now - began_ < youth;
    if (is_whole || age < (is_young || found.addresses.empty() ? 10 : 500) * cost_) return found;
  }
  read(code);
  return collector::walk(code.of(pid_), stack, new_modules);
}

PythonProcess* MapReader::python(CodeMaps& code, std::vector<ModuleText>& new_modules) {
  PythonProcess* found = last_read_ != 0 ? code.of(pid_).python(new_modules) : nullptr;
  // A program mostly loads Python as it starts, so it is looked for less and less often.
  constexpr Nanos loading = 5'000'000;
  if (found == nullptr &&
      live::monotonic_ns() - last_read_ > std::max(last_read_ - began_, loading))
    read(code);
  return found;
}

}  // namespace skein::collector
