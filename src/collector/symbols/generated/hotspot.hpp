// Java's frames, from the memory of a running HotSpot VM. Its compiled code keeps no frame pointer
// and has no tables, but the VM describes its own structures to debuggers, in gHotSpotVMStructs.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "collector/symbols/elf_file.hpp"
#include "collector/symbols/generated/other_process.hpp"
#include "unwind/rule.hpp"

namespace skein::symbols {

// The VM is never stopped, so anything that is read may be half written or freed.
class HotSpot {
 public:
  // Null if its memory cannot be read, or is laid out in an unknown way. The library's code at
  // `file_offset` lies at `address`. The process must outlive the result.
  static std::unique_ptr<HotSpot> of(const OtherProcess& process, const ElfFile& library,
                                     uint64_t address, uint64_t file_offset);

  struct Found {
    std::string_view function;  // valid until the next call
    unwind::Rule rule;
  };
  // None if the VM has no code there. `frame` is a copy of the stack that ends at the frame
  // pointer.
  std::optional<Found> at(uint64_t address, std::string_view frame, Nanos now);

 private:
  // Where the members that are needed lie in their structures.
  struct Layout {
    uint64_t block_used, blob_name, blob_size, frame_size, frame_complete, code_begin;
    uint64_t blob_method, compile_id;
    uint64_t const_method, constants, name_index, pool_holder, pool_size, class_name;
    uint64_t symbol_length, symbol_body;
    bool has_code_offset, has_short_frame_complete;
  };
  struct Heap {
    uint64_t start, end;
    uint64_t segment_map;
    uint32_t segment_bits;
  };
  enum class Kind : uint8_t { method, interpreter, routines, dispatch, other };
  // A stretch of the code cache.
  struct Blob {
    uint64_t block = 0;
    std::string identity;  // what differs when the VM has put another in its place
    Nanos checked = 0;
    Kind kind = Kind::other;
    std::string name;
    uint64_t code_start = 0;
    std::string code;  // a copy, which serves for the samples that are left when the process ends
    uint64_t frame_size = 0;
    int32_t frame_complete = 0;
    std::unordered_map<uint64_t, unwind::Rule> rules;
  };
  struct Method {
    std::string name;
    Nanos checked = 0;
  };
  class Members;

  explicit HotSpot(const OtherProcess& process) : process_(process) {}

  // These throw Malformed.
  template <class Plain>
  [[nodiscard]] Plain read(uint64_t address) const;
  void learn_layout(const Members& members);
  void find_heaps(const Members& members);
  [[nodiscard]] uint64_t block_at(uint64_t address) const;
  [[nodiscard]] std::string identity_of(uint64_t block) const;
  [[nodiscard]] std::string symbol_at(uint64_t pointer) const;
  Blob& load_blob(uint64_t block, Nanos now);

  [[nodiscard]] uint64_t blob_in(uint64_t block) const;
  Blob* blob_at(uint64_t address, Nanos now);
  std::string_view method_name(uint64_t method, Nanos now);
  static unwind::Rule rule_in(const Blob& blob, uint64_t address);

  const OtherProcess& process_;
  Layout layout_{};
  std::vector<Heap> heaps_;
  std::map<uint64_t, Blob> blobs_;  // by their ends
  std::unordered_map<uint64_t, Method> methods_;
  size_t kept_bytes_ = 0;
};

}  // namespace skein::symbols
