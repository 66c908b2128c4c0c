#include "formats/pprof/writer.hpp"

#include <cmath>
#include <map>

#include "formats/flame/stacks.hpp"
#include "formats/pprof/fields.hpp"
#include "formats/protobuf.hpp"
#include "model/timeless.hpp"

namespace skein::pprof {
namespace {

using protozero::pbf_writer;

// Each is one or two of a sample's values. The first that a trace has is what viewers open.
enum class Part : uint8_t { cpu, zones, gpu, waits, live, allocated };

struct PartTypes {
  std::string_view count;  // may be empty
  std::string_view amount;
  std::string_view unit;
};
// The names are those of Go's profiles, where it has them.
constexpr std::array<PartTypes, 6> types = {{{"samples", "cpu", "nanoseconds"},
                                             {"", "zones", "nanoseconds"},
                                             {"", "gpu", "nanoseconds"},
                                             {"contentions", "delay", "nanoseconds"},
                                             {"inuse_objects", "inuse_space", "bytes"},
                                             {"alloc_objects", "alloc_space", "bytes"}}};

struct Amount {
  double count = 0;
  uint64_t total = 0;

  void add(double more_count, uint64_t more) {
    count += more_count;
    total = flame::add_weights(total, more);
  }
};
using Amounts = std::array<Amount, types.size()>;

// A message of protobuf may have its fields in any order, so each text, function and location is
// written when it is first needed.
class Encoder {
 public:
  Encoder(Output& output, const CallStacks& code) : output_(output), code_(code) { text(""); }

  void add_type(std::string_view name, std::string_view unit,
                uint32_t field = of_profile::sample_type) {
    add_numbers(field, {{of_type::name, text(name)}, {of_type::unit, text(unit)}});
  }
  void add_number(uint32_t field, uint64_t number) { out_.add_uint64(field, number); }

  uint64_t text(std::string_view content) {
    const auto [known, is_new] = texts_.try_emplace(std::string(content), texts_.size());
    if (is_new) add_text(out_, of_profile::text, content);
    return known->second;
  }

  uint64_t location(const Frame& frame) {
    const uint64_t module = mapping(frame.module);
    const uint64_t named = function(frame);
    const auto [known, is_new] =
        locations_.try_emplace({module, named, frame.line}, locations_.size() + 1);
    if (!is_new) return known->second;
    pbf_writer location(out_, of_profile::location);
    location.add_uint64(id_field, known->second);
    location.add_uint64(of_location::mapping, module);
    pbf_writer line(location, of_location::line);
    line.add_uint64(of_line::function, named);
    line.add_uint64(of_line::number, frame.line);
    return known->second;
  }

  using Label = std::pair<std::string_view, std::string_view>;
  void add_sample(std::span<const uint64_t> locations, std::span<const int64_t> values,
                  std::span<const Label> labels) {
    std::vector<std::array<uint64_t, 2>> numbers;
    for (const auto& [key, value] : labels) {
      if (!value.empty()) numbers.push_back(std::array{text(key), text(value)});
    }
    {
      pbf_writer sample(out_, of_profile::sample);
      sample.add_packed_uint64(of_sample::locations, locations.begin(), locations.end());
      sample.add_packed_int64(of_sample::values, values.begin(), values.end());
      for (const auto& [key, value] : numbers) {
        pbf_writer label(sample, of_sample::label);
        label.add_uint64(of_label::key, key);
        label.add_uint64(of_label::text, value);
      }
    }
    if (bytes_.size() >= size_t{256} << 10) flush();
  }

  void flush() {
    output_.write(bytes_);
    bytes_.clear();
  }

 private:
  void add_numbers(uint32_t field, std::initializer_list<std::pair<uint32_t, uint64_t>> numbers) {
    pbf_writer message(out_, field);
    for (const auto& [inner, number] : numbers) message.add_uint64(inner, number);
  }

  // pprof would look for the file, and name its frames again, unless it is told that they have all.
  uint64_t mapping(Key key) {
    const Module* const module = code_.modules.find(key);
    if (module == nullptr) return 0;
    const auto [known, is_new] = mappings_.try_emplace(key, mappings_.size() + 1);
    if (is_new) {
      add_numbers(of_profile::mapping, {{id_field, known->second},
                                        {of_mapping::file, text(module->path)},
                                        {of_mapping::build_id, text(module->build_id)},
                                        {of_mapping::has_functions, 1},
                                        {of_mapping::has_files, 1},
                                        {of_mapping::has_lines, 1}});
    }
    return known->second;
  }

  // With the same text as its symbol, pprof would take the parameters off a name.
  uint64_t function(const Frame& frame) {
    const std::pair names{text(frame.function), text(frame.file)};
    const auto [known, is_new] = functions_.try_emplace(names, functions_.size() + 1);
    if (is_new) {
      add_numbers(of_profile::function, {{id_field, known->second},
                                         {of_function::name, names.first},
                                         {of_function::file, names.second}});
    }
    return known->second;
  }

  Output& output_;
  const CallStacks& code_;
  std::string bytes_;
  pbf_writer out_{bytes_};
  std::unordered_map<std::string, uint64_t> texts_;
  std::map<Key, uint64_t> mappings_;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> functions_;
  std::map<std::tuple<uint64_t, uint64_t, uint32_t>, uint64_t> locations_;
};

class Writer final : public Sink {
 public:
  explicit Writer(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }

  void begin(const Catalog& catalog) override {
    catalog_ = &catalog;
    zones_.emplace(FlameWeight::zones, catalog.code);
    kernels_.emplace(FlameWeight::kernels, catalog.code);
  }

  void write(const Parcel& parcel) override {
    zones_->add(parcel);
    kernels_->add(parcel);
    for (const CpuSample& sample : parcel.cpu_samples) {
      add({sample.stack, std::string(sample.thread_name)}, Part::cpu, sample.count,
          std::max<Nanos>(sample.period, 0));
    }
    for (const CpuWait& wait : parcel.cpu_waits) {
      add({wait.stack, std::string(wait.thread_name), name_of(wait.reason())}, Part::waits,
          wait.switches, std::max<Nanos>(wait.duration, 0));
    }
    for (const MemoryBlock& block : parcel.blocks) {
      if (!block.is_new) continue;
      const Owner owner = {.stack = block.stack, .pool = std::string(block.pool)};
      add(owner, Part::allocated, block.count(), block.weight);
      add(owner, Part::live, block.freed ? 0 : block.count(), block.freed ? 0 : block.weight);
    }
  }

  void finish(Findings& findings) override {
    is_used(Part::zones) = zones_->total() > 0;
    is_used(Part::gpu) = kernels_->total() > 0;
    if (std::ranges::count(used_, true) == 0) {
      findings.add("nothing_to_draw", 1,
                   "The trace has no samples, waits, memory, zones or kernels.");
      is_used(Part::cpu) = true;
    }
    Encoder encoder(*output_, catalog_->code);
    write_header(encoder);
    for (const auto& [owner, amounts] : sums_) write_calls(encoder, owner, amounts);
    write_names(encoder, *zones_, Part::zones);
    write_names(encoder, *kernels_, Part::gpu);
    encoder.flush();
    output_->commit();
  }

 private:
  struct Owner {
    StackId stack{};
    std::string thread;
    std::string_view reason;  // a fixed word
    std::string pool;

    auto operator<=>(const Owner&) const = default;
  };

  bool& is_used(Part part) { return used_[static_cast<size_t>(part)]; }

  void add(const Owner& owner, Part part, double count, uint64_t total) {
    is_used(part) = true;
    sums_[owner][static_cast<size_t>(part)].add(count, total);
  }

  void write_header(Encoder& encoder) {
    for (size_t part = 0; part < types.size(); ++part) {
      if (!used_[part]) continue;
      if (!types[part].count.empty()) encoder.add_type(types[part].count, "count");
      encoder.add_type(types[part].amount, types[part].unit);
    }
    const PartTypes& first = types[std::ranges::find(used_, true) - used_.begin()];
    encoder.add_type(first.amount, first.unit, of_profile::period_type);
    encoder.add_number(of_profile::default_type, encoder.text(first.amount));
    const TraceInfo& info = catalog_->info;
    if (info.has_date()) encoder.add_number(of_profile::date, info.start + info.unix_offset);
    if (!is_timeless(*catalog_)) encoder.add_number(of_profile::duration, info.end - info.start);
  }

  [[nodiscard]] std::vector<int64_t> values_of(const Amounts& amounts) const {
    constexpr uint64_t largest = uint64_t{1} << 62;
    std::vector<int64_t> values;
    for (size_t part = 0; part < types.size(); ++part) {
      if (!used_[part]) continue;
      if (!types[part].count.empty())
        values.push_back(std::llround(std::min(amounts[part].count, double{largest})));
      values.push_back(static_cast<int64_t>(std::min(amounts[part].total, largest)));
    }
    return values;
  }

  void write_calls(Encoder& encoder, const Owner& owner, const Amounts& amounts) const {
    static const Frame nowhere = {.function = "(no stack)"};
    const CallStacks& code = catalog_->code;
    CallStacks::Frames frames = {&nowhere};
    if (owner.stack != StackId{})
      frames =
          owner.pool.empty() ? code.frames_of(owner.stack) : code.allocating_frames_of(owner.stack);
    std::vector<uint64_t> locations;
    locations.reserve(frames.size());
    for (const Frame* frame : frames) locations.push_back(encoder.location(*frame));
    const std::array<Encoder::Label, 3> labels = {
        {{"thread", owner.thread}, {"reason", owner.reason}, {"pool", owner.pool}}};
    encoder.add_sample(locations, values_of(amounts), labels);
  }

  void write_names(Encoder& encoder, flame::Stacks& stacks, Part part) const {
    stacks.drain([&](flame::Stacks::Frames names, uint64_t weight) {
      std::vector<uint64_t> locations;
      for (size_t i = names.size(); i-- > 0;)
        locations.push_back(encoder.location({.function = std::string(names[i])}));
      Amounts amounts{};
      amounts[static_cast<size_t>(part)].total = weight;
      encoder.add_sample(locations, values_of(amounts), {});
    });
  }

  std::unique_ptr<Output> output_;
  const Catalog* catalog_ = nullptr;
  std::array<bool, types.size()> used_{};
  std::map<Owner, Amounts> sums_;
  std::optional<flame::Stacks> zones_;
  std::optional<flame::Stacks> kernels_;
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output) {
  return std::make_unique<Writer>(std::move(output));
}

}  // namespace skein::pprof
