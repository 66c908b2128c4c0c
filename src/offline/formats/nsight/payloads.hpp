// NVTX's structured payloads, such as NCCL's, which an export keeps as bytes beside their schemas.
#pragma once

#include "formats/nsight/tables.hpp"

namespace skein::nsight {

class Payloads {
 public:
  struct Entry {
    std::string name;
    int64_t type = 0;
    uint64_t flags = 0;
    uint64_t length = 0;
    uint64_t offset = 0;  // 0: it follows the one before
  };

  void read_schemas(Tables& tables);
  void define(uint64_t domain, uint64_t schema, int64_t index, Entry entry) {
    schemas_[{domain, schema}][index] = std::move(entry);
  }

  // Adds the numbers and inline texts, which point into `bytes`. False if some part was none.
  bool decode(std::string_view bytes, std::vector<Arg>& args) const;

 private:
  using Schema = std::map<int64_t, Entry>;

  static bool decode(const Schema& schema, std::string_view bytes, std::vector<Arg>& args);

  std::map<std::pair<uint64_t, uint64_t>, Schema> schemas_;  // by domain and id
};

}  // namespace skein::nsight
