// The groups and rows of a timeline format, whose names may come after their events.
#pragma once

#include <map>
#include <unordered_map>

#include "formats/import/import.hpp"

namespace skein {

// The key of a group is that of its process, and the key of a row that of its thread or queue.
class Tracks {
 public:
  struct Group {
    int64_t pid = 0;
    std::string name;
    Key host = 0;
  };
  struct Row {
    Key group = 0;
    int64_t tid = 0;
    std::string name;
  };

  Group& group(Key key) { return groups_[key]; }
  Row& row(Key key) { return rows_[key]; }

  // A row becomes a thread, or a queue, only if it is used as one.
  enum class Use : uint8_t {
    thread,
    lane,   // for events of its process: they go to one of its threads, if it has any
    queue,  // as Skein's exports name them
  };
  void use(Key row, Use use) {
    if (row == last_row_ && use == last_use_) return;
    note_use(last_row_ = row, last_use_ = use);
  }

  // Describes all that was used, in order of first use.
  void finish(Import& import);

  // For events that need no thread of the catalog.
  using Names = std::map<std::pair<Key, int64_t>, std::string_view>;  // by group and tid
  [[nodiscard]] Names names_of_rows() const;
  void add_process(Key group, Catalog& catalog);

 private:
  void note_use(Key row, Use use);
  void add_thread(Key key, Catalog& catalog);
  void add_lane(Key key, Import& import);
  void add_queue(Key key, Import& import);

  std::unordered_map<Key, Group> groups_;
  std::unordered_map<Key, Row> rows_;
  std::unordered_map<Key, uint8_t> uses_;  // a bit for each
  std::vector<std::pair<Use, Key>> used_;
  Key last_row_ = 0;
  Use last_use_ = Use::thread;
  std::unordered_map<Key, Key> threads_;  // the first of a group, and by group and name
};

}  // namespace skein
