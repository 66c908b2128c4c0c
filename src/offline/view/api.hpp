// The questions that the page asks. web/src/answers.ts has the shapes of their answers.
#pragma once

#include "view/session.hpp"

namespace skein::view {

struct Question {
  std::string name;
  std::map<std::string, std::string, std::less<>> parameters;
  std::string body;  // a query, or the ids of lanes
};

class Api {
 public:
  Api(Session& session, Nanos sql_time) : session_(session), sql_time_(sql_time) {}

  // JSON, or none if there is no such question. Throws an Error.
  [[nodiscard]] std::optional<std::string> answer(const Question& question) const;

 private:
  Session& session_;
  Nanos sql_time_;
};

std::vector<std::string> question_names();

// For a page without a server: a JSON object with the answers that its charts need.
std::string answers_for_export(Snapshot& trace);

}  // namespace skein::view
