#include "formats/triton/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "formats/import/import.hpp"
#include "formats/json/reader.hpp"
#include "model/tokens.hpp"

namespace skein::triton {
namespace {

using json::Node;

constexpr int record_depth = 3;  // a record, its timestamps, and each of those
constexpr Key server = 1;        // its process, and its one thread
constexpr int64_t id_limit = int64_t{1} << 48;

// Until 2020, "QUEUE_START" was "queue start".
std::string modern_name(std::string_view name) {
  constexpr std::array<std::string_view, 5> stems = {"http ", "grpc ", "request ", "queue ",
                                                     "compute "};
  std::string modern(name);
  if (std::ranges::none_of(stems, [&](auto stem) { return name.starts_with(stem); })) return modern;
  for (char& c : modern)
    c = c == ' ' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  for (const std::string_view word : {"_HANDLER", "_WAIT/READ"}) {
    if (const size_t at = modern.find(word); at != std::string::npos)
      modern.replace(at, word.size(), word == "_HANDLER" ? "" : "_WAITREAD");
  }
  return modern;
}

// Ids are unique in one array. `cat` may have put those of other runs after it.
class ArrayReader {
 public:
  explicit ArrayReader(Import& import) : import_(import), first_id_(import.last_id() + 1) {}

  void add(const Node& record) {
    const std::optional<uint64_t> number = number_of(record);
    if (!number) return skip("have no id that can be used");
    const EventId id = first_id_ + *number;
    import_.reserve_ids(id);
    const bool is_head = record["model_name"].is_set();
    if (std::exchange(latest_id_, id) != id || is_head) state(id, *number, record);

    for (const Node& timestamp : record["timestamps"]) add_timestamp(id, timestamp);
    if (record["tensor"].is_set()) {
      add_tensor(id, record);
    } else if (!is_head && !record["timestamps"].is_set()) {
      skip("have no model, timestamps or tensor");
    }
  }

 private:
  static std::optional<uint64_t> id_in(const Node& node) {
    const std::optional<int64_t> id = node.integer();
    return id && *id >= 0 && *id < id_limit ? std::optional<uint64_t>(*id) : std::nullopt;
  }

  // The earliest files have one record for each request, and no ids.
  std::optional<uint64_t> number_of(const Node& record) {
    const bool is_whole = record["model_name"].is_set() && record["timestamps"].is_set();
    return is_whole && !record["id"].is_set() ? ++unnumbered_ : id_in(record["id"]);
  }

  void skip(std::string_view why) {
    import_.findings.add("skipped_events", 1, fmt::format("Records {}, and were left out.", why));
  }

  void state(EventId id, uint64_t number, const Node& record) {
    Request request = {.id = id,
                       .thread = server,
                       .number = number,
                       .model = record["model_name"].text,
                       .version = record["model_version"].integer().value_or(-1),
                       .caller_id = record["request_id"].text,
                       .foreign = true};
    request.parent_number = id_in(record["parent_id"]).value_or(0);
    if (request.parent_number != 0) request.parent_id = first_id_ + request.parent_number;
    import_.reserve_ids(request.parent_id);
    import_.add(request);
  }

  void add_timestamp(EventId id, const Node& timestamp) {
    const std::optional<int64_t> time = timestamp["ns"].integer();
    if (!time || !timestamp["name"].is_set()) return skip("of timestamps lack a name or a time");
    if (is_valid_span(*time, 0)) latest_time_ = *time;
    std::vector<Arg> args;
    for (const std::string_view key : {tokens_key, averaged_key}) {
      if (const std::optional<int64_t> value = timestamp[key].integer())
        args.push_back({key, *value});
    }
    import_.add({id, ActivityKind::timestamp, modern_name(timestamp["name"].text), *time, args},
                server);
  }

  // A tensor has no time, and is written just after the timestamp that it belongs to.
  void add_tensor(EventId id, const Node& record) {
    std::vector<Arg> args;
    for (const Node& member : record["tensor"]) {
      if (member.key != "data" || !member.text.empty()) args.push_back({member.key, member.text});
    }
    import_.add({id, ActivityKind::tensor, record["activity"].text, latest_time_, args}, server);
  }

  Import& import_;
  EventId first_id_;
  EventId latest_id_ = 0;
  Nanos latest_time_ = 0;
  uint64_t unnumbered_ = 0;
};

}  // namespace

bool recognises(const Input& input) {
  const json::Keys keys = json::first_keys(input.head);
  // An old CPU profile of V8's has timestamps too, beside its head.
  return !keys.contains("ph") && !keys.contains("traceEvents") && !keys.contains("head") &&
         (keys.contains("timestamps") || keys.contains("tensor") || keys.contains("activity") ||
          keys.contains("model_version"));
}

bool has_activities(const Input& input) {
  const auto has = [&](const char* text) { return input.head.find(text) != std::string::npos; };
  return recognises(input) && ((has(R"("timestamps")") && has(R"("ns")")) || has(R"("TENSOR_)"));
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  import->catalog.processes[server].name = "tritonserver";
  import->catalog.threads[server].process = server;
  json::Reader json(input);
  while (const char first = json.next_document()) {
    ArrayReader array(*import);
    const auto add = [&](const Node& record) { array.add(record); };
    first == '[' ? json.each_element(record_depth, add) : json.each_line(record_depth, add);
  }
  json.add_findings_to(import->findings);
  return import;
}

}  // namespace skein::triton
