// PyTorch's dialect, from 2021 on, for CUDA, ROCm and MTIA.
#pragma once

#include <map>
#include <set>

#include "formats/chrome/entry.hpp"

namespace skein::chrome {

class Kineto {
 public:
  explicit Kineto(Context& context) : context_(context) {}

  // False if the event is an ordinary one.
  bool take(const Entry& entry);

  // For members of the file's object, which may come before or after the events.
  void set_devices(const json::Node& properties);
  void set_rank(const json::Node& distributed_info) { rank_ = distributed_info["rank"].integer(); }

  // The profiler makes up processes, such as "Spans", for rows of its own. This moves those rows to
  // the process that it ran in, and comes before the rows become threads.
  void adopt_own_rows();
  // After the rows have become threads.
  void finish();

 private:
  // In a file that was merged from several ranks, each event names its own.
  using Rank = std::optional<int64_t>;

  struct Stream {
    Rank rank;
    std::string device;
    std::string name;
    std::string_view kind;  // of the device
    bool is_streamless = false;
  };

  void note_row(const Entry& entry);
  bool take_slice(const Entry& entry);
  void add_call(const Entry& entry, Correlation correlation);
  void add_memory_event(const Entry& entry);
  Key queue_of(const Entry& entry);
  Key process_for(Rank rank);

  Context& context_;
  Rank rank_;
  std::map<Key, Stream> streams_;
  std::map<Rank, Key> callers_;                // the first thread that called the runtime
  std::map<std::string, std::string> models_;  // by the number of the device
  std::string_view api_;
  std::set<Key> own_rows_;
  std::set<Key> rows_without_pid_;  // Python threads that ran no operator
  Key program_row_ = 0;             // the first with an event of the program's
};

}  // namespace skein::chrome
