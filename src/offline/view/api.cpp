#include "view/api.hpp"

#include "view/answers/answers.hpp"
#include "view/lanes/builder.hpp"

namespace skein::view {
namespace {

std::string status(const Asking& ask) {
  render::Json json;
  json.object([&] {
    json.field("generation", ask.trace.generation)
        .field("base", ask.base == nullptr ? "" : ask.base->index.subject().paths[0]);
  });
  return json.text();
}

std::string report(const Asking& ask) {
  const std::string page = ask.file.report_json();
  return page.empty() ? page_of(questions::report_on(ask.trace.index, {})) : page;
}

const std::map<std::string_view, std::string (*)(const Asking&)> answerers = {
    {"status", status},
    {"trace", [](const Asking& ask) { return ask.file.trace_json(); }},
    {"report", report},
    {"picture", picture_json},
    {"bars", bars_json},
    {"event", [](const Asking& ask) { return event_json(ask.file, ask.place()); }},
    {"search", [](const Asking& ask) { return event_json(ask.file, find_next(ask)); }},
    {"longest", [](const Asking& ask) { return event_json(ask.file, find_longest(ask)); }},
    {"slowest", [](const Asking& ask) { return event_json(ask.file, find_slowest(ask)); }},
    {"spanning", [](const Asking& ask) { return event_json(ask.file, find_spanning(ask)); }},
    {"instances", instances_json},
    {"contrast", contrast_json},
    {"source", source_json},
    {"totals", totals_json},
    {"latencies", latencies_json},
    {"request", story_json},
    {"memory", memory_json},
    {"live", live_memory_json},
    {"flame", flame_json},
    {"schema", [](const Asking& /*ask*/) { return schema_json(); }},
};

const std::map<std::string_view, std::string (Queries::*)(const Asking&)> queriers = {
    {"sql", &Queries::first_rows},
    {"csv", &Queries::csv},
    {"locate", &Queries::locate},
    {"cancel", &Queries::cancel},
};

}  // namespace

std::optional<std::string> answer_to(const Asking& ask) {
  const auto answerer = answerers.find(ask.question.name);
  if (answerer == answerers.end()) return std::nullopt;
  return answerer->second(ask);
}

std::optional<std::string> Api::answer(const Question& question) const {
  if (question.name == "status") session_.follow();
  const std::shared_ptr<Snapshot> trace = session_.snapshot();
  const Asking ask = {question, *trace, session_.base()};
  const auto querier = queriers.find(question.name);
  return querier == queriers.end() ? answer_to(ask) : std::invoke(querier->second, *queries_, ask);
}

std::vector<std::string> question_names() {
  std::vector<std::string> names;
  names.reserve(answerers.size() + queriers.size());
  for (const auto& [name, answerer] : answerers) names.emplace_back(name);
  for (const auto& [name, querier] : queriers) names.emplace_back(name);
  return names;
}

}  // namespace skein::view
