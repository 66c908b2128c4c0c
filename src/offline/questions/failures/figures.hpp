// The calls of a GPU's API, of MPI or of RCCL that returned an error.
#pragma once

#include <map>

#include "questions/shared/history.hpp"

namespace skein::questions {

struct FailureRow {
  std::string call;
  std::string error;
  uint64_t count = 0;
  Nanos first_at = 0;
  Nanos first_length = 0;
  Key first_thread = 0;
  std::string first_in;  // the zone and the operator around that call
};

class Failures {
 public:
  void add(const Parcel& parcel, std::span<const History::SiteInfo> sites);
  // In the order in which they first occurred, since one error often brings on the others.
  std::vector<FailureRow> rows(History& history) const;

 private:
  std::map<std::pair<std::string, std::string>, FailureRow> rows_;
};

}  // namespace skein::questions
