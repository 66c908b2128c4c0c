// Accounts for batches that could not be stored, because of a full disk or a size limit.
#pragma once

#include <map>
#include <string>

#include "model/batch.hpp"
#include "model/findings.hpp"

namespace skein::collector {

class Discards {
 public:
  [[nodiscard]] bool empty() const { return batches_ == 0; }

  void add(const Batch& batch);
  // The batch is in the file, and so is the account up to it. Needs only the batch's runs.
  void note_stored(const Batch& batch);

  // The gaps that the batches leave, with the entities and findings that were in them.
  [[nodiscard]] Batch account() const;

 private:
  struct Loss {
    TimeRange range;
    uint64_t events = 0;
  };

  void count(Key thread, std::span<const Zone> zones);
  void count(Key thread, GapKind kind, TimeRange range, uint64_t events);

  uint64_t batches_ = 0;
  std::map<std::pair<Key, GapKind>, Loss> losses_;
  std::map<Key, Thread> threads_;
  std::map<Key, Process> processes_;
  Findings findings_;
  // Of each thread, the outermost open zone that the file lacks. It outlasts an account.
  std::map<Key, EventId> first_unstored_;
};

}  // namespace skein::collector
