#include "formats/otlp/reader.hpp"

#include <utility>

#include "base/spill_sort.hpp"
#include "formats/otlp/to_model.hpp"
#include "model/row_codec.hpp"
#include "model/values.hpp"

namespace skein::otlp {
namespace {

// Spans come in any order, and a trace has to be seen whole.
class TraceSorter {
 public:
  explicit TraceSorter(Import& import) : import_(import) {}

  void set_resource(Args attributes) {
    const std::string service = text_of(attributes, key::service);
    const std::string host = text_of(attributes, key::host);
    const int64_t pid = integer_of(attributes, key::pid).value_or(0);
    thread_ = mix(mix(pid, service), host);
    Catalog& catalog = import_.catalog;
    catalog.processes[thread_].pid = catalog.threads[thread_].tid = pid;
    catalog.processes[thread_].name = service;
    catalog.threads[thread_].process = thread_;
    if (offset_) return;
    catalog.info.host = host;
    offset_ = integer_of(attributes, key::unix_offset);
    if (offset_ && !is_valid_span(*offset_, 0)) offset_.reset();
    is_own_ = offset_.has_value();
  }

  void add(const Span& span) {
    if (find_arg(span.attributes, key::phase) != nullptr) return;
    const bool has_times =
        span.start <= span.end && span.end < time_limit && (span.start != 0 || is_own_);
    if (!has_times || span.id == 0) {
      return import_.findings.add(
          "skipped_events", 1, "Spans lack an id, or times that can be used, and were left out.");
    }
    if (!offset_) offset_ = span.start;
    row_.clear();
    row_.number(thread_);
    row_.event(span);
    for (const SpanEvent& event : span.events) row_.event(event);
    sort_.add({static_cast<int64_t>(span.trace_high), static_cast<int64_t>(span.trace_low)},
              row_.bytes());
  }

  void finish() {
    constexpr size_t largest_trace = size_t{16} << 20;
    import_.catalog.info.unix_offset = offset_.value_or(0);
    ToModel to_model(import_);
    Arena arena;
    std::vector<PlacedSpan> trace;
    SortKey current;
    sort_.read([&](SortKey trace_id, std::string_view record) {
      const bool is_same = std::exchange(current, trace_id) == trace_id;
      if (!is_same || arena.bytes_used() > largest_trace) {
        import_.findings.add("truncated", is_same ? 1 : 0,
                             "A trace of more than 16 MiB was read in parts, so some of its spans "
                             "have lost their parents.");
        to_model.add(std::exchange(trace, {}));
        arena.clear();
      }
      RowReader row(arena.copy(record));
      PlacedSpan& placed = trace.emplace_back();
      placed.thread = row.number();
      placed.span = row.event<Span>(arena);
      while (row.bytes_left() > 0) placed.span.events.push_back(row.event<SpanEvent>(arena));
    });
    to_model.add(std::move(trace));
  }

 private:
  Import& import_;
  SpillSort sort_;
  RowWriter row_;
  Key thread_ = 0;
  bool is_own_ = false;          // only in Skein's exports can a time of zero be true
  std::optional<Nanos> offset_;  // from the trace's clock to the date
};

}  // namespace

bool recognises(const Input& input) {
  return json_encoding.recognises(input) || protobuf_encoding.recognises(input);
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  TraceSorter sorter(*import);
  const Encoding& encoding = json_encoding.recognises(input) ? json_encoding : protobuf_encoding;
  encoding.decode(input, import->findings,
                  {[&](Args attributes) { sorter.set_resource(attributes); },
                   [&](const Span& span) { sorter.add(span); }});
  sorter.finish();
  return import;
}

}  // namespace skein::otlp
