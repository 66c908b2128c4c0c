// The table of formats, and the choice among them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/format.hpp"
#include "timeline/timeline.hpp"

namespace skein::io {

std::span<const Format> all_formats();

// By content. Throws an Error.
const Format& format_of(const Input& input);

// Tells the format by content. "-" is standard input. Throws an Error.
std::unique_ptr<Feed> open_trace(const std::string& path, const timeline::Progress& progress = {});

std::unique_ptr<Feed> open_trace(Input input);

// `format` may be empty, and is then taken from the path's ending. Nothing appears at the path
// until the sink has finished. Throws an Error.
std::unique_ptr<Sink> create_trace(const std::string& path, std::string_view format,
                                   const WriteOptions& options);

// The name of the one that create_trace() would choose.
std::string_view format_to_write(std::string_view path, std::string_view format_name);

// The name of the format that has this path's ending; empty if none has.
std::string_view format_by_ending(std::string_view path);

// "skein (.skein), chrome (.json)"
std::string writable_formats();

}  // namespace skein::io
