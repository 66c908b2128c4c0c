#include "collector/sampling/python/build.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "collector/symbols/generated/news.hpp"
#include "collector/symbols/symbol_table.hpp"

namespace skein::collector {

std::optional<PythonBuild> python_build_of(const symbols::ElfFile& file, const std::string& path) {
  const symbols::SymbolTable functions(file, ".dynsym");
  if (functions.address_of("PyEval_EvalCode") == 0) return std::nullopt;
  const symbols::SymbolTable variables(file, ".dynsym", STT_OBJECT);
  python::Signs signs = {.has_aiter_check = functions.address_of("PyAIter_Check") != 0,
                         .is_free_threaded = functions.address_of("_Py_DecRefShared") != 0};
  if (const uint64_t address = variables.address_of("Py_Version"); address != 0) {
    const std::string bytes = file.read_loaded(address, sizeof signs.version);
    if (!bytes.empty()) signs.version = ByteReader(bytes).plain<uint64_t>();
  }
  const PythonBuild build = {python::layout_of(signs), variables.address_of("_PyRuntime")};
  if (build.layout != nullptr && build.runtime != 0) return build;

  const std::string version =
      signs.version == 0
          ? "a Python before 3.10"
          : fmt::format("{}Python {}.{}", signs.is_free_threaded ? "free-threaded " : "",
                        signs.version >> 24, signs.version >> 16 & 0xff);
  symbols::post(
      Finding{"unknown_python", 1,
              fmt::format("{} is {}, so its stacks show the interpreter and not your code. "
                          "Skein reads CPython 3.{} to 3.{}, with the GIL.",
                          in_quotes(path), version, python::layouts.front().minor,
                          python::layouts.back().minor)});
  return std::nullopt;
}

}  // namespace skein::collector
