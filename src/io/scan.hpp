// Pulls the rows of one table from a timeline, which can only push them.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "formats/tables/tables.hpp"
#include "timeline/timeline.hpp"

namespace skein::io {

struct Traces {
  std::vector<std::unique_ptr<Source>>
      sources;  // several readings of each may be under way at once
  timeline::Selection selection;
  timeline::Progress progress;  // it may throw to end a scan
};

enum class Comparison : uint8_t { equal, less, at_most, greater, at_least };

struct Condition {
  size_t column;
  Comparison comparison;
  std::variant<long double, std::string> value;  // that holds every 64-bit integer
};

// The timeline runs on a thread of its own, but only while next() waits, so rows need no copies.
class Scan {
 public:
  // It leaves out rows that are sure to fail a condition.
  Scan(const Traces& traces, const tables::Table& table, std::vector<Condition> conditions);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan();

  // False after the last row. Throws what the timeline threw.
  bool next();
  [[nodiscard]] const tables::Cell& operator[](size_t column) const {
    return page_[row_ * width_ + column];
  }
  // The same in every scan of the table.
  [[nodiscard]] int64_t row_id() const { return row_ids_[row_]; }

 private:
  class Feed;
  enum class Turn : uint8_t { reader, timeline, over };

  void run();
  // From the timeline's thread. Returns when the page has been read.
  void hand_over();

  const Traces& traces_;
  const tables::Table& table_;
  std::vector<Condition> conditions_;
  size_t width_;
  std::vector<tables::Cell> page_;
  std::vector<int64_t> row_ids_;
  size_t row_ = 0;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Turn turn_ = Turn::reader;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace skein::io
