// Queries that only read, and that the page can cancel.
#pragma once

#include "sql/database.hpp"
#include "view/answers/asking.hpp"

namespace skein::view {

// For any number of threads. A query is the body of its question, which may also have a ticket.
class Queries {
 public:
  explicit Queries(Nanos time_allowed) : time_allowed_(time_allowed) {}

  // These throw an Error.
  std::string first_rows(const Asking& ask);
  std::string csv(const Asking& ask);
  // An id: the time and the role of the event that has it, or "null".
  std::string locate(const Asking& ask);
  // A ticket. A query that has yet to start is not ended, so the page asks until its query has.
  std::string cancel(const Asking& ask);

 private:
  void run(const Asking& ask, const std::string& query, sql::Result& result);

  Nanos time_allowed_;
  std::mutex mutex_;
  std::multimap<std::string, sql::Database*> running_;  // by ticket
};

// The tables and their columns.
std::string schema_json();

}  // namespace skein::view
