#include "view/support.hpp"

#include <fmt/format.h>

namespace skein::test {

Viewer::Viewer(index::Subject subject, Nanos sql_time)
    : session_(std::move(subject)), api_(session_, sql_time) {}

nlohmann::json Viewer::ask(const std::string& name, const Parameters& parameters,
                           const std::string& body) {
  view::Question question = {name, {}, body};
  for (const auto& [key, value] : parameters)
    question.parameters[key] =
        std::visit([](const auto& given) { return fmt::to_string(given); }, value);
  return nlohmann::json::parse(api_.answer(question).value_or(""));
}

std::vector<int64_t> Viewer::lanes(std::string_view role) {
  const nlohmann::json trace = ask("trace");
  std::vector<int64_t> ids;
  for (const nlohmann::json& group : trace["groups"]) {
    for (const nlohmann::json& track : group["tracks"]) {
      for (const nlohmann::json& lane : track["lanes"]) {
        if (lane["role"] == role) ids.push_back(lane["id"]);
      }
    }
  }
  return ids;
}

Rows Viewer::rows_of(const nlohmann::json& parts) {
  Rows rows;
  for (const nlohmann::json& part : parts) {
    for (const nlohmann::json& row : part.value("rows", nlohmann::json::array()))
      rows.push_back(fmt::to_string(fmt::join(row["cells"].get<Words>(), "|")));
  }
  return rows;
}

}  // namespace skein::test
