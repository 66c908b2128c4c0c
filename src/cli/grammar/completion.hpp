// What a shell offers for the word being typed. The scripts in packaging/completions/ ask for it.
#pragma once

#include <CLI/CLI.hpp>
#include <span>

namespace skein::cli {

// `words` follow "skein", and the last is unfinished. Each line has a word, a tab and its meaning.
// A single line ":files" or ":command N" leaves it to the shell; the program is word N, from 1.
std::string completions(const CLI::App& root, std::span<const std::string> words);

}  // namespace skein::cli
