#include "io/formats.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output.hpp"
#include "formats/chrome/reader.hpp"
#include "formats/chrome/writer.hpp"
#include "formats/csv/writer.hpp"
#include "formats/ctf/reader.hpp"
#include "formats/ctf/writer.hpp"
#include "formats/flame/reader.hpp"
#include "formats/flame/writer.hpp"
#include "formats/input.hpp"
#include "formats/otlp/reader.hpp"
#include "formats/otlp/writer.hpp"
#include "formats/parquet/writer.hpp"
#include "formats/perfetto/reader.hpp"
#include "formats/perfetto/writer.hpp"
#include "formats/rocpd/source.hpp"
#include "formats/rocpd/writer.hpp"
#include "formats/rocprofv3/reader.hpp"
#include "formats/triton/reader.hpp"
#include "formats/triton/writer.hpp"
#include "io/input.hpp"
#include "io/unknown_format.hpp"
#include "store/framing.hpp"
#include "store/sink.hpp"
#include "store/source.hpp"

namespace skein::io {
namespace {

using Create = std::unique_ptr<Sink> (*)(const std::string& path, const WriteOptions& options);

// A format that cannot be read, or written, leaves those functions null.
struct Format {
  std::string_view name;
  std::string_view ending;  // empty if only --format chooses it
  bool (*recognises)(const Input& input);
  std::unique_ptr<Source> (*open)(const Input& input);
  Create create;
  bool may_be_gzipped;
};

// For a writer that makes one stream of bytes.
template <auto make_writer>
std::unique_ptr<Sink> streamed(const std::string& path, const WriteOptions& options) {
  std::unique_ptr<Output> output = open_output(path);
  if (path.ends_with(".gz")) output = gzipped(std::move(output));
  return make_writer(in_background(std::move(output)), options);
}

std::unique_ptr<Sink> create_otlp(const std::string& path, const WriteOptions& options) {
  return path.ends_with(".json") || path.ends_with(".json.gz")
             ? streamed<otlp::make_json_writer>(path, options)
             : streamed<otlp::make_protobuf_writer>(path, options);
}

// The page belongs to the viewer, which the library does not have.
std::unique_ptr<Sink> refuse_html(const std::string& /*path*/, const WriteOptions& /*options*/) {
  throw Error("only skein export writes html", "write a .skein file, and export that");
}

// Readers are tried in this order.
const std::vector<Format> formats = {
    {"skein", ".skein", [](const Input& input) { return store::looks_like_store(input.head); },
     [](const Input& input) {
       return store::open_source(File(dup(input.file.descriptor()), input.path));
     },
     [](const std::string& path, const WriteOptions& /*options*/) {
       return store::make_sink(open_output(path));
     },
     false},
    {"rocpd", ".db", rocpd::recognises, rocpd::open_source, rocpd::make_writer, false},
    {"ctf", ".ctf", ctf::recognises, ctf::open_source, ctf::make_writer, false},
    {"otlp", ".otlp", otlp::recognises, otlp::open_source, create_otlp, true},
    {"otlp-json", "", nullptr, nullptr, streamed<otlp::make_json_writer>, true},
    {"perfetto", ".pftrace", perfetto::recognises, perfetto::open_source,
     streamed<perfetto::make_writer>, true},
    {"rocprofv3", "", rocprofv3::recognises, rocprofv3::open_source, nullptr, false},
    {"triton", "", triton::recognises, triton::open_source, streamed<triton::make_writer>, true},
    {"chrome", ".json", chrome::recognises, chrome::open_source, streamed<chrome::make_writer>,
     true},
    {"folded", ".folded", flame::recognises, flame::open_source,
     streamed<flame::make_folded_writer>, true},
    {"flamegraph", ".svg", nullptr, nullptr, streamed<flame::make_svg_writer>, false},
    {"csv", ".csv", nullptr, nullptr, streamed<csv::make_writer>, true},
    {"parquet", ".parquet", nullptr, nullptr, parquet::make_writer, false},
    {"html", ".html", nullptr, nullptr, refuse_html, false},
};

class WithFindings final : public Source {
 public:
  WithFindings(std::unique_ptr<Source> source, Findings findings)
      : source_(std::move(source)), findings_(std::move(findings)) {}

  void read(Detail detail, const Receiver& receive) override {
    source_->read(detail, receive);
    pass_on_findings(receive);
  }
  void read_some(const Need& needs_zones, const Receiver& receive) override {
    source_->read_some(needs_zones, receive);
    pass_on_findings(receive);
  }
  [[nodiscard]] bool is_live() const override { return source_->is_live(); }

 private:
  void pass_on_findings(const Receiver& receive) const {
    Batch batch;
    batch.findings = findings_.all();
    if (!batch.findings.empty()) receive(batch, 1);
  }

  std::unique_ptr<Source> source_;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Source> open_trace(const std::string& path, const timeline::Progress& progress) {
  return open_trace(open_input(path, progress));
}

std::unique_ptr<Source> open_trace(Input input) {
  for (const Format& format : formats) {
    if (format.recognises == nullptr || !format.recognises(input)) continue;
    return std::make_unique<WithFindings>(format.open(input), std::move(input.findings));
  }
  throw unknown_format(input);
}

std::unique_ptr<Sink> create_trace(const std::string& path, std::string_view format_name,
                                   const WriteOptions& options) {
  const bool is_gzipped = path.ends_with(".gz");
  const std::string_view wanted = format_name.empty() ? format_by_ending(path) : format_name;

  for (const Format& format : formats) {
    if (format.name != wanted || format.create == nullptr) continue;
    if (is_gzipped && !format.may_be_gzipped) {
      throw Error(fmt::format("the {} format is not read from gzip", format.name),
                  "leave .gz off " + in_quotes(path));
    }
    return format.create(path, options);
  }
  throw Error(format_name.empty() ? "cannot tell the format from the ending of " + in_quotes(path)
                                  : "cannot write the format " + in_quotes(format_name),
              "--format takes " + writable_formats());
}

std::string_view format_by_ending(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  for (const Format& format : formats) {
    if (!format.ending.empty() && path.ends_with(format.ending)) return format.name;
  }
  return {};
}

std::string writable_formats() {
  std::string list;
  for (const Format& format : formats) {
    if (format.create == nullptr) continue;
    list += fmt::format("{}{}", list.empty() ? "" : ", ", format.name);
    if (!format.ending.empty()) list += fmt::format(" ({})", format.ending);
  }
  return list;
}

}  // namespace skein::io
