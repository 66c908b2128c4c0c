#include "view/api.hpp"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/flame/weights.hpp"
#include "questions/requests/explanation_text.hpp"
#include "render/json_page.hpp"
#include "view/answers/event.hpp"
#include "view/answers/find.hpp"
#include "view/answers/flames.hpp"
#include "view/answers/memory.hpp"
#include "view/answers/requests.hpp"
#include "view/answers/sql.hpp"
#include "view/answers/totals.hpp"
#include "view/lanes/builder.hpp"

namespace skein::view {
namespace {

Error bad_parameter(std::string_view name) {
  return {"the parameter " + in_quotes(name) + " is missing or wrong", "reload the page"};
}

// A question with the snapshot that is to answer it.
struct Asking {
  const Question& question;
  Snapshot& trace;
  const LaneFile& file;
  Nanos sql_time;

  [[nodiscard]] bool has(std::string_view name) const { return question.parameters.contains(name); }

  [[nodiscard]] std::string text(std::string_view name) const {
    const auto found = question.parameters.find(name);
    return found == question.parameters.end() ? "" : found->second;
  }

  // Differences of such numbers cannot overflow.
  [[nodiscard]] int64_t number(std::string_view name, int64_t low = -(int64_t{1} << 61),
                               int64_t high = int64_t{1} << 61) const {
    const std::optional<int64_t> value = parse_number<int64_t>(text(name));
    if (!value || *value < low || *value > high) throw bad_parameter(name);
    return *value;
  }

  [[nodiscard]] TimeRange window() const {
    const Nanos from = number("from");
    return {from, number("to", from)};
  }

  [[nodiscard]] ItemId place() const {
    return {static_cast<LaneId>(number("lane", 0)), static_cast<uint64_t>(number("ordinal", 0))};
  }

  // All, if it names none.
  [[nodiscard]] std::vector<const Lane*> lanes() const {
    std::set<LaneId> ids;
    std::istringstream words(question.body);
    for (LaneId id = 0; words >> id;) ids.insert(id);
    if (!words.eof()) throw bad_parameter("lanes");
    std::vector<const Lane*> chosen;
    for (const Lane& lane : file.lanes()) {
      if (ids.empty() || ids.contains(lane.id)) chosen.push_back(&lane);
    }
    return chosen;
  }
};

std::string status(const Asking& ask) {
  return fmt::format("{{\"generation\": {}}}\n", ask.trace.generation);
}

std::string report_of(Snapshot& trace) {
  const std::string page = trace.file.report_json();
  return page.empty() ? page_of(questions::report_on(trace.index, {})) : page;
}

std::string picture(const Asking& ask) {
  constexpr size_t most_cells = 1'000'000;
  const std::vector<const Lane*> lanes = ask.lanes();
  const auto cells = static_cast<size_t>(ask.number("cells", 1, 10'000));
  if (lanes.size() * cells > most_cells)
    throw Error("the picture is too large", "make the window smaller");
  return picture_json(ask.file, lanes, ask.window(), cells);
}

std::string search(const Asking& ask) {
  return event_json(ask.file, find_next(ask.file, ask.text("text"),
                                        {ask.number("start"), ask.place()}, ask.has("backward")));
}

std::string longest(const Asking& ask) {
  const TimeRange window = ask.has("from") ? ask.window() : all_time;
  return event_json(ask.file, find_longest(ask.file, ask.lanes(), window, ask.text("name")));
}

std::string spanning(const Asking& ask) {
  return event_json(ask.file, find_spanning(ask.file, ask.window()));
}

std::string request(const Asking& ask) {
  questions::Explainer explainer(ask.text("key"));
  ask.trace.index.derived().replay(explainer, index::kinds<Request, RequestBatch, GpuOp>);
  const questions::Explanation& story = explainer.explanation();
  return render::json_page(story.info.start,
                           [&](render::Page& page) { questions::write_explanation(page, story); });
}

std::string flame_graph(const Asking& ask) {
  const std::string name = ask.text("weight");
  const auto* found = std::ranges::find(flame::weights, name, &flame::WeightInfo::name);
  if (found == flame::weights.end()) throw bad_parameter("weight");
  const auto weight = static_cast<FlameWeight>(found - flame::weights.begin());
  return ask.trace.index.remembered("flame " + name, [&] {
    index::KindSet kinds = index::kinds<Zone, AsyncZone, GpuOp>;
    if (found->unit == flame::Unit::bytes) kinds = index::kinds<MemoryBlock>;
    if (flame::is_of_threads(weight)) kinds = index::kinds<CpuSample, CpuWait>;
    return flames_json({&weight, 1}, [&](Sink& sink) { ask.trace.index.replay(sink, kinds); })[0];
  });
}

const std::map<std::string_view, std::string (*)(const Asking&)> answerers = {
    {"status", status},
    {"trace", [](const Asking& ask) { return ask.file.trace_json(); }},
    {"report", [](const Asking& ask) { return report_of(ask.trace); }},
    {"picture", picture},
    {"event", [](const Asking& ask) { return event_json(ask.file, ask.place()); }},
    {"search", search},
    {"longest", longest},
    {"spanning", spanning},
    {"totals", [](const Asking& ask) { return totals_json(ask.file, ask.lanes(), ask.window()); }},
    {"latencies", [](const Asking& ask) { return latencies_json(ask.file, ask.number("track")); }},
    {"request", request},
    {"memory", [](const Asking& ask) { return memory_json(ask.file); }},
    {"live", [](const Asking& ask) { return live_memory_json(ask.trace, ask.number("time")); }},
    {"flame", flame_graph},
    {"schema", [](const Asking& /*ask*/) { return schema_json(); }},
    {"sql",
     [](const Asking& ask) { return query_json(ask.trace, ask.question.body, ask.sql_time); }},
};

}  // namespace

std::optional<std::string> Api::answer(const Question& question) const {
  const auto answerer = answerers.find(question.name);
  if (answerer == answerers.end()) return std::nullopt;
  if (answerer->second == status) session_.follow();
  const std::shared_ptr<Snapshot> trace = session_.snapshot();
  return answerer->second({question, *trace, trace->file, sql_time_});
}

std::vector<std::string> question_names() {
  std::vector<std::string> names;
  names.reserve(answerers.size());
  for (const auto& [name, answerer] : answerers) names.emplace_back(name);
  return names;
}

std::string answers_for_export(Snapshot& trace) {
  constexpr size_t most_models = 50;
  const LaneFile& file = trace.file;
  std::string json = fmt::format(R"({{"trace": {}, "report": {}, "memory": {})", file.trace_json(),
                                 report_of(trace), memory_json(file));
  std::set<uint64_t> models;
  for (const Lane& lane : file.lanes()) {
    if (lane.is(Role::requests) && models.size() < most_models && models.insert(lane.track).second)
      json += fmt::format(R"(, "latencies?track={}": {})", lane.track,
                          latencies_json(file, lane.track));
  }
  const std::vector<FlameWeight> weights = file.flame_weights();
  const std::vector<std::string> flames =
      flames_json(weights, [&](Sink& sink) { trace.index.replay(sink, "Exporting"); });
  for (size_t i = 0; i < weights.size(); ++i)
    json += fmt::format(R"(, "flame?weight={}": {})", flame::info_of(weights[i]).name, flames[i]);
  return json + "}";
}

}  // namespace skein::view
