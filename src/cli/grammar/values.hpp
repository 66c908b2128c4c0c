// The kinds of values that options take. A wrong one is an Error that names its option.
#pragma once

#include <CLI/CLI.hpp>
#include <span>

#include "model/entities.hpp"

namespace skein::cli {

Nanos duration_of(const std::string& option, const std::string& text);
Nanos positive_duration_of(const std::string& option, const std::string& text);

std::string list_of(std::span<const std::string_view> words);
size_t index_among(std::span<const std::string_view> words, const std::string& option,
                   const std::string& word);

CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type,
                        const std::string& help,
                        const std::function<void(const std::string&)>& take);

// As the user would write them.
struct SizeRange {
  std::string_view least;
  std::string_view most;  // empty for any
};
CLI::Option* add_size(CLI::App& app, const std::string& name, uint64_t& target,
                      const std::string& help, SizeRange range);

CLI::Option* add_time(CLI::App& app, const std::string& name, auto& target, const std::string& help,
                      Nanos (*parse)(const std::string&,
                                     const std::string&) = positive_duration_of) {
  return add_parsed(app, name, "TIME", help, [name, parse, &target](const std::string& text) {
    target = parse(name, text);
  });
}

}  // namespace skein::cli
