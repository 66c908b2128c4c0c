// Reads CTF through libbabeltrace2. That is loaded only when needed, so that Skein starts sooner,
// and runs where the library cannot.
#pragma once

#include <babeltrace2/babeltrace.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/entities.hpp"

namespace skein::ctf {

// It comes before all else here. Throws an Error.
void load_babeltrace();

// These hide the functions of the same names.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SKEIN_BABELTRACE(name) inline decltype(&::name) name = nullptr;
#include "formats/ctf/functions.def"
#undef SKEIN_BABELTRACE

// Whether the library that is loaded is 2.1 or later. The headers may be older.
bool reads_version_2();

// Folders with a file `metadata`, grouped where they are chunks of one trace.
std::vector<std::vector<std::string>> group_traces(const std::vector<std::string>& folders);

// Passes on each message of the streams whose names `wants` accepts, in no order between streams.
// Throws Malformed with babeltrace's own words if it cannot read on.
void for_each_message(const std::vector<std::string>& folders,
                      const std::function<bool(std::string_view stream)>& wants,
                      const std::function<void(const bt_message* message)>& visit);

// Since 1970, if the clock tells, and else since its own zero.
std::optional<Nanos> time_of(const bt_clock_snapshot* snapshot);

bool has_type(const bt_field* field, bt_field_class_type type);
bool has_type(const bt_value* value, bt_value_type type);

// Each is null, or none, unless the field is there and of that type.
const bt_field* member_of(const bt_field* structure, const char* name);
std::optional<uint64_t> bits_of(const bt_field* integer);
std::optional<std::string_view> text_of(const bt_field* string);
std::optional<std::string_view> bytes_in(const bt_field* blob);
uint64_t length_of(const bt_field* array);

}  // namespace skein::ctf
