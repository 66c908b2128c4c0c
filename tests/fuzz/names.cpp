// What names code. An input is read as a symbol, as a perf map and as a jitdump.
#include <fcntl.h>

#include "base/bytes.hpp"
#include "collector/symbols/generated/code_list.hpp"
#include "collector/symbols/generated/frame_edges.hpp"
#include "collector/symbols/rust_names.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"

namespace skein::fuzz {
namespace {

bool read_names(std::string_view input) {
  using symbols::CodeList;
  bool has_name = symbols::rust_name(input).has_value();
  const File file = File::open(saved("names", input), O_RDONLY);
  for (const auto format : {CodeList::Format::perf_map, CodeList::Format::jitdump}) {
    CodeList(format).read_on(file, UINT64_MAX, [&](const symbols::ListedCode& code) {
      has_name |= !symbols::place_in_listed_name(code.name).function.empty();
      symbols::rule_at_edge(code.name, code.size);
      symbols::rule_in_java_prologue(code.name, code.size, code.start);
    });
  }
  return has_name;
}

std::vector<std::string> name_seeds() {
  const std::array<uint32_t, 24> dump = {0x4a695444, 1, 40, 0, 0, 0, 0, 0, 0, 0, 0, 61};
  return {"_RINvC1a1fTAhj4_RSeQL_PzEFG_UKCRL0_hEbDINtB2_1ThEp3OutmEL_Kce9_E",
          "_RNCNvXs_C1aNtB6_u8gdel_5qaNtB6_1T1fs0_0", "_ZN1a14_$LT$$u7b$..bc17h0123456789abcdefE",
          "10 8 JS:*get size /a.js:3:14\n0x20 0x4 long Hot.hot(long)\n",
          std::string(bytes_of(dump)).append("name", 5)};
}

}  // namespace

const Target names_target = {"names", read_names, name_seeds};

}  // namespace skein::fuzz
