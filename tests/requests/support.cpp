#include "requests/support.hpp"

#include <fmt/core.h>

#include <sstream>

namespace skein::test {

EventId Scene::request(std::string_view model, const Timestamps& timestamps, EventId parent) {
  const EventId id = new_id();
  const uint64_t number = numbers.size() + 1;
  numbers[id] = number;
  parcel().requests.push_back({id, 1, number, parent, parent == 0 ? 0 : numbers.at(parent),
                               parcel().keep(model), 1, "", timestamps.at(0).second});
  for (const auto& [name, time] : timestamps)
    parcel().request_activities.push_back({id, ActivityKind::timestamp, name, time});
  return id;
}

EventId Scene::request(std::string_view model, Nanos start, Nanos compute, Nanos end,
                       EventId parent) {
  return request(model,
                 {{"REQUEST_START", start},
                  {"QUEUE_START", start},
                  {"COMPUTE_START", compute},
                  {"COMPUTE_END", end},
                  {"REQUEST_END", end}},
                 parent);
}

void Scene::cancel(EventId request) {
  parcel().request_activities.push_back({request, ActivityKind::cancel});
}

EventId Scene::request_batch(std::string_view name, Nanos time, const Members& members) {
  const EventId id = new_id();
  parcel().request_batches.push_back({id, 1, parcel().keep(name), time});
  for (const auto& [request, weight] : members)
    parcel().batch_members.push_back({id, request, weight});
  return id;
}

void Scene::serve(std::string_view name, const Members& members, Nanos start, Nanos end_time,
                  Key thread) {
  const EventId id = request_batch(name, start, members);
  parcel().request_batches.back().thread = thread;
  parcel().batch_scopes.push_back({begin(start, "batch", thread), id});
  kernel(start, end_time, name, zone(start, start + 1, "launch", thread), thread);
  end(start + 1, thread);
}

Scene ensemble_scene() {
  Scene scene;
  scene.info.unix_offset = 1'800'000'000'000'000'000;
  const EventId whole = scene.request("whole", {{"HTTP_RECV_START", 1 * ms},
                                                {"HTTP_RECV_END", 2 * ms},
                                                {"REQUEST_START", 2 * ms},
                                                {"TOKENIZE_START", 2 * ms},
                                                {"TOKENIZE_END", 3 * ms},
                                                {"REQUEST_END", 30 * ms},
                                                {"HTTP_SEND_START", 31 * ms},
                                                {"HTTP_SEND_END", 32 * ms}});
  scene.parcel().requests.back().caller_id = "a \"caller\"";
  const EventId first = scene.request("first", 3 * ms, 4 * ms, 12 * ms, whole);
  const EventId mate = scene.request("first", 3 * ms + 1, 4 * ms, 12 * ms);
  const EventId second = scene.request("second", 13 * ms, 20 * ms, 25 * ms, whole);
  const std::array<Arg, 4> tensor = {
      {{"name", "x"}, {"data", "1,2"}, {"shape", "1,2"}, {"dtype", "INT8"}}};
  scene.parcel().request_activities.push_back(
      {second, ActivityKind::tensor, "TENSOR_BACKEND_INPUT", 20 * ms, scene.parcel().keep(tensor)});
  scene.serve("first", {{first, 3}, {mate, 1}}, 4 * ms, 12 * ms);
  scene.serve("second", {{second, 1}}, 20 * ms, 25 * ms);
  return scene;
}

Words request_lines(const Trace& trace, bool with_times) {
  std::vector<Request> requests = trace.events.requests;
  std::ranges::stable_sort(requests, {}, &Request::number);
  Words lines;
  for (const Request& request : requests) {
    std::string line = fmt::format("{} {} v{}", request.number, request.model, request.version);
    if (!request.caller_id.empty()) line += fmt::format(" '{}'", request.caller_id);
    if (request.parent_number != 0) line += fmt::format(" <{}", request.parent_number);
    if (request.cancelled) line += " cancelled";
    line += request.unfinished ? " unfinished:" : ":";
    for (const RequestActivity& activity : request.activities) {
      line += fmt::format(" {}", activity.name);
      if (with_times) line += fmt::format("@{}", activity.time);
      if (!activity.args.empty()) line += "(" + describe(activity.args) + ")";
    }
    lines.push_back(line);
  }
  return lines;
}

std::map<uint64_t, Nanos> gpu_times(const Trace& trace) {
  std::map<uint64_t, Nanos> times;
  for (const Request& request : trace.events.requests) times[request.number] = request.gpu;
  return times;
}

std::string report_text(const Words& arguments) {
  const Outcome outcome = run(Words{skein_path(), "report"} + arguments);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return outcome.out;
}

nlohmann::json report_json(const Words& arguments) {
  return nlohmann::json::parse(report_text(arguments + Words{"--json"}));
}

std::string unwrapped(const std::string& text) {
  std::istringstream words(text);
  std::string result;
  for (std::string word; words >> word;) result += word + " ";
  return result;
}

}  // namespace skein::test
