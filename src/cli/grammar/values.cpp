#include "cli/grammar/values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"

namespace skein::cli {

Nanos duration_of(const std::string& option, const std::string& text) {
  if (const std::optional<Nanos> duration = parse_duration(text)) return *duration;
  throw Error(in_quotes(text) + " is not a duration", "give " + option + " one like 250ms or 1.5s");
}

Nanos positive_duration_of(const std::string& option, const std::string& text) {
  if (const Nanos duration = duration_of(option, text); duration > 0) return duration;
  throw Error(option + " cannot be zero", "give a duration like 250ms or 1.5s");
}

std::string list_of(std::span<const std::string_view> words) {
  std::string list;
  for (const std::string_view word : words) list.append(list.empty() ? "" : ", ").append(word);
  return list;
}

size_t index_among(std::span<const std::string_view> words, const std::string& option,
                   const std::string& word) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    throw Error(option + " has no " + in_quotes(word), "it takes " + list_of(words));
  return found - words.begin();
}

CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type,
                        const std::string& help,
                        const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(type);
}

CLI::Option* add_size(CLI::App& app, const std::string& name, uint64_t& target,
                      const std::string& help, SizeRange range) {
  return add_parsed(app, name, "SIZE", help, [name, range, &target](const std::string& text) {
    const std::optional<int64_t> size = parse_size(text);
    if (!size || size < parse_size(range.least) || *size > parse_size(range.most).value_or(*size)) {
      throw Error(in_quotes(text) + " is not a size that " + name + " takes",
                  range.most.empty() ? fmt::format("give {} or more", range.least)
                                     : fmt::format("give {} to {}", range.least, range.most));
    }
    target = *size;
  });
}

}  // namespace skein::cli
