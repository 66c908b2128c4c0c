// Finds the late process of an MPI job that has no zones, from where samples and waits show each.
#pragma once

#include <map>

#include "model/catalog.hpp"
#include "model/parcel.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {

// Times are those in which it ran or was blocked, and not those in which it lacked a processor.
struct MpiProcessRow {
  int64_t pid = 0;
  std::optional<int64_t> rank;
  Nanos in_mpi = 0;  // without MPI_Init
  Nanos elsewhere = 0;
};

struct Imbalance {
  std::vector<MpiProcessRow> processes;  // first the least time in MPI, less that elsewhere
  Nanos lead =
      0;  // by which the usual process is longer in MPI than the first; 0 if that is slight
  CodeLine place;  // where the first spends that time instead
};

class ImbalanceBuilder {
 public:
  explicit ImbalanceBuilder(const Catalog& catalog);

  void add(const Parcel& parcel);
  [[nodiscard]] Imbalance finish() const;

 private:
  [[nodiscard]] std::vector<const Process*> members(const std::map<Key, Nanos>& in_mpi) const;
  [[nodiscard]] CodeLine place_of_excess(std::span<const Process* const> job, Nanos lead) const;

  const Catalog& catalog_;
  bool uses_mpi_ = false;
  std::map<Key, std::map<StackId, Nanos>> times_;  // of each process's first thread
};

}  // namespace skein::questions
