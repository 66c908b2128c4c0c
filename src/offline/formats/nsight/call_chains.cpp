#include "formats/nsight/call_chains.hpp"

#include "formats/limits.hpp"

namespace skein::nsight {
namespace {

struct ChainLink {
  int64_t symbol;  // `null` if it was not resolved
  int64_t module;

  bool operator==(const ChainLink&) const = default;
};

// Addresses are those of one run, and no file is at hand to look them up. So a frame is a function,
// and all of a library's frames without a name are one.
StackId add_link(StackId caller, ChainLink link, Strings& strings, Import& import) {
  const std::string module(strings[link.module]);
  std::string function(strings[link.symbol]);
  if (function == "[Broken backtraces]" || function == "[Max depth]")
    return import.add_frame(caller, {.function = std::string(unknown_callers)});
  function.resize(std::min(function.find('@'), function.size()));  // the symbol's version
  if (function.empty()) {
    const std::string file = module.empty() ? "unknown" : module.substr(module.rfind('/') + 1);
    function = file.starts_with('[') ? file : '[' + file + ']';
  }
  return import.add_frame(caller, {.function = function}, module);
}

}  // namespace

CallChains::CallChains(const std::string& table, Tables& tables, Strings& strings, Import& import) {
  std::unordered_map<Key, StackId> known;
  std::vector<ChainLink> links;  // from the innermost
  int64_t id = null;
  const auto end_chain = [&] {
    StackId stack{};
    for (; !links.empty(); links.pop_back()) {
      const ChainLink link = links.back();
      StackId& longer = known[mix(mix(static_cast<Key>(stack), link.symbol), link.module)];
      if (longer == StackId{}) longer = add_link(stack, link, strings, import);
      stack = longer;
    }
    if (stack != StackId{}) chains_.add({id, stack});
  };
  tables.read(table, {"id", "symbol", "module", "unresolved", "stackDepth"},
              "WHERE typeof(id) = 'integer' ORDER BY id, stackDepth", [&](Row row) {
                if (row.integer(0) != id) end_chain();
                id = row.integer(0);
                const ChainLink link = {row.count(3) != 0 ? null : row.integer(1), row.integer(2)};
                if (link.symbol == null && !links.empty() && links.back() == link) return;
                if (std::ssize(links) < limits::stack_depth) return links.push_back(link);
                import.findings.add("stacks_shortened", 1,
                                    "Frames over 100,000 deep were left out.");
              });
  end_chain();
}

StackId CallChains::operator[](int64_t id) {
  if (id == null) return {};
  const size_t index = chains_.partition_point([&](const Chain& chain) { return chain.id < id; });
  return index < chains_.size() && chains_[index].id == id ? chains_[index].stack : StackId{};
}

}  // namespace skein::nsight
