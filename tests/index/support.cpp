#include "index/support.hpp"

#include <fcntl.h>

#include <filesystem>
#include <random>

#include "index/scan.hpp"

namespace skein::test {

OwnCache::OwnCache() : before_(std::getenv("SKEIN_CACHE_HOME")) {
  setenv("SKEIN_CACHE_HOME", home_.path().c_str(), 1);
}

OwnCache::~OwnCache() {
  setenv("SKEIN_CACHE_HOME", before_.c_str(), 1);
}

Words OwnCache::parts() const {
  Words paths;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder(), missing))
    paths.push_back(entry.path());
  return paths;
}

Sketch long_sketch(uint32_t seed, int zones) {
  using namespace std::string_view_literals;
  constexpr std::array names = {"a"sv, "ab"sv, "a\0"sv,      "a\0b"sv, "a\1"sv,
                                ""sv,  "B"sv,  "\xc3\xa9"sv, "\xff"sv};
  std::mt19937 random(seed);
  Sketch sketch;
  Nanos time = 0;
  std::vector<EventId> ids = {sketch.begin(0, "all")};
  for (int depth = 0; std::ssize(ids) < zones || depth > 0;
       time += static_cast<Nanos>(random() % 4)) {
    if (std::ssize(ids) >= zones || static_cast<int>(random() % 6) < depth) {
      sketch.end(time);
      --depth;
    } else {
      ids.push_back(sketch.begin(time, names[random() % names.size()]));
      ++depth;
    }
    if (random() % 200 == 0) sketch.zone(time, time, "rare", 2);
    if (random() % 20 == 0) sketch.kernel(time, time + 1, "kernel", ids[random() % ids.size()]);
    if (random() % 15'000 == 0) sketch.next_parcel();
  }
  sketch.end(time);
  return sketch;
}

std::string line_of(const tables::Cells& cells, size_t columns, size_t row) {
  std::string line;
  for (size_t i = 0; i < columns; ++i)
    line += std::to_string(cells[i][row].index()) + ":" + tables::text_of(cells[i][row]) + "|";
  return line;
}

Rows scanned(index::Index& index, const tables::Table& table) {
  Rows lines;
  index::Scan scan(index.derived(), {&table, table.all_columns()});
  while (const index::Rows* rows = scan.next()) {
    for (const uint32_t row : rows->chosen)
      lines.push_back(line_of(rows->cells, table.columns.size(), row));
  }
  return lines;
}

void flip_byte(const std::string& path, uint64_t offset) {
  const File file = File::open(path, O_RDWR);
  file.write_at(offset, std::string(1, static_cast<char>(~file.read_at(offset, 1).at(0))));
}

}  // namespace skein::test
