#include "base/proc_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "base/file.hpp"
#include "base/numbers.hpp"

namespace skein {

std::string kernel_text(const std::string& path, size_t most) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), {});
  std::string text;
  std::array<char, 4096> room;
  for (ssize_t size = 0;
       text.size() < most && (size = read(file.descriptor(), room.data(), room.size())) > 0;)
    text.append(room.data(), size);
  return text;
}

std::string proc_file(int64_t pid, std::string_view name) {
  return kernel_text(fmt::format("/proc/{}/{}", pid, name));
}

// The name may hold anything, parentheses too, but no later field has one.
ProcStat::ProcStat(std::string_view text) {
  const size_t open = text.find('(');
  const size_t close = text.rfind(") ");
  if (close == std::string_view::npos || open > close) return;
  name_ = text.substr(open + 1, close - open - 1);
  after_name_ = text.substr(close + 2);
}

std::optional<uint64_t> ProcStat::number(Field field) const {
  constexpr int state_field = 3;
  std::string_view rest = after_name_;
  for (int at = state_field; at < static_cast<int>(field); ++at) {
    const size_t space = rest.find(' ');
    if (space == std::string_view::npos) return std::nullopt;
    rest.remove_prefix(space + 1);
  }
  return parse_number<uint64_t>(rest.substr(0, rest.find_first_of(" \n")));
}

}  // namespace skein
