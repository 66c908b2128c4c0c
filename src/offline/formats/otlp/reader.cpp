#include "formats/otlp/reader.hpp"

#include "base/numbers.hpp"
#include "formats/otlp/sorter.hpp"

namespace skein::otlp {
namespace {

// Each resource of a file is a process with one thread.
class FileSpans {
 public:
  explicit FileSpans(Import& import) : import_(import), sorter_(import.findings) {}

  void set_resource(Args attributes) {
    service_ = text_of(attributes, key::service);
    const std::string host = text_of(attributes, key::host);
    const int64_t pid = pid_of(attributes);
    thread_ = mix(mix(pid, service_), host);
    Catalog& catalog = import_.catalog;
    catalog.processes[thread_].pid = catalog.threads[thread_].tid = pid;
    catalog.processes[thread_].name = service_;
    catalog.threads[thread_].process = thread_;
    if (offset_) return;
    catalog.info.host = host;
    offset_ = integer_of(attributes, key::unix_offset);
    if (offset_ && !is_valid_span(*offset_, 0)) offset_.reset();
    is_own_ = offset_.has_value();
  }

  void add(const Span& span) {
    if (sorter_.add(span, thread_, service_, is_own_) && !offset_) offset_ = span.start;
  }

  void finish() {
    import_.catalog.info.unix_offset = offset_.value_or(0);
    sorter_.finish(ToModel(import_), [](Key thread, const PlacedSpan& /*span*/) { return thread; });
  }

 private:
  Import& import_;
  TraceSorter sorter_;
  Key thread_ = 0;
  std::string service_;
  bool is_own_ = false;
  std::optional<Nanos> offset_;  // from the trace's clock to the date
};

}  // namespace

int64_t pid_of(Args resource) {
  const std::string_view name = find_arg(resource, key::pid) != nullptr ? key::pid : key::vllm_pid;
  return parse_number<int64_t>(text_of(resource, name)).value_or(0);
}

bool recognises(const Input& input) {
  return json_encoding.recognises(input) || protobuf_encoding.recognises(input);
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  const Encoding& encoding = json_encoding.recognises(input) ? json_encoding : protobuf_encoding;
  return read_spans(input, encoding.decode);
}

std::unique_ptr<Feed> read_spans(const Input& input, decltype(Encoding::decode) decode) {
  auto import = std::make_unique<Import>();
  FileSpans spans(*import);
  decode(input, import->findings,
         {[&](Args attributes) { spans.set_resource(attributes); },
          [&](const Span& span) { spans.add(span); }});
  spans.finish();
  return import;
}

}  // namespace skein::otlp
