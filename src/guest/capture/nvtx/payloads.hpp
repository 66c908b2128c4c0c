// Structured payloads: bytes that a registered schema describes. The structures are those of NVTX's
// extension at compatibility ids 0x0103 and 0x0104, declared here since older toolkits lack its
// header.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/common/arguments.hpp"
#include "capture/nvtx/names.hpp"

namespace skein::nvtx {

struct Payload {
  uint64_t schema;
  size_t size;
  const std::byte* bytes;
};

struct SchemaEntry {
  uint64_t flags;
  uint64_t type;
  const char* name;
  const char* description;
  uint64_t length;  // of an array or a text
  uint64_t offset;  // 0: the next that is aligned
  const void* semantics;
  const void* reserved;
};

struct SchemaAttributes {
  uint64_t valid;  // a bit for each of the members below, from 2
  const char* name;
  uint64_t type;
  uint64_t flags;
  const SchemaEntry* entries;
  size_t entry_count;
  size_t size;
  size_t packing;
  uint64_t id;
};

struct EnumerationEntry {
  const char* name;
  uint64_t value;
  int8_t is_flag;
};

struct EnumerationAttributes {
  uint64_t valid;  // likewise
  const char* name;
  const EnumerationEntry* entries;
  size_t entry_count;
  size_t size;
  uint64_t id;
};

// Thread-safe.
class Schemas {
 public:
  uint64_t add(const Domain& domain, const SchemaAttributes& attributes);
  uint64_t add(const Domain& domain, const EnumerationAttributes& attributes);

  // Adds their numbers and texts to `arguments`. Returns their message, or else a schema's name.
  std::string_view read(const Domain& domain, std::span<const Payload> payloads,
                        capture::Arguments& arguments);

 private:
  enum class Form : uint8_t { whole, natural, real, text, registered };
  struct Enumeration {
    size_t size;
    std::map<uint64_t, std::string> names;
  };
  struct Field {
    std::string name;
    Form form;
    size_t offset;
    size_t size;  // 0 for a text that lasts until its zero
    bool is_pointer;
    bool is_message;
    const Enumeration* enumeration;
  };
  struct Schema {
    std::string name;
    std::vector<Field> fields;
    bool is_whole = true;
  };

  std::optional<Field> field_of(const Domain& domain, const SchemaEntry& entry);
  const Enumeration* enumeration(const Domain& domain, uint64_t id);
  static std::string_view text_in(const Field& field, const Payload& payload);
  static void add_number(const Field& field, const std::byte* place, capture::Arguments& arguments);
  const Schema* find(const Domain& domain, uint64_t id);

  std::mutex mutex_;
  // None is ever changed or removed.
  std::map<std::pair<const Domain*, uint64_t>, Schema> schemas_;
  std::map<std::pair<const Domain*, uint64_t>, Enumeration> enumerations_;
  std::atomic<uint64_t> next_id_ = uint64_t{1} << 32;  // those below are the program's to choose
};

}  // namespace skein::nvtx
