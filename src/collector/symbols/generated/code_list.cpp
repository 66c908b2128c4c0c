#include "collector/symbols/generated/code_list.hpp"

#include <array>
#include <charconv>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace skein::symbols {
namespace {

constexpr size_t list_piece_size = 64 << 10;
constexpr size_t longest_listed_name = 1024;

struct DumpHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t size;
  std::array<uint32_t, 3> unused;
  uint64_t time;
  uint64_t flags;
};

struct DumpRecord {
  uint32_t kind;
  uint32_t size;  // with this header
  uint64_t time;
};

// With or without "0x", and with the spaces after it.
std::optional<uint64_t> take_hexadecimal(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number, 16);
  line.remove_prefix(end - line.data());
  if (error != std::errc() || !line.starts_with(' ')) return std::nullopt;
  while (line.starts_with(' ')) line.remove_prefix(1);
  return number;
}

void read_map_line(std::string_view line, const CodeList::Take& take) {
  const std::optional<uint64_t> start = take_hexadecimal(line);
  const std::optional<uint64_t> size = take_hexadecimal(line);
  if (start && size && !line.empty()) take({*start, *size, line.substr(0, longest_listed_name)});
}

void read_dump_record(uint32_t kind, ByteReader body, Nanos time, const CodeList::Take& take) {
  constexpr uint32_t load = 0;
  constexpr uint32_t move = 1;
  if (kind == load && body.bytes_left() > 5 * sizeof(uint64_t)) {
    const auto [ids, address, start, size, number] = body.plain<std::array<uint64_t, 5>>();
    const std::string_view rest = body.take(std::min(body.bytes_left(), longest_listed_name));
    take({start, size, rest.substr(0, rest.find('\0')), time});
  } else if (kind == move && body.bytes_left() >= 5 * sizeof(uint64_t)) {
    const auto [ids, address, old_start, start, size] = body.plain<std::array<uint64_t, 5>>();
    take({start, size, "", time, old_start});
  }
}

// Takes ":12" from the end of the text.
std::optional<uint32_t> take_last_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto number = parse_number<uint32_t>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

SourcePlace place_in_javascript(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("~^+*'"), name.size()));
  // A function may be called "get size", and a path may have spaces too.
  size_t space = std::min({name.find(" /"), name.find(" file:"), name.find(" node:")});
  if (space == std::string_view::npos) space = name.rfind(' ');
  if (space == std::string_view::npos) return {printable(name)};
  std::string_view file = name.substr(space + 1);
  const std::optional<uint32_t> last = take_last_number(file);
  const uint32_t line = take_last_number(file).value_or(last.value_or(0));
  if (file.starts_with("file://")) file.remove_prefix(7);
  // Functions are told apart by name, and there are many without one.
  const std::string function = space != 0
                                   ? std::string(name.substr(0, space))
                                   : "(anonymous " + std::string(file.substr(file.rfind('/') + 1)) +
                                         ":" + std::to_string(line) + ")";
  return {printable(function), printable(file), line};
}

}  // namespace

bool CodeList::read_on(const File& file, uint64_t most_bytes, const Take& take) {
  constexpr uint64_t known_size = 64;
  const auto bytes_before = [&] {
    return file.read_at(offset_ - std::min(offset_, known_size), std::min(offset_, known_size));
  };
  try {
    if (bytes_before() != before_offset_) *this = CodeList(format_);
    const uint64_t size = file.size();
    bool is_at_end = is_damaged_;
    for (uint64_t read = 0; !is_at_end && read < most_bytes; read += list_piece_size) {
      const std::string piece =
          file.read_at(offset_, std::min(list_piece_size, size - std::min(offset_, size)));
      const uint64_t done =
          format_ == Format::perf_map ? read_lines(piece, take) : read_records(piece, take);
      // The rest of a large record is still to be written.
      is_at_end = done == 0 || offset_ + done > size || is_damaged_;
      if (offset_ + done <= size) offset_ += done;
    }
    before_offset_ = bytes_before();
    return is_at_end;
  } catch (const std::runtime_error&) {
    return true;
  }
}

uint64_t CodeList::read_lines(std::string_view bytes, const Take& take) {
  size_t done = 0;
  for (size_t end = 0; (end = bytes.find('\n', done)) != std::string_view::npos; done = end + 1) {
    if (!std::exchange(is_in_long_line_, false))
      read_map_line(bytes.substr(done, end - done), take);
  }
  if (done != 0 || bytes.size() < list_piece_size) return done;
  if (!std::exchange(is_in_long_line_, true)) read_map_line(bytes, take);
  return bytes.size();
}

uint64_t CodeList::read_records(std::string_view bytes, const Take& take) {
  if (offset_ == 0) {
    if (bytes.size() < sizeof(DumpHeader)) return 0;
    constexpr uint32_t magic = 0x4a695444;
    constexpr uint64_t counts_cycles = 1;
    const auto header = ByteReader(bytes).plain<DumpHeader>();
    is_damaged_ = header.magic != magic || header.size < sizeof header;
    has_trace_clock_ = (header.flags & counts_cycles) == 0;
    return is_damaged_ ? sizeof header : header.size;
  }
  ByteReader reader(bytes);
  uint64_t done = 0;
  while (reader.bytes_left() >= sizeof(DumpRecord)) {
    const auto [kind, size, time] = reader.plain<DumpRecord>();
    is_damaged_ = size < sizeof(DumpRecord);
    if (is_damaged_) break;
    const size_t body_size = size - sizeof(DumpRecord);
    // Of a record that is larger than a piece, the start tells all that is needed.
    const bool is_cut = body_size > reader.bytes_left();
    if (is_cut && (done != 0 || bytes.size() < list_piece_size)) break;
    read_dump_record(kind, ByteReader(reader.take(std::min(body_size, reader.bytes_left()))),
                     has_trace_clock_ ? static_cast<Nanos>(time) : 0, take);
    done += size;
  }
  return done;
}

SourcePlace place_in_listed_name(std::string_view name) {
  for (const std::string_view kind :
       {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"}) {
    if (name.starts_with(kind)) return place_in_javascript(name.substr(kind.size()));
  }
  return {printable(name)};
}

}  // namespace skein::symbols
