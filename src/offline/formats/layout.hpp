// The rows of a timeline: threads, the queues of a GPU, and lanes for whatever overlaps. Each gets
// a name, and a pid and tid of its own, since Chrome's format knows only processes and threads.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/lanes.hpp"
#include "model/catalog.hpp"
#include "model/requests.hpp"
#include "model/samples.hpp"

namespace skein {

struct Row {
  uint32_t pid = 0;
  uint32_t tid = 0;  // zero: the process as a whole
};

// Invented ids lie above any that Linux hands out, and below 2^31, where readers cut them.
constexpr uint32_t first_invented_id = 1'000'000'000;

struct NamedRow {
  Row row;
  std::string name;
  bool is_real = false;  // a process or thread, not a GPU or a lane
};

class Layout {
 public:
  explicit Layout(const Catalog& catalog);

  Row row_of(Key thread);
  Row process_of(Key thread);
  Row process_of(const CounterSample& sample);

  // For a thread that samples or waits tell of, and that the catalog may lack. Such a one is called
  // by the last name that it is given before its row is asked for. Equal numbers share a row.
  size_t note_thread(Key process, int64_t tid, std::string_view name);
  Row row_of(Key process, int64_t tid);

  // A row that is free while the event lasts. If all lanes are busy, its tid is zero.
  Row place(const AsyncZone& zone);
  Row place(const Request& request);
  Row place(const GpuOp& op);
  Row place(const GpuRange& range);
  Row place(const Gap& gap);
  Row place(const CpuWait& wait);

  // The rows that were asked for, from top to bottom, each process ahead of its threads.
  [[nodiscard]] std::vector<NamedRow> used_rows() const;
  // Calls the function as each row is first asked for, a process ahead of its threads.
  void on_new_row(std::function<void(const NamedRow&)> announce) {
    announce_ = std::move(announce);
  }

 private:
  // The kinds of rows, in the order in which they are shown for one thread or queue.
  enum class Kind : uint8_t {
    thread,
    waits,
    gaps,
    async,
    requests,
    ops,
    copies,
    submits,
    labels,
    zones
  };

  // Rows that show one kind of event. A thread has a single lane.
  struct Band {
    std::string name;
    Lanes lanes;
    std::vector<uint32_t> tids;
    bool used = false;
  };

  // Orders the bands of a group: the place of their thread or queue in the catalog, then the kind.
  using BandKey = std::tuple<size_t, Kind>;

  // A process, a device, or the trace as a whole.
  struct Group {
    uint32_t pid = 0;
    std::string name;
    std::map<BandKey, Band> bands;
    bool used = false;
  };

  void add_processes();
  void add_threads();
  void use(Group& group);
  Group& use_group_of(const Process& process);
  Group& use_group_of(Key thread) { return use_group_of(catalog_.process_of(thread)); }
  Row row_in(Group& group, size_t owner);
  size_t owner_of(Key process, int64_t tid);
  Row place_on_queue(Key queue, Kind kind, std::string_view suffix, Nanos start, Nanos duration);
  Row place_on(Group& group, Band& band, Nanos start, Nanos duration);

  const Catalog& catalog_;
  uint32_t next_id_ = first_invented_id;
  std::function<void(const NamedRow&)> announce_ = [](const NamedRow&) {};
  std::vector<Group> groups_;             // the trace, the processes, the devices
  std::vector<size_t> group_of_process_;  // by place in the catalog
  std::vector<size_t> owner_of_thread_;   // the thread whose row it uses; as a rule, itself
  // The same by tid. Threads that the catalog lacks are numbered on from its last.
  std::map<std::pair<Key, int64_t>, size_t> owner_in_process_;
  std::map<std::pair<size_t, int64_t>, size_t> owner_in_group_;
  size_t next_owner_ = 0;
  size_t first_device_group_ = 0;
};

}  // namespace skein
