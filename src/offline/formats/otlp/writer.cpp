#include "formats/otlp/writer.hpp"

#include <map>
#include <utility>

#include "base/error.hpp"
#include "formats/intake.hpp"
#include "formats/otlp/span.hpp"
#include "model/phases.hpp"

namespace skein::otlp {
namespace {

class Writer final : public Sink {
 public:
  Writer(std::unique_ptr<Output> output, const Encoding& encoding)
      : output_(std::move(output)), encoding_(encoding) {}

  void begin(const Catalog& catalog) override {
    catalog_ = &catalog;
    offset_ = std::max(catalog.info.unix_offset, -catalog.info.start);
  }

  void write(const Parcel& parcel) override {
    std::map<Key, std::string> by_process;
    for (const Request& request : parcel.requests)
      append(by_process[catalog_->process_of(request.thread).key], request);
    for (const auto& [process, spans] : by_process) {
      const std::string_view before =
          std::exchange(has_spans_, true) ? encoding_.separator : encoding_.opening;
      output_->write(std::string(before) +
                     encoding_.group(resource_of(catalog_->processes.at(process)), spans));
    }
  }

  void finish(Findings& findings) override {
    if (!has_spans_)
      throw Error("the trace has no requests, and only those are exported to OTLP",
                  "choose another --format");
    findings.add("no_wall_clock", catalog_->info.has_date() ? 0 : 1,
                 "The trace has no date, so its spans lie in 1970; export it together with a "
                 "recording from the same boot.");
    if (!encoding_.closing.empty()) output_->write(encoding_.closing);
    output_->commit();
  }

 private:
  [[nodiscard]] uint64_t date(Nanos time) const { return time + offset_; }

  [[nodiscard]] std::vector<Arg> resource_of(const Process& process) const {
    std::vector<Arg> attributes = {
        {key::service, process.name.empty() ? "unknown_service" : std::string_view(process.name)},
        {key::unix_offset, offset_}};
    if (process.pid != 0) attributes.push_back({key::pid, process.pid});
    if (!catalog_->info.host.empty()) attributes.push_back({key::host, catalog_->info.host});
    return attributes;
  }

  void append(std::string& spans, const Request& request) const {
    std::vector<Arg> attributes = {{key::model, request.model},
                                   {key::version, request.version},
                                   {key::number, request.number},
                                   {key::parent_number, request.parent_number}};
    if (!request.caller_id.empty()) attributes.push_back({key::caller_id, request.caller_id});
    if (request.gpu != 0) attributes.push_back({key::gpu, request.gpu});
    if (request.cancelled) attributes.push_back({key::cancelled, true});
    if (request.unfinished || request.clipped) attributes.push_back({key::incomplete, true});
    Span span = {request.trace_high,
                 request.trace_low,
                 request.span,
                 request.parent_span,
                 request.model.empty() ? "request" : request.model,
                 request.parent_number == 0 ? SpanKind::server : SpanKind::internal,
                 date(request.start),
                 date(request.end()),
                 attributes};
    for (const RequestActivity& activity : request.activities)
      span.events.push_back({date(activity.time), activity.name, activity.args});
    encoding_.append_span(spans, span);

    // Receivers draw spans, and only list events.
    const std::array<Arg, 1> is_phase = {{{key::phase, true}}};
    uint64_t count = 0;
    for (const Stretch& stretch : stretches_of(request)) {
      encoding_.append_span(
          spans, {span.trace_high, span.trace_low, mix(span.id, ++count), span.id, stretch.name,
                  SpanKind::internal, date(stretch.start), date(stretch.end), is_phase});
    }
  }

  std::unique_ptr<Output> output_;
  const Encoding& encoding_;
  const Catalog* catalog_ = nullptr;
  Nanos offset_ = 0;
  bool has_spans_ = false;
};

}  // namespace

std::unique_ptr<Sink> make_protobuf_writer(std::unique_ptr<Output> output,
                                           const WriteOptions& /*options*/) {
  return std::make_unique<Writer>(std::move(output), protobuf_encoding);
}

std::unique_ptr<Sink> make_json_writer(std::unique_ptr<Output> output,
                                       const WriteOptions& /*options*/) {
  return std::make_unique<Writer>(std::move(output), json_encoding);
}

}  // namespace skein::otlp
