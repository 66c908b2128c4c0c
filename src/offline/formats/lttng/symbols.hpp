// The functions of a program or library that a trace names, if that very file is still there.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace skein::lttng {

class Symbols {
 public:
  // It stays empty unless the file has this build id, which is bytes.
  Symbols(const std::string& path, std::string_view build_id);

  // At an address as the file gives it. Empty if there is none.
  [[nodiscard]] std::string function_at(uint64_t address) const;

 private:
  struct Function {
    uint64_t size;
    std::string symbol;
  };

  std::map<uint64_t, Function> functions_;
};

}  // namespace skein::lttng
