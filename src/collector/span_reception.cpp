#include "collector/span_reception.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "collector/proc.hpp"

namespace skein::collector {

SpanReception::SpanReception(const Options& options, const std::vector<std::string>& command,
                             bool await_descendants)
    : redirection_{command} {
  if (!options.receives_spans) return;
  if (options.passes_spans_on && !await_descendants) {
    throw Error("with --no-wait, processes that run on would lose their collector of spans",
                "leave it out, or use --otlp-only");
  }
  receiver::Receiver& own = receiver_.emplace([] { return descendants_of(getpid()); });
  redirection_ = receiver::redirect(
      command, options.passes_spans_on,
      [&](std::optional<receiver::Route> route) { return own.open_port(std::move(route)); });
}

void SpanReception::begin(Collector& collector) {
  if (!receiver_) return;
  collector_ = &collector;
  receiver_->intake().open(
      {collector.info().start, collector.info().unix_offset,
       [&collector](std::string_view block) { collector.append_block(block); }});
  keep_up();
}

void SpanReception::keep_up() {
  if (!receiver_) return;
  receiver_->intake().set_paused(!collector_->buffers().header().gate.is_open());
  const receiver::Tally tally = receiver_->intake().take_tally();
  spans_ += tally.spans;
  for (const Finding& finding : tally.findings.all()) collector_->findings().add(finding);
}

uint64_t SpanReception::end() {
  if (!receiver_) return 0;
  receiver_->intake().close();
  keep_up();
  collector_->findings().add("no_spans", spans_ == 0 ? 1 : 0,
                             "No span was recorded. The program must export them by OTLP; if it "
                             "takes the address as an option, write {otlp} there.");
  return spans_;
}

}  // namespace skein::collector
