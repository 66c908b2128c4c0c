// Asks the viewer's questions without a server.
#pragma once

#include "answers/support.hpp"
#include "view/api.hpp"

namespace skein::test {

class Viewer {
 public:
  using Parameters = std::map<std::string, std::variant<int64_t, std::string>>;

  explicit Viewer(const std::string& path, Nanos sql_time = 60'000 * ms)
      : Viewer(index::Subject{.paths = {path}, .uses_cache = false}, sql_time) {}
  explicit Viewer(index::Subject subject, Nanos sql_time = 60'000 * ms,
                  const view::Session::Options& options = {});

  nlohmann::json ask(const std::string& name, const Parameters& parameters = {},
                     const std::string& body = "");
  // Of an event that an answer has given, with any other parameters.
  nlohmann::json ask_about(const std::string& name, const nlohmann::json& event,
                           Parameters more = {});
  // As folded stacks, such as "main;parse 12", with all that each box weighs. The first is "all".
  Rows flames(const Parameters& parameters, const std::string& lanes = "");
  // Those with that role, from the top of the timeline down.
  std::vector<int64_t> lanes(std::string_view role);
  // The rows of all tables in an answer, with '|' between cells.
  static Rows rows_of(const nlohmann::json& parts);

 private:
  view::Session session_;
  view::Api api_;
};

}  // namespace skein::test
