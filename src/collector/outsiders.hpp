// Notices descendants that have something to record and cannot join the session.
#pragma once

#include <set>

#include "base/file.hpp"
#include "model/findings.hpp"

namespace skein::collector {

// Those that load libskein say so themselves, however briefly they live. Others, such as a program
// that only a GPU source would have brought it to, have to be seen.
class Outsiders {
 public:
  explicit Outsiders(bool records_heap);

  void take_messages(Findings& findings);
  // For each descendant that has not joined, and then once at the end of the round.
  void look_at(const Process& process, Findings& findings);
  void end_round();

 private:
  [[nodiscard]] bool is_missed(int64_t pid, bool is_other_user) const;
  void count(int64_t pid, std::string_view name, bool is_other_user, Findings& findings);

  bool records_heap_;
  File socket_;
  std::set<int64_t> counted_;  // as far as they may still be alive
  std::set<int64_t> suspects_;
  std::set<int64_t> next_counted_;
  std::set<int64_t> next_suspects_;
};

}  // namespace skein::collector
