#include "view/support.hpp"

#include <fmt/format.h>

namespace skein::test {

Viewer::Viewer(index::Subject subject, Nanos sql_time, const view::Session::Options& options)
    : session_(std::move(subject), options), api_(session_, sql_time) {}

nlohmann::json Viewer::ask(const std::string& name, const Parameters& parameters,
                           const std::string& body) {
  view::Question question = {name, {}, body};
  for (const auto& [key, value] : parameters)
    question.parameters[key] =
        std::visit([](const auto& given) { return fmt::to_string(given); }, value);
  return nlohmann::json::parse(api_.answer(question).value_or(""));
}

nlohmann::json Viewer::ask_about(const std::string& name, const nlohmann::json& event,
                                 Parameters more) {
  for (const char* key : {"lane", "ordinal", "start"}) more[key] = event.at(key).get<int64_t>();
  return ask(name, more);
}

Rows Viewer::flames(const Parameters& parameters, const std::string& lanes) {
  nlohmann::json boxes = ask("flame", parameters, lanes)["boxes"];
  std::sort(boxes.begin(), boxes.end(), [](const nlohmann::json& a, const nlohmann::json& b) {
    return std::pair<uint64_t, int>(a["start"], a["depth"]) <
           std::pair<uint64_t, int>(b["start"], b["depth"]);
  });
  Rows rows;
  Words path;
  for (const nlohmann::json& box : boxes) {
    path.resize(std::max(box["depth"].get<int>() - 1, 0));
    path.push_back(box["name"]);
    rows.push_back(fmt::format("{} {}", fmt::join(path, ";"), box["weight"].dump()));
    if (box.contains("base")) rows.back() += " was " + box["base"].dump();
  }
  return rows;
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
