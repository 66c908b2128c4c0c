#include "formats/pprof/tables.hpp"

#include <fmt/core.h>

#include "base/demangle.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "formats/limits.hpp"
#include "formats/pprof/fields.hpp"

namespace skein::pprof {
namespace {

// The size of the first field, which is 0 if that is not whole.
size_t size_of_first_field(std::string_view bytes) {
  try {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    if (!reader.next()) return 0;
    reader.skip();
    return bytes.size() - reader.length();
  } catch (const protozero::end_of_buffer_exception&) {
    return 0;
  }
}

template <class Row>
const Row& row_or_blank(const std::unordered_map<uint64_t, Row>& rows, uint64_t id) {
  static const Row blank;
  const auto found = rows.find(id);
  return found == rows.end() ? blank : found->second;
}

}  // namespace

bool for_each_outer_field(const Input& input, const std::function<void(const Field&)>& visit) {
  constexpr size_t piece_size = size_t{1} << 20;
  std::string pending;
  uint64_t place = 0;
  for (uint64_t at = 0, size = input.file.size(); at < size; at += piece_size) {
    pending += input.file.read_at(at, piece_size);
    std::string_view rest = pending;
    try {
      while (const size_t field_size = size_of_first_field(rest)) {
        for_each_field(rest.substr(0, field_size), visit);
        rest.remove_prefix(field_size);
        place += field_size;
      }
    } catch (const protozero::exception&) {
      throw Error(
          fmt::format("{} is damaged at byte {} of its content", in_quotes(input.path), place),
          "copy or record it again");
    }
    if (pending.erase(0, pending.size() - rest.size()).size() > limits::item_size) {
      throw Error(fmt::format("the field at byte {} of {} is longer than {}", place,
                              in_quotes(input.path), format_bytes(limits::item_size)),
                  "check that it is a profile in pprof's format");
    }
    input.progress(static_cast<double>(at) / static_cast<double>(size));
  }
  return pending.empty();
}

void Tables::add(const Field& field) {
  const auto number = [&](uint32_t inner) { return find_field(field.bytes, inner).bits; };
  switch (field.number) {
    case of_profile::text:
      texts_.emplace_back(field.bytes);
      break;
    case of_profile::sample_type:
      sample_types_.push_back({number(of_type::name), number(of_type::unit)});
      break;
    case of_profile::period_type:
      period_type_ = {number(of_type::name), number(of_type::unit)};
      break;
    case of_profile::mapping:
      if (mappings_.empty()) first_file_ = number(of_mapping::file);
      mappings_[number(id_field)] = {number(of_mapping::start), number(of_mapping::file_offset),
                                     number(of_mapping::file)};
      break;
    case of_profile::function:
      functions_[number(id_field)] = {
          number(of_function::name) != 0 ? number(of_function::name) : number(of_function::symbol),
          number(of_function::file)};
      break;
    case of_profile::location:
      add_location(field.bytes);
      break;
    case of_profile::period:
      period = field.integer();
      break;
    case of_profile::date:
      date = field.integer();
      break;
    default:
      break;
  }
}

void Tables::add_location(std::string_view message) {
  Location& location = locations_[find_field(message, id_field).bits] = {};
  for_each_field(message, [&](const Field& field) {
    if (field.number == of_location::mapping) location.mapping = field.bits;
    if (field.number == of_location::address) location.address = field.bits;
    if (field.number != of_location::line) return;
    location.lines.emplace_back(
        find_field(field.bytes, of_line::function).bits,
        static_cast<uint32_t>(find_field(field.bytes, of_line::number).bits));
  });
}

std::string_view Tables::text(uint64_t number) const {
  return number < texts_.size() ? std::string_view(texts_[number]) : "";
}

std::vector<Tables::Type> Tables::sample_types() const {
  std::vector<Type> types;
  types.reserve(sample_types_.size());
  for (const auto& [name, unit] : sample_types_) types.push_back({text(name), text(unit)});
  return types;
}

StackId Tables::extend(Import& import, StackId caller, uint64_t location) const {
  const Location& own = row_or_blank(locations_, location);
  const Mapping& mapping = row_or_blank(mappings_, own.mapping);
  const std::string_view module = text(mapping.file);
  if (own.lines.empty())
    return import.add_frame(caller, {.offset = own.address - mapping.start + mapping.file_offset},
                            module);
  for (size_t i = own.lines.size(); i-- > 0;) {
    const Function& function = row_or_blank(functions_, own.lines[i].first);
    caller = import.add_frame(caller,
                              {.function = demangled(text(function.name)),
                               .file = std::string(text(function.file)),
                               .line = own.lines[i].second},
                              module);
  }
  return caller;
}

}  // namespace skein::pprof
