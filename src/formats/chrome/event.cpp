#include "formats/chrome/event.hpp"

#include <algorithm>
#include <array>

#include "formats/chrome/values.hpp"

namespace skein::chrome {
namespace {

constexpr std::string_view time_key = R"(,"ts":)";
constexpr std::string_view duration_key = R"(,"dur":)";

char* put(char* out, std::string_view text) {
  return std::copy(text.begin(), text.end(), out);
}

}  // namespace

Event::Event(std::string& out, char phase) : out_(out) {
  out_ += ",\n{\"ph\":\"";
  out_ += phase;
  out_ += '"';
}

Event& Event::category(std::string_view category) {
  return category.empty() ? *this : member("cat", category);
}

Event& Event::row(Row row) {
  member("pid", uint64_t{row.pid});
  return row.tid == 0 ? *this : member("tid", uint64_t{row.tid});
}

Event& Event::time(Nanos time) {
  std::array<char, time_key.size() + max_time_size> text;
  out_.append(text.data(), put_time(put(text.data(), time_key), time) - text.data());
  return *this;
}

Event& Event::span(Nanos start, Nanos duration) {
  std::array<char, time_key.size() + duration_key.size() + 2 * max_time_size> text;
  char* end = put_time(put(text.data(), time_key), start);
  end = put_duration(put(end, duration_key), duration);
  out_.append(text.data(), end - text.data());
  return *this;
}

Event& Event::member(std::string_view key, const Value& value) {
  out_ += ",\"";
  out_ += key;
  out_ += "\":";
  append_value(out_, value);
  return *this;
}

Event& Event::arg(std::string_view key, const Value& value) {
  out_ += has_args_ ? "," : R"(,"args":{)";
  has_args_ = true;
  append_value(out_, key);
  out_ += ':';
  append_value(out_, value);
  return *this;
}

Event& Event::args(Args args) {
  for (const Arg& each : args) arg(each.key, each.value);
  return *this;
}

}  // namespace skein::chrome
