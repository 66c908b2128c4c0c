#include "formats/pprof/reader.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/units.hpp"
#include "formats/import/sums.hpp"
#include "formats/limits.hpp"
#include "formats/pprof/fields.hpp"
#include "formats/pprof/tables.hpp"
#include "model/memory.hpp"
#include "model/words.hpp"

namespace skein::pprof {
namespace {

// What one of a sample's values tells.
enum Meaning : uint8_t {
  samples,
  cpu_time,
  wait_count,
  wait_time,
  all_blocks,
  all_bytes,
  live_blocks,
  live_bytes,
  meaning_count,
};

// In nanoseconds or bytes; 0 for a unit that is neither.
int64_t size_of(std::string_view unit, bool is_time) {
  using Unit = std::pair<std::string_view, int64_t>;
  constexpr std::array<Unit, 4> times = {{{"nanosecond", 1},
                                          {"microsecond", 1000},
                                          {"millisecond", 1'000'000},
                                          {"second", 1'000'000'000}}};
  constexpr std::array<Unit, 4> sizes = {
      {{"byte", 1}, {"kilobyte", 1 << 10}, {"megabyte", 1 << 20}, {"gigabyte", 1 << 30}}};
  if (unit.ends_with('s')) unit.remove_suffix(1);
  const auto& units = is_time ? times : sizes;
  const auto* const found = std::ranges::find(units, unit, &Unit::first);
  return found == units.end() ? 0 : found->second;
}

bool is_one_of(std::string_view word, Words words) {
  return std::ranges::count(words, word) > 0;
}

std::optional<Meaning> meaning_of(std::string_view type) {
  if (is_one_of(type, {"samples", "sample", "cpu-samples"})) return samples;
  if (is_one_of(type, {"cpu", "cpu-time", "wall", "wall-time", "time"})) return cpu_time;
  if (is_one_of(type, {"contentions", "waits"})) return wait_count;
  if (type == "delay") return wait_time;
  if (type == "alloc_objects") return all_blocks;
  if (type == "alloc_space") return all_bytes;
  if (is_one_of(type, {"inuse_objects", "objects"})) return live_blocks;
  if (is_one_of(type, {"inuse_space", "space"})) return live_bytes;
  return std::nullopt;
}

// The sentinel for an overflow is refused as any negative value is.
int64_t product(int64_t value, int64_t factor) {
  int64_t result = 0;
  return __builtin_mul_overflow(value, factor, &result) ? -1 : result;
}

class SampleReader {
 public:
  SampleReader(const Input& input, const Tables& tables, Import& import)
      : input_(input),
        tables_(tables),
        import_(import),
        sums_(import, tables.program().substr(tables.program().rfind('/') + 1)) {
    choose_columns();
  }

  void add(std::string_view message) {
    locations_.clear();
    values_.clear();
    labels_ = {};
    for_each_field(message, [&](const Field& field) {
      if (field.number == of_sample::locations) field.append_to(locations_);
      if (field.number == of_sample::values) field.append_to(values_);
      if (field.number == of_sample::label) add_label(field.bytes);
    });
    const StackId stack = read_stack();
    sums_.choose_thread(labels_.thread);
    add_cpu(stack);
    if (value(wait_count) != 0 || value(wait_time) != 0)
      sums_.add_waits(stack, reason_of(stack), value(wait_count), value(wait_time));
    sums_.add_memory(stack, labels_.pool, {value(all_blocks), value(all_bytes)},
                     {value(live_blocks), value(live_bytes)});
  }

 private:
  struct Column {
    size_t place = 0;
    int64_t factor = 0;  // 0 if the file has no such column
  };
  struct Labels {
    std::string_view thread;
    std::string_view reason;
    std::string_view pool = heap_pool;
  };

  void choose_columns() {
    const std::vector<Tables::Type> types = tables_.sample_types();
    const bool has_cpu =
        std::ranges::any_of(types, [](auto& type) { return type.name.starts_with("cpu"); });
    std::vector<std::string> unused;
    for (size_t place = 0; place < types.size(); ++place) {
      const auto [name, unit] = types[place];
      const bool is_wall = is_one_of(name, {"wall", "wall-time", "time"});
      const std::optional<Meaning> meaning = is_wall && has_cpu ? std::nullopt : meaning_of(name);
      const int64_t factor = meaning ? factor_of(*meaning, unit) : 0;
      if (!meaning || factor == 0 || columns_[*meaning].factor != 0) {
        unused.push_back(fmt::format("{} in {}", in_quotes(name), in_quotes(unit)));
        continue;
      }
      columns_[*meaning] = {place, factor};
      import_.findings.add("wall_clock_samples", is_wall ? 1 : 0,
                           "The profile's samples count time by the clock on the wall, so what "
                           "shows as CPU time includes waiting.");
    }
    period_ =
        std::max<int64_t>(product(tables_.period, size_of(tables_.period_type().unit, true)), 0);
    if (columns_[cpu_time].factor == 0 && period_ == 0) columns_[samples] = {};
    if (std::ranges::all_of(columns_, [](Column column) { return column.factor == 0; })) {
      throw Error(fmt::format("{} is a pprof profile of {}", in_quotes(input_.path),
                              unused.empty() ? "samples without a period" : unused[0]),
                  "name a profile of CPU time, of the heap, of blocking or of mutexes");
    }
    unused.resize(std::min<size_t>(unused.size(), 10));
    for (const std::string& type : unused)
      import_.findings.add("not_read", 1,
                           "The profile's values of the type " + type + " were left out.");
  }

  static int64_t factor_of(Meaning meaning, std::string_view unit) {
    if (meaning == cpu_time || meaning == wait_time) return size_of(unit, true);
    return meaning == all_bytes || meaning == live_bytes ? size_of(unit, false) : 1;
  }

  [[nodiscard]] int64_t value(Meaning meaning) const {
    const auto [place, factor] = columns_[meaning];
    return place < values_.size() ? product(static_cast<int64_t>(values_[place]), factor) : 0;
  }

  void add_label(std::string_view message) {
    const std::string_view key = tables_.text(find_field(message, of_label::key).bits);
    const std::string_view text = tables_.text(find_field(message, of_label::text).bits);
    if (is_one_of(key, {"thread", "thread name", "thread_name"}) && !text.empty()) {
      labels_.thread = text;
    } else if (key == "reason" && kind_named<WaitReason>(text)) {
      labels_.reason = text;
    } else if (key == "pool" && !text.empty()) {
      labels_.pool = text;
    } else if (key != "bytes") {  // the size of one block, which the values tell too
      import_.findings.add("not_read", 1,
                           "Labels of samples were left out, apart from the names of threads.");
    }
  }

  StackId read_stack() {
    if (std::ssize(locations_) > limits::stack_depth) {
      throw Error(fmt::format("a sample of {} has more than {} frames", in_quotes(input_.path),
                              format_count(limits::stack_depth)),
                  "check that it is a profile in pprof's format");
    }
    StackId stack{};
    for (size_t i = locations_.size(); i-- > 0;) {
      const auto [known, is_new] = stacks_.try_emplace(mix(static_cast<Key>(stack), locations_[i]));
      if (is_new) known->second = tables_.extend(import_, stack, locations_[i]);
      stack = known->second;
    }
    return stack;
  }

  void add_cpu(StackId stack) {
    if (columns_[cpu_time].factor == 0)
      return sums_.add_cpu(stack, value(samples), product(value(samples), period_));
    const Nanos time = value(cpu_time);
    if (columns_[samples].factor != 0) return sums_.add_cpu(stack, value(samples), time);
    if (time != 0)
      sums_.add_cpu(stack, std::max<int64_t>(period_ > 1 ? time / period_ : 1, 1), time);
  }

  // Go's profiles of blocking and of mutexes have the same types. Only the stack tells more.
  [[nodiscard]] WaitReason reason_of(StackId stack) const {
    if (const auto named = kind_named<WaitReason>(labels_.reason)) return *named;
    const std::string& function = import_.catalog.code.frames_of(stack)[0]->function;
    if (has_any(function, {"Mutex", "runtime.unlock", "RuntimeLock"})) return WaitReason::lock;
    return has_any(function, {"runtime.chan", "runtime.select", "(*Cond)", "(*WaitGroup)"})
               ? WaitReason::condition
               : WaitReason::unknown;
  }

  const Input& input_;
  const Tables& tables_;
  Import& import_;
  Sums sums_;
  std::array<Column, meaning_count> columns_{};
  Nanos period_ = 0;
  std::unordered_map<Key, StackId> stacks_;  // by caller and location

  // Of the current sample.
  std::vector<uint64_t> locations_;
  std::vector<uint64_t> values_;
  Labels labels_;
};

bool has_only_numbers(std::string_view message, uint32_t last_field) {
  bool has_them = !message.empty();
  for_each_field(message, [&](const Field& field) {
    has_them = has_them && !field.has_bytes && field.number <= last_field;
  });
  return has_them;
}

bool is_well_formed(const Field& field) {
  using namespace of_profile;
  if (field.number == sample_type) return has_only_numbers(field.bytes, of_type::unit);
  if (field.number <= text || field.number == period_type) return field.has_bytes;
  return field.number <= last && (!field.has_bytes || field.number == comment);
}

}  // namespace

// The format has no mark. Its fields may come in any order, and the first text is always empty.
bool recognises(const Input& input) {
  bool fits = true;
  bool has_sign = false;
  bool has_text = false;
  try {
    for_each_field(input.head, [&](const Field& field) {
      fits = fits && is_well_formed(field);
      if (field.number == of_profile::text && !std::exchange(has_text, true))
        fits = fits && field.bytes.empty();
      has_sign |= fits && (has_text || field.number == of_profile::sample_type);
    });
  } catch (const protozero::end_of_buffer_exception&) {
    return fits && has_sign;
  } catch (const protozero::exception&) {
    return false;
  }
  return fits && has_sign;
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  Tables tables;
  const bool is_whole = for_each_outer_field(input, [&](const Field& field) { tables.add(field); });
  // Names mostly come last, so the start of a file is of no use.
  if (!is_whole || !tables.has_texts())
    throw Error(in_quotes(input.path) + " is a pprof profile that breaks off",
                "copy or record it again");

  auto import = std::make_unique<Import>();
  if (is_valid_span(tables.date, 0)) import->catalog.info.unix_offset = tables.date;
  SampleReader reader(input, tables, *import);
  for_each_outer_field(input, [&](const Field& field) {
    if (field.number == of_profile::sample) reader.add(field.bytes);
  });
  return import;
}

}  // namespace skein::pprof
