// The texts that other tables refer to by number. There may be one for each event, so they are
// kept on disk.
#pragma once

#include "base/records.hpp"
#include "formats/nsight/tables.hpp"
#include "formats/recent_by_id.hpp"

namespace skein::nsight {

class Strings {
 public:
  // A longer text is cut, in bytes.
  static constexpr size_t max_size = size_t{16} << 10;

  // The program's captured output is in the same table, and is never loaded.
  explicit Strings(Tables& tables);

  // Empty if there is none. It lasts until the next call.
  std::string_view operator[](int64_t id) {
    if (id == null) return {};
    return recent_.get(id, [&] { return load(id); });
  }

  [[nodiscard]] uint64_t cut_count() const { return cut_count_; }

 private:
  struct Place {
    int64_t id;
    uint64_t offset;
    uint32_t size;
    uint32_t is_cut;
  };

  std::string load(int64_t id);

  Records<Place> places_{256};
  Spool texts_{size_t{4} << 20};
  RecentById<std::string> recent_;
  uint64_t cut_count_ = 0;
};

}  // namespace skein::nsight
