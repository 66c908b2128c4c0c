#include "io/formats.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output.hpp"
#include "formats/import/import.hpp"
#include "formats/otlp/received.hpp"
#include "io/filters.hpp"
#include "io/input.hpp"
#include "io/unknown_format.hpp"
#include "store/feed.hpp"
#include "store/framing.hpp"
#include "store/sink.hpp"

namespace skein::io {
namespace {

bool is_own(const Input& input) {
  return store::looks_like_store(input.head);
}

bool is_own_page(const Input& input) {
  return input.head.starts_with("<!doctype html>") &&
         input.head.find("<title>Skein</title>\n<style>") != std::string::npos;
}

std::unique_ptr<Feed> open_own(const Input& input) {
  return otlp::with_received_spans(
      store::open_feed(File(dup(input.file.descriptor()), input.path)));
}

std::unique_ptr<Sink> create_own(const std::string& path, const WriteOptions& /*options*/) {
  return store::make_sink(open_output(path));
}

// The page belongs to the viewer, which the library does not have.
std::unique_ptr<Sink> refuse_html(const std::string& /*path*/, const WriteOptions& /*options*/) {
  throw Error("only skein export writes html", "write a .skein file, and export that");
}

// An empty report would suggest that nothing happened. Where events are of kinds that the reader
// knows and passes over, the file was understood, and the report says what it holds.
void refuse_if_all_was_skipped(const Import& import, const Input& input) {
  const std::vector<Finding>& findings = import.findings.all();
  if (import.has_events() || std::ranges::count(findings, "not_read", &Finding::kind) > 0) return;
  for (const Finding& finding : findings) {
    if (!finding.kind.starts_with("skipped_") || is_benign(finding.kind)) continue;
    throw Error(in_quotes(input.path) + " holds no event that Skein can read",
                std::string_view(finding.detail).substr(0, finding.detail.size() - 1));
  }
}

std::vector<Format> gather_formats() {
  std::vector<Format> all = {{.name = "skein",
                              .read_as = "a .skein file",
                              .recognises = is_own,
                              .open = open_own,
                              .ending = ".skein",
                              .create = create_own,
                              .is_certainly = is_own}};
#define SKEIN_FOLDER(name) std::ranges::copy(name::formats(), std::back_inserter(all));
#include "formats/folders.def"
#undef SKEIN_FOLDER
  all.push_back(
      {.name = "html", .ending = ".html", .create = refuse_html, .is_certainly = is_own_page});
  return all;
}

}  // namespace

std::unique_ptr<Feed> open_trace(const std::string& path, const timeline::Progress& progress) {
  return open_trace(open_input(path, progress));
}

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = gather_formats();
  return formats;
}

const Format& format_of(const Input& input) {
  if (is_own_page(input)) {
    throw Error(in_quotes(input.path) + " is a page that `skein export` wrote",
                "open it in a browser, or name the trace that it was made from");
  }
  for (const Format& format : all_formats()) {
    if (format.recognises != nullptr && format.recognises(input)) return format;
  }
  throw unknown_format(input, all_formats());
}

std::unique_ptr<Feed> open_trace(Input input) {
  std::unique_ptr<Feed> feed = format_of(input).open(input);
  if (const auto* import = dynamic_cast<const Import*>(feed.get())) {
    refuse_if_all_was_skipped(*import, input);
    feed = on_another_thread(std::move(feed));
  }
  return with_findings(sanitised(std::move(feed), !is_own(input)), std::move(input.findings));
}

std::unique_ptr<Sink> create_trace(const std::string& path, std::string_view format_name,
                                   const WriteOptions& options) {
  const bool is_gzipped = path.ends_with(".gz");
  const std::string_view wanted = format_to_write(path, format_name);

  for (const Format& format : all_formats()) {
    if (format.name != wanted || format.create == nullptr) continue;
    if (is_gzipped && !format.may_be_gzipped) {
      throw Error(fmt::format("the {} format cannot be written with gzip", format.name),
                  "leave .gz off " + in_quotes(path));
    }
    return format.create(path, options);
  }
  throw Error(format_name.empty() ? "cannot tell the format from the ending of " + in_quotes(path)
                                  : "cannot write the format " + in_quotes(format_name),
              "--format takes " + writable_formats());
}

std::string_view format_to_write(std::string_view path, std::string_view format_name) {
  return format_name.empty() ? format_by_ending(path) : format_name;
}

std::string_view format_by_ending(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  for (const Format& format : all_formats()) {
    if (!format.ending.empty() && path.ends_with(format.ending)) return format.name;
  }
  return {};
}

std::string writable_formats() {
  std::string list;
  for (const Format& format : all_formats()) {
    if (format.create == nullptr || (format.is_built != nullptr && !format.is_built())) continue;
    list += fmt::format("{}{}", list.empty() ? "" : ", ", format.name);
    if (!format.ending.empty()) list += fmt::format(" ({})", format.ending);
  }
  return list;
}

}  // namespace skein::io
