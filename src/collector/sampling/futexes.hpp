// Tells a wait for a lock from one for a condition or a thread. To the kernel all are futexes.
#pragma once

#include "collector/sampling/family.hpp"
#include "collector/sampling/harvest.hpp"
#include "collector/sampling/thread_files.hpp"
#include "collector/symbols/symbol_table.hpp"

namespace skein::collector {

class Futexes {
 public:
  explicit Futexes(const Family& family) : family_(family) {}

  // `callers` are the addresses of the thread's frames, from the innermost.
  Blockage describe(const Task& task, const SystemCall& call, std::span<const uint64_t> callers,
                    const CodeMap& code, std::vector<ModuleText>& new_modules);
  // Zero if it has none that is known.
  [[nodiscard]] int64_t holder_at(const Task& task, uint64_t address) const;

 private:
  struct Symbols {
    std::unique_ptr<symbols::ElfFile> file;
    std::map<int, std::vector<symbols::SymbolTable>> tables;  // by type
    std::map<std::pair<int, uint64_t>, std::string> names;
  };

  // Empty if it has none.
  const std::string& name_at(CodeMap::FilePlace place, int type);

  const Family& family_;
  std::unordered_map<const CodeFile*, Symbols> symbols_;
};

}  // namespace skein::collector
