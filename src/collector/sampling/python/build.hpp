// Tells whether a program or library is CPython, by the symbols that even a stripped one exports.
#pragma once

#include <optional>
#include <string>

#include "collector/symbols/elf_file.hpp"
#include "python/layout.hpp"

namespace skein::collector {

struct PythonBuild {
  const python::Layout* layout = nullptr;
  uint64_t runtime = 0;  // the address that the file gives to _PyRuntime
};

// None if it is no CPython, or one of another version or kind. That is posted as a finding.
std::optional<PythonBuild> python_build_of(const symbols::ElfFile& file, const std::string& path);

}  // namespace skein::collector
