// The questions that the page asks. web/src/answers.ts has the shapes of their answers.
#pragma once

#include "view/answers/sql.hpp"

namespace skein::view {

class Api {
 public:
  Api(Session& session, Nanos sql_time)
      : session_(session), queries_(std::make_shared<Queries>(sql_time)) {}

  // JSON, or none if there is no such question. Throws an Error.
  [[nodiscard]] std::optional<std::string> answer(const Question& question) const;

 private:
  Session& session_;
  std::shared_ptr<Queries> queries_;
};

// The same for all questions but queries.
std::optional<std::string> answer_to(const Asking& ask);

std::vector<std::string> question_names();

}  // namespace skein::view
