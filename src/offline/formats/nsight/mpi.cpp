// MPI's calls, with the arguments that Skein's own source gives them.
#include <fmt/core.h>

#include "formats/nsight/reading.hpp"
#include "model/words.hpp"

namespace skein::nsight {
namespace {

const std::string collectives_table = "MPI_COLLECTIVES_EVENTS";

// Gives a communicator the same name on all of its ranks. Handles differ from rank to rank.
class Communicators {
 public:
  explicit Communicators(Reading& reading) : entities_(reading.entities) {
    int64_t world_size = 0;
    reading.tables.read(
        "MPI_COMMUNICATORS", {"rank", "commHandle", "size", "groupRoot", "groupRootUid"},
        "ORDER BY size DESC", [&](Row row) {
          world_size = std::max(world_size, row.integer(2));
          names_.try_emplace({row.integer(0), row.integer(1)}, name_in(row, world_size));
        });
    reading.tables.read(
        collectives_table, {"globalTid", "commHandle"}, "GROUP BY globalTid, commHandle",
        [&](Row row) { handles_[entities_.process(row.integer(0))].insert(row.integer(1)); });
  }

  // One that the file does not describe is taken for the world if its process uses no other.
  std::string name(int64_t thread, int64_t handle) {
    const int64_t rank = entities_.rank_of(thread).value_or(null);
    if (const auto known = names_.find({rank, handle}); known != names_.end()) return known->second;
    const std::set<int64_t>& used = handles_[entities_.process(thread)];
    if (handle == null || (used.size() == 1 && used.contains(handle))) return "world";
    return fmt::format("handle {:#x} of thread {}", handle, Entities::tid_in(thread));
  }

 private:
  static std::string name_in(Row row, int64_t world_size) {
    if (row.integer(2) == world_size) return "world";
    if (row.integer(2) == 1) return std::to_string(row.count(0));
    return fmt::format("group {} of rank {}", row.count(4), row.count(3));
  }

  Entities& entities_;
  std::map<std::pair<int64_t, int64_t>, std::string> names_;  // by rank and handle
  std::map<Key, std::set<int64_t>> handles_;                  // of collectives, by process
};

}  // namespace

void read_mpi(Reading& reading) {
  Communicators communicators(reading);
  std::vector<Arg> args;
  std::map<int64_t, std::array<int64_t, 3>> last_calls;  // by thread
  const auto add = [&](Row row) {
    // A call has a row for each of its requests or messages.
    const std::array call = {row.integer(0), row.integer(1), row.integer(3)};
    if (std::exchange(last_calls[row.integer(2)], call) == call) return;
    const std::string_view name = reading.strings[row.integer(3)];
    const bool has_communicator = row.integer(4) != null;
    const std::string communicator =
        has_communicator ? communicators.name(row.integer(2), row.integer(4)) : "";
    args.clear();
    if (has_communicator) args.push_back({"comm", std::string_view(communicator)});
    const bool receives = has_any(name, {"_Recv", "_Irecv", "_Mrecv", "_Imrecv"});
    size_t column = 5;
    for (const std::string_view key : {"bytes", receives ? "from" : "to", "tag", "root"}) {
      if (const int64_t number = row.integer(column++); number >= 0) args.push_back({key, number});
    }
    const bool is_unfinished = row.integer(1) == null;
    reading.import.add_zone({reading.import.new_id(),
                             reading.entities.thread(row.integer(2)),
                             {name, "mpi"},
                             row.integer(0),
                             is_unfinished ? 0 : row.duration(0),
                             is_unfinished,
                             args},
                            0);
  };
  for (const auto& [table, rows] : reading.tables.sizes()) {
    if (!table.starts_with("MPI_") || !table.ends_with("_EVENTS")) continue;
    reading.tables.read(table,
                        {"start", "end", "globalTid", "textId", "commHandle", "size|recvSize",
                         "remoteRank", "tag", "rootRank"},
                        add);
  }
}

}  // namespace skein::nsight
