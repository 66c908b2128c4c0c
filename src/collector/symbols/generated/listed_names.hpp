// Names one process's generated code from its perf map or jitdump. An address may be listed only
// after it was sampled, and may later be given to other code.
#pragma once

#include <map>
#include <unordered_set>

#include "collector/symbols/generated/code_list.hpp"
#include "collector/symbols/generated/other_process.hpp"
#include "unwind/rule.hpp"

namespace skein::symbols {

class ListedNames {
 public:
  // The process must outlive it.
  explicit ListedNames(const OtherProcess& process);

  // A jitdump that the process has mapped, which is how it tells where that is.
  void add_jitdump(const std::string& path);

  struct Listed {
    uint64_t number = 0;  // for live::generated_code(); 0 if there are too many
    unwind::Rule rule;    // if the code keeps a frame pointer
  };
  Listed at(uint64_t address, Nanos now);
  // The same for equal names, in every process. It posts the name.
  uint64_t number_of(std::string_view listed_name);

  // Reads the rest of the list. Returns how many places are left without a name for lack of one.
  size_t finish(Nanos now);

 private:
  struct Function {
    uint64_t start;
    std::string name;
    uint64_t serial;
  };
  // An address that a stack has had.
  struct Seen {
    Listed place;
    Nanos since = 0;
    bool is_named = false;
    bool has_own_number = false;  // so that it can get another name
  };

  void read_list(uint64_t most_bytes, Nanos now);
  void add(ListedCode code);
  void forget_oldest();
  [[nodiscard]] const Function* function_at(uint64_t address) const;
  [[nodiscard]] unwind::Rule rule_at(uint64_t address, const Function* function) const;

  const OtherProcess& process_;
  File map_folder_;
  File map_file_;
  File dump_file_;
  CodeList map_{CodeList::Format::perf_map};
  CodeList dump_{CodeList::Format::jitdump};
  Nanos last_read_ = 0;
  Nanos last_read_to_end_ = 0;

  std::map<uint64_t, Function> functions_;  // by their ends
  size_t function_bytes_ = 0;
  uint64_t serial_ = 0;
  std::map<uint64_t, Seen> seen_;
  size_t own_numbers_ = 0;
  std::unordered_set<uint64_t> posted_;
};

}  // namespace skein::symbols
