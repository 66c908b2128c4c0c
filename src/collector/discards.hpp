// Accounts for parcels that could not be stored, because of a full disk or a size limit.
#pragma once

#include <map>
#include <string>

#include "model/findings.hpp"
#include "model/parcel.hpp"

namespace skein::collector {

class Discards {
 public:
  [[nodiscard]] bool empty() const { return parcels_ == 0; }

  void add(const Parcel& parcel);
  // The parcel is in the file, and so is the account up to it. Needs only the parcel's runs.
  void note_stored(const Parcel& parcel);

  // The gaps that the parcels leave, with the entities and findings that were in them.
  [[nodiscard]] Parcel account() const;

 private:
  struct Loss {
    TimeRange range;
    uint64_t events = 0;
  };

  void count(Key thread, std::span<const Zone> zones);
  void count(Key thread, GapKind kind, TimeRange range, uint64_t events);

  uint64_t parcels_ = 0;
  std::map<std::pair<Key, GapKind>, Loss> losses_;
  std::map<Key, Thread> threads_;
  std::map<Key, Process> processes_;
  Findings findings_;
  // Of each thread, the outermost open zone that the file lacks. It outlasts an account.
  std::map<Key, EventId> first_unstored_;
};

}  // namespace skein::collector
