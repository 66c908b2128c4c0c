#include "formats/chrome/reader.hpp"

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "formats/chrome/kineto.hpp"
#include "formats/chrome/profile_reader.hpp"
#include "formats/chrome/rocprof.hpp"
#include "formats/chrome/xla.hpp"
#include "formats/json/reader.hpp"
#include "formats/own_category.hpp"
#include "formats/secrets.hpp"
#include "formats/wait_slices.hpp"

namespace skein::chrome {
namespace {

using json::Node;

constexpr int event_depth = 2;  // an event, and its arguments

// The members that every event is asked for.
struct Members {
  static constexpr Node none{};

  explicit Members(const Node& event) {
    for (const Node& member : event) {
      if (const Node** place = place_for(member.key)) *place = &member;
    }
  }

  const Node** place_for(std::string_view key) {
    if (key == "ph") return &phase;
    if (key == "ts") return &time;
    if (key == "pid") return &pid;
    if (key == "tid") return &tid;
    if (key == "cat") return &category;
    if (key == "dur") return &duration;
    if (key == "name") return &name;
    if (key == "args") return &args;
    return key == "bind_id" ? &bind_id : nullptr;
  }

  const Node* phase = &none;
  const Node* time = &none;
  const Node* duration = &none;
  const Node* pid = &none;
  const Node* tid = &none;
  const Node* category = &none;
  const Node* name = &none;
  const Node* args = &none;
  const Node* bind_id = &none;
};

// Reads up to the end of an object with traceEvents. `cat` may have put another after it.
class TraceReader {
 public:
  TraceReader(const Input& input, json::Reader& json, Import& import, uint64_t number)
      : input_(input),
        json_(json),
        import_(import),
        context_(import, number, input.wants_args),
        kineto_(context_),
        rocprof_(context_),
        xla_(context_),
        profiles_(context_) {}

  // False at the end of the file.
  bool read() {
    char first = 0;
    while (!is_closed_ && (first = json_.next_document()) != 0) {
      if (first == '[') {
        json_.each_element(event_depth, [&](const Node& event) { add(event); });
      } else {
        read_object();
      }
    }
    if (!has_trace_ && context_.scope == 0) refuse_other_json();
    context_.events.skip("have no phase", other_objects_);
    kineto_.adopt_own_rows();
    profiles_.finish();
    context_.events.finish(
        [&](StackId number) { return profiles_.find_stack(static_cast<uint64_t>(number)); });
    kineto_.finish();
    rocprof_.finish();
    xla_.finish();
    count_environment_dumps(import_.findings, context_.environment_dumps());
    return first != 0;
  }

 private:
  void refuse_other_json() const {
    if (other_objects_ == 0 && first_key_.empty()) return;
    if (json_.is_cut() && other_objects_ == 0)
      throw Error(in_quotes(input_.path) + " is JSON that breaks off before any event",
                  "copy or record it again");
    throw Error(
        in_quotes(input_.path) + " is JSON, but not a trace that Skein reads" +
            (first_key_.empty() ? "" : ": it begins with the key " + in_quotes(first_key_)),
        "Chrome's format is a list of events with the key 'ph', alone or under 'traceEvents'");
  }

  void read_object() {
    const uint64_t start = json_.offset();
    bool is_event = false;
    json_.each_member([&](const std::string& key) {
      if (first_key_.empty()) first_key_ = key;
      is_event |= key == "ph";
      read_member(key);
    });
    if (!is_event) return;
    json_.seek(start);
    json_.each_line(event_depth, [&](const Node& event) { add(event); });
  }

  // All that is not named here is skipped unread, and with it any dump of the environment.
  void read_member(const std::string& key) {
    TraceInfo& info = import_.catalog.info;
    if (key == "traceEvents") {
      has_trace_ = is_closed_ = true;
      json_.each_element(event_depth, [&](const Node& event) { add(event); });
    } else if (key == "samples") {
      json_.each_element(1, [&](const Node& sample) { profiles_.add_listed(sample); });
    } else if (key == "systemTraceEvents") {
      const uint64_t start = json_.offset();
      json_.skip_value();
      context_.events.skip("of the kernel's own tracer are in the file as one text",
                           json_.offset() - start > 8 ? 1 : 0);
    } else if (key == "deviceProperties") {
      kineto_.set_devices(json_.small_value(2));
    } else if (key == "distributedInfo") {
      kineto_.set_rank(json_.small_value(1));
    } else if (key == "baseTimeNanoseconds" || key == "beginningOfTime") {
      info.unix_offset =
          valid_time(parse_decimal(json_.small_value(0).text, key == "beginningOfTime" ? 3 : 0));
    } else if (key == "host_name") {
      info.host = json_.small_value(0).text;
    } else if (key == "skeinStartNs") {
      const Nanos start = valid_time(json_.small_value(0).integer());
      if (!has_trace_) origin_ = start;
      is_own_ = true;
    } else if (key == "stackFrames") {
      profiles_.read_stack_frames(json_);
    } else if (key == "metadata" && is_own_) {
      read_own_metadata(json_.small_value(3));
    } else {
      json_.skip_value();
    }
  }

  static Nanos valid_time(std::optional<int64_t> time) {
    return time && is_valid_span(*time, 0) ? *time : 0;
  }

  void read_own_metadata(const Node& metadata) {
    TraceInfo& info = import_.catalog.info;
    info.host = metadata["host"].text;
    info.command = metadata["command"].text;
    info.start = origin_;
    info.end = valid_time(origin_ + valid_time(metadata["duration_ns"].integer()));
    info.unix_offset = valid_time(metadata["unix_offset_ns"].integer());
    for (const Node& finding : metadata["findings"]) {
      if (finding["derived"].text != "true")
        import_.findings.add(finding["kind"].text, finding["count"].integer().value_or(0),
                             finding["detail"].text);
    }
  }

  void add(const Node& node) {
    const Members members(node);
    if (members.phase->text.size() != 1) {
      // Some tracers begin or end with an empty object.
      if (node.kind != Node::Kind::object || node.descendants > 0) ++other_objects_;
      if (first_key_.empty() && node.descendants > 0) first_key_ = (*node.begin()).key;
      return;
    }
    has_trace_ = true;
    Entry entry = {{members.phase->text[0], 0, {members.name->text, members.category->text}},
                   id_in(*members.pid),
                   id_in(*members.tid),
                   members.args};
    TrackEvent& event = entry.event;
    if (event.phase == 'M') return add_metadata(entry);
    if (is_own_ && event.site.category == "skein" && event.site.name == request_arrow) return;

    const std::optional<Nanos> time = parse_decimal(members.time->text, 3);
    const std::optional<Nanos> duration =
        event.phase == 'X' ? parse_decimal(members.duration->text, 3) : 0;
    if (!time || !is_valid_span(*time, 0) || !duration)
      return add_untimed(entry, time && !members.duration->is_set());
    event.time = origin_ + *time;
    event.duration = *duration;
    event.row = context_.row_of(entry.pid, entry.tid);
    if (take_samples(entry, node)) return;
    if (kineto_.take(entry) || rocprof_.take(entry) || xla_.take(entry)) return;
    if (event.phase == 'C') return add_counters(entry, node);
    if (!find_partners(entry, node))
      return context_.events.skip("are async or flows and have no id");

    if (event.site.category.starts_with("skein.")) context_.insist_on_args();
    if (event.site.category == wait_category) return add_wait(entry, node);
    event.args = context_.args_of(*entry.args);
    if (is_sum(entry)) return add_sum(event);
    const FlowTarget target = context_.events.add(event);
    if (members.bind_id->is_set() && target.id != 0) add_bound_flow(node, target, event.time);
  }

  bool take_samples(const Entry& entry, const Node& node) {
    const char phase = entry.event.phase;
    if (phase != 'P' && phase != 'I') return false;
    if (!is_own_ || phase == 'I') return profiles_.take_of_v8(entry, node["id"].text);
    profiles_.add_samples(entry, origin_);
    return true;
  }

  void add_wait(Entry& entry, const Node& node) {
    entry.event.args = context_.args_of(*entry.args, {stack_argument});
    entry.event.stack = static_cast<StackId>(node["sf"].integer().value_or(0));
    context_.events.add(entry.event);
  }

  void add_untimed(Entry& entry, bool lacks_only_duration) {
    // GPU work leaves a hole, which the import finds if it is given an impossible time.
    const Node& args = *entry.args;
    entry.event.duration = -1;
    entry.event.row = context_.row_of(entry.pid, entry.tid);
    if (entry.event.phase == 'X' && (args["stream"].is_set() || args["correlation_id"].is_set()) &&
        (kineto_.take(entry) || xla_.take(entry)))
      return;
    if (!lacks_only_duration || entry.event.phase != 'X')
      return context_.events.skip("have no time that can be used");
    import_.findings.add(
        "ended_after_trace", 1,
        "Slices of the phase 'X' have no duration, as Chrome writes those that are "
        "open when tracing stops. They are in no figure.");
  }

  void add_metadata(const Entry& entry) {
    Tracks& tracks = context_.events.tracks;
    const std::string_view name = (*entry.args)["name"].text;
    if (entry.event.site.name == "process_name") {
      tracks.group(context_.group_of(entry.pid)).name = name;
      xla_.note_process(entry, name);
    }
    if (entry.event.site.name == "thread_name")
      tracks.row(context_.row_of(entry.pid, entry.tid)).name = name;
  }

  // Each argument is a series.
  void add_counters(const Entry& entry, const Node& node) {
    const TrackEvent& event = entry.event;
    for (const Node& series : *entry.args) {
      const std::optional<Value> value = json::number_in(series.text);
      if (!value) {
        context_.events.skip("are counters whose value is not a number");
        continue;
      }
      name_ = event.site.name;
      if (node["id"].is_set()) name_.append(" ").append(node["id"].text);
      if (series.key != "value" && series.key != event.site.name)
        name_.append(" ").append(series.key);
      context_.events.add_counter(event.row, name_, event.time, *value);
    }
  }

  // False if the event needs an id and has none.
  static bool find_partners(Entry& entry, const Node& node) {
    TrackEvent& event = entry.event;
    const bool is_nestable = event.phase == 'b' || event.phase == 'e';
    if (!is_nestable && std::string_view("SFstf").find(event.phase) == std::string_view::npos)
      return true;
    const Node& local = node["id2"]["local"];
    const Node& global = node["id2"]["global"];
    const Node* id = &node["id"];
    if (local.is_set() || global.is_set()) id = local.is_set() ? &local : &global;

    event.scope =
        mix(mix(mix(is_nestable ? 1 : 2, id->text), event.site.category), node["scope"].text);
    if (local.is_set() || (is_nestable && !global.is_set()))
      event.scope = mix(event.scope, entry.pid);
    if (!is_nestable) event.scope = mix(event.scope, event.site.name);
    if (node["bp"].text != "e") event.binding = FlowBinding::next;
    return id->is_set();
  }

  void add_bound_flow(const Node& node, FlowTarget target, Nanos time) {
    const bool enters = node["flow_in"].text == "true";
    const bool leaves = node["flow_out"].text == "true";
    if (!enters && !leaves) return;
    FlowRole role = enters ? FlowRole::end : FlowRole::start;
    if (enters && leaves) role = FlowRole::step;
    import_.add_flow_point({mix(3, node["bind_id"].text), time, role}, target);
  }

  // clang ends with the sum of each kind of slice, dressed as one more.
  static bool is_sum(const Entry& entry) {
    return entry.event.site.name.starts_with("Total ") && entry.event.phase == 'X' &&
           (*entry.args)["avg ms"].is_set();
  }

  void add_sum(TrackEvent event) {
    std::vector<Arg> args(event.args.begin(), event.args.end());
    args.push_back({"total_ns", event.duration});
    event.args = args;
    event.phase = 'i';
    context_.events.add(event);
    import_.findings.add("sums_as_marks", 1,
                         "clang's slices \"Total ...\" repeat the time of others. They are marks, "
                         "with the argument total_ns.");
  }

  const Input& input_;
  json::Reader& json_;
  Import& import_;
  Context context_;
  Kineto kineto_;
  Rocprof rocprof_;
  Xla xla_;
  ProfileReader profiles_;

  bool has_trace_ = false;
  bool is_closed_ = false;
  bool is_own_ = false;
  Nanos origin_ = 0;
  uint64_t other_objects_ = 0;
  std::string first_key_;
  std::string name_;  // of the current counter
};

}  // namespace

bool recognises(const Input& input) {
  const std::optional<size_t> start = json::find_document(input.head);
  if (!start || input.head.find('\0') < *start) return false;
  // A line of folded stacks may begin with a bracket too.
  const std::string_view rest = std::string_view(input.head).substr(*start);
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  return line.find("\":") != std::string_view::npos ||
         !parse_decimal(line.substr(line.rfind(' ') + 1), 0);
}

bool has_trace_events(const Input& input) {
  const json::Keys keys = json::first_keys(input.head);
  return keys.contains("traceEvents") ||
         (keys.contains("ph") && (keys.contains("pid") || keys.contains("tid")));
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  json::Reader json(input);
  uint64_t number = 0;
  while (TraceReader(input, json, *import, number).read()) ++number;
  json.add_findings_to(import->findings);
  return import;
}

}  // namespace skein::chrome
