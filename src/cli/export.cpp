#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/units.hpp"
#include "cli/reading.hpp"
#include "cli/terminal.hpp"
#include "io/formats.hpp"
#include "render/text_page.hpp"
#include "view/document.hpp"
#include "view/export.hpp"

namespace skein::cli {

namespace {

// For formats of requests alone: a request goes whole to the part in which it starts, so that the
// parts of a trace can be sent one by one.
class RequestsThatStartIn final : public Sink {
 public:
  RequestsThatStartIn(const timeline::Selection& selection, std::unique_ptr<Sink> sink)
      : from_(selection.from.value_or(0)),
        to_(selection.to.value_or(INT64_MAX)),
        sink_(std::move(sink)) {}

  void begin(const Catalog& catalog) override {
    origin_ = catalog.info.start;
    sink_->begin(catalog);
  }
  void write(const Parcel& parcel) override {
    Parcel part;
    std::ranges::copy_if(parcel.requests, std::back_inserter(part.requests),
                         [&](const Request& each) {
                           return each.start - origin_ >= from_ && each.start - origin_ < to_;
                         });
    sink_->write(part);
  }
  void finish(Findings& findings) override { sink_->finish(findings); }

 private:
  Nanos origin_ = 0;
  Nanos from_;
  Nanos to_;
  std::unique_ptr<Sink> sink_;
};

Findings export_page(const ExportCommand& command) {
  std::unique_ptr<Output> output = open_output(command.output);
  if (command.output.ends_with(".gz")) output = gzipped(std::move(output));
  index::Subject subject = subject_of(command.reading);
  subject.uses_cache = false;
  view::Snapshot trace(std::move(subject), progress_bars());
  output->write(view::document(view::answers_for_export(trace)));
  output->commit();
  return trace.file.findings();
}

Findings export_trace(const ExportCommand& command, std::string_view format) {
  const auto found = std::ranges::find(io::all_formats(), format, &Format::name);
  const bool holds_only_requests = found != io::all_formats().end() && found->holds_only_requests;
  index::Subject subject = subject_of(command.reading);
  if (holds_only_requests) subject.selection.from = subject.selection.to = std::nullopt;
  index::Index index(std::move(subject), progress_bars());
  index.open();
  std::unique_ptr<Sink> sink = io::create_trace(command.output, command.format, command.options);
  if (holds_only_requests)
    sink = std::make_unique<RequestsThatStartIn>(command.reading.selection, std::move(sink));
  return index.replay(*sink, "Exporting");
}

}  // namespace

int run(const ExportCommand& command) {
  std::error_code unused;
  guard_output(command.reading.paths, command.output, command.force);
  const std::string_view format = io::format_to_write(command.output, command.format);
  const Findings findings = format == "html" ? export_page(command) : export_trace(command, format);

  if (command.output != "-" && std::filesystem::is_regular_file(command.output, unused)) {
    print_note("skein: wrote " + in_quotes(command.output) + " (" +
               format_bytes(std::filesystem::file_size(command.output, unused)) + ")\n");
  } else if (std::filesystem::is_directory(command.output, unused)) {
    print_note("skein: wrote the folder " + in_quotes(command.output) + "\n");
  }
  print_note(render::findings_text(findings.all(), width_of(STDERR_FILENO)));
  return exit_status_for(command.reading, findings.all());
}

}  // namespace skein::cli
