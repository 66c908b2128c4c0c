#include "formats/rocpd/from_model.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "formats/own_category.hpp"
#include "formats/request_zones.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/entities_from_model.hpp"
#include "formats/rocpd/json.hpp"
#include "formats/trace_notes.hpp"
#include "model/values.hpp"

namespace skein::rocpd {
namespace {

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](auto word) { return name.find(word) != std::string_view::npos; });
}

// From an argument such as "[128, 1, 1]", as PyTorch gives `grid` and `block`.
std::optional<std::array<int64_t, 3>> triple_in(Args args, std::string_view key) {
  const Value* value = find_arg(args, key);
  const auto* given = value == nullptr ? nullptr : std::get_if<std::string_view>(value);
  if (given == nullptr) return std::nullopt;
  std::string_view text = *given;
  std::array<int64_t, 3> triple{};
  for (int64_t& part : triple) {
    text.remove_prefix(std::min(text.find_first_not_of("[, "), text.size()));
    const std::string_view digits = text.substr(0, text.find_first_of(",]"));
    const std::optional<int32_t> number = parse_number<int32_t>(digits);
    if (!number) return std::nullopt;
    part = *number;
    text.remove_prefix(digits.size());
  }
  return triple;
}

class FromModel final : public Sink {
 public:
  explicit FromModel(Rows& rows) : rows_(rows) {}

  void begin(const Catalog& catalog) override {
    catalog_ = &catalog;
    rows_.add_note("id_limit", digits_of(catalog.info.id_limit));
    entities_.emplace(catalog, rows_);
  }

  void write(const Parcel& parcel) override {
    site_texts_.assign(parcel.sites.size(), {});
    parcel.for_each_run([&](Key thread, auto zones) { write_zones(parcel, thread, zones); });
    write_each(parcel.marks);
    write_each(parcel.counters);
    write_each(parcel.allocations);
    write_each(parcel.gaps);
    write_each(parcel.async_zones);
    for_each_request_zone(parcel, [&](const AsyncZone& zone, const Request& /*request*/) {
      write_each(std::span(&zone, 1));
    });
    write_each(parcel.gpu_ranges);
    write_each(parcel.gpu_ops);
    write_each(parcel.links);
    arena_.clear();
  }

  void finish(Findings& findings) override {
    findings.add("not_exported", links_of_gpu_ops_,
                 "rocpd has no place for links between GPU operations.");
    for (const auto& [name, text] : trace_notes(catalog_->info, findings))
      rows_.add_note(name, text);
  }

 private:
  struct SiteTexts {
    std::string_view category;
    std::string_view line_info;
  };

  void write_each(const auto& events) {
    for (const auto& event : events) write_one(event);
  }

  // Takes what belongs in columns out of `args_`, and makes rows of the rest.
  void finish_event(const Owners& place, Event& event, std::string_view& extdata) {
    const auto take_json = [&](std::string_view key, std::string_view& column) {
      if (const auto text = args_.take_text(key)) column = as_json(*text, arena_);
    };
    take_json(key::call_stack, event.call_stack);
    take_json(key::line_info, event.line_info);
    take_json(key::event_extdata, event.extdata);
    take_json(key::extdata, extdata);
    event.correlation_id = args_.take_number(key::correlation).value_or(0);
    event.category = args_.take_text(key::category).value_or(event.category);
    if (const auto track = args_.take_text(key::track))
      event.track = entities_->track(place, *track);

    arguments_.clear();
    readings_.clear();
    for (const Arg& arg : args_.rest()) {
      if (arg.key.starts_with(key::arg_extdata) && !arguments_.empty()) {
        arguments_.back().extdata = as_json(arena_.copy(as_text(arg.value)), arena_);
      } else if (place.queue != null && arg.key.starts_with(key::counter) &&
                 std::holds_alternative<double>(arg.value)) {
        readings_.push_back(
            {entities_->counter(place, arg.key.substr(key::counter.size())), as_double(arg.value)});
      } else {
        arguments_.push_back(to_argument(arg, static_cast<int64_t>(arguments_.size()), arena_));
      }
    }
    event.args = arguments_;
    event.readings = readings_;
  }

  void add_region(Region region, Args args, bool unfinished) {
    if (!args.empty() || unfinished) {
      args_.assign(args);
      if (unfinished) args_.add(key::unfinished, true);
      region.name.text = args_.take_text(key::operation).value_or(region.name.text);
      finish_event(region.place, region.event, region.extdata);
    }
    rows_.add(region);
  }

  // With `args_`, which may name another track.
  void add_sample(const Owners& place, std::string_view name, Nanos time, Event event) {
    Sample sample = {.time = time};
    sample.track = entities_->track(place, args_.take_text(key::track).value_or(name));
    finish_event({place.node, place.process, place.thread}, event, sample.extdata);
    sample.event = event;
    rows_.add(sample);
  }

  Event event_of(std::string_view category, EventId id, const Site& site = {}) {
    return {.category = arena_.copy(category),
            .stack_id = static_cast<int64_t>(id),
            .line_info = arena_.copy(line_info_json(site))};
  }

  void write_zones(const Parcel& parcel, Key thread, std::span<const Zone> zones) {
    const Owners place = entities_->of_thread(thread);
    for (const Zone& zone : zones) {
      if (zone.continues) continue;
      const Site& site = parcel.sites[zone.site];
      SiteTexts& texts = site_texts_[zone.site];
      if (texts.line_info.empty())
        texts = {arena_.copy(zone_category(site.category)), arena_.copy(line_info_json(site))};
      const Event event = {.category = texts.category,
                           .stack_id = static_cast<int64_t>(zone.id),
                           .parent_stack_id = static_cast<int64_t>(zone.parent),
                           .line_info = texts.line_info};
      add_region({{place, event, zone.start, zone.end()}, {site.name}}, parcel.args_of(zone),
                 zone.unfinished);
    }
  }

  void write_one(const AsyncZone& zone) {
    const Event event = event_of(own_category("async", "", zone.site.category), zone.id, zone.site);
    add_region(
        {{entities_->of_thread(zone.thread), event, zone.start, zone.end()}, {zone.site.name}},
        zone.args, zone.unfinished);
  }

  void write_one(const Mark& mark) {
    Event event =
        event_of(own_category("mark", name_of(mark.kind), mark.site.category), mark.id, mark.site);
    const bool is_message = mark.kind == MarkKind::message;
    if (is_message) event.extdata = arena_.copy(message_json(mark.site.name));
    args_.assign(mark.args);
    add_sample(entities_->of_thread(mark.thread), is_message ? "message" : mark.site.name,
               mark.time, event);
  }

  void write_one(const CounterSample& sample) {
    static const std::string category = own_category("counter");
    const Owners place = sample.thread != 0 ? entities_->of_thread(sample.thread)
                                            : entities_->of_process(sample.process);
    const Reading reading = {entities_->counter(place, sample.name), as_double(sample.value)};
    rows_.add(Sample{{.category = category, .readings = {&reading, 1}},
                     entities_->track(place, sample.name),
                     sample.time});
  }

  // Gaps and GPU ranges are samples: as regions, they would be added to the time of calls.
  void write_one(const Gap& gap) {
    args_.assign(std::array<Arg, 2>{{{key::duration, gap.duration}, {key::events, gap.events}}});
    add_sample(entities_->of_thread(gap.thread), name_of(gap.kind), gap.start,
               event_of(own_category("gap", name_of(gap.kind)), 0));
  }

  void write_one(const GpuRange& range) {
    const Owners place = entities_->of_queue(range.queue, 0);
    args_.assign(range.args);
    args_.add(key::duration, range.duration);
    args_.add(key::queue, place.queue);
    args_.add(key::agent, place.agent);
    if (range.unfinished) args_.add(key::unfinished, true);
    add_sample(place, range.name, range.start,
               event_of(own_category("gpu_range", name_of(range.kind)), range.launch_id));
  }

  // At the target, with the stack id of the source: equal ones are what AMD's tools join by arrows.
  void write_one(const Link& link) {
    if (link.from.kind == AnchorKind::gpu_op || link.to.kind == AnchorKind::gpu_op)
      return void(++links_of_gpu_ops_);
    args_.assign(std::array<Arg, 1>{{{key::target, link.to_id}}});
    add_sample(entities_->of_thread(link.to.thread), "link", link.to.start,
               event_of(own_category("link"), link.from_id));
  }

  void write_one(const Allocation& call) {
    MemoryCall row = {
        {entities_->of_thread(call.thread), {memory_category}, call.start, call.end()}};
    args_.assign(call.args);
    row.type = MemoryCall::types[static_cast<size_t>(call.kind) % MemoryCall::types.size()];
    row.level = "REAL";
    if (const Value* level = find_arg(call.args, key::level);
        level != nullptr && (as_text(*level) == "VIRTUAL" || as_text(*level) == "SCRATCH"))
      row.level = args_.take_text(key::level);
    row.address = static_cast<int64_t>(call.address);
    row.size = static_cast<int64_t>(call.bytes);
    row.place.agent = entities_->agent(row.place, call.pool);
    if (row.place.agent == null && !call.pool.empty()) args_.add(key::pool, call.pool);
    if (const auto stream = args_.take_text(key::stream))
      row.place.stream = entities_->stream(row.place, *stream);
    finish_event(row.place, row.event, row.extdata);
    rows_.add(row);
  }

  void write_one(const GpuOp& op) {
    const auto launch = static_cast<int64_t>(op.launch_id);
    Span span = {entities_->of_queue(op.queue, op.issuer != 0 ? op.issuer : op.launch.thread),
                 {.stack_id = launch, .parent_stack_id = launch},
                 op.start,
                 op.end()};
    args_.assign(op.args);
    span.place.stream = entities_->stream(
        span.place, args_.take_text(key::stream).value_or(catalog_->queues.at(op.queue).name));
    if (op.kind == GpuOpKind::kernel || op.kind == GpuOpKind::copy) {
      span.event.category = op.kind == GpuOpKind::kernel ? kernel_category : copy_category;
    } else {
      span.event.category = arena_.copy(own_category("gpu_op", name_of(op.kind)));
    }
    if (op.kind == GpuOpKind::copy || op.kind == GpuOpKind::fill) return add_copy({span}, op);
    add_dispatch({span}, op);
  }

  void add_dispatch(Dispatch row, const GpuOp& op) {
    row.symbol = entities_->symbol(row.place, op);
    row.region.text = args_.take_text(key::region).value_or("");
    row.dispatch_id = ++last_dispatch_;
    const auto grid = triple_in(op.args, "grid");
    const auto block = triple_in(op.args, "block");
    for (size_t axis = 0; grid && block && axis < 3; ++axis) {
      row.workgroup[axis] = (*block)[axis];
      row.grid[axis] = (*grid)[axis] * (*block)[axis];
    }
    Dispatch::describe_figures(row, [&](std::string_view name, int64_t& figure) {
      figure = args_.take_number(name).value_or(figure);
    });
    if (op.bytes != 0) args_.add(key::bytes, op.bytes);
    finish_event(row.place, row.event, row.extdata);
    rows_.add(row);
  }

  void add_copy(Copy row, const GpuOp& op) {
    const auto end_of = [&](std::string_view key, bool is_host) {
      const Id agent =
          entities_->agent(row.place, args_.take_text(key).value_or(is_host ? "CPU 0" : ""));
      return agent == null ? row.place.agent : agent;
    };
    row.name.text = op.name;
    row.region.text = args_.take_text(key::region).value_or("");
    row.src_agent =
        end_of(key::src_agent, mentions(op.name, {"HtoD", "HOST_TO_DEVICE", "HostToDevice"}));
    row.dst_agent =
        end_of(key::dst_agent, mentions(op.name, {"DtoH", "DEVICE_TO_HOST", "DeviceToHost"}));
    row.src_address = args_.take_number(key::src_address).value_or(null);
    row.dst_address = args_.take_number(key::dst_address).value_or(null);
    row.size = static_cast<int64_t>(op.bytes);
    finish_event(row.place, row.event, row.extdata);
    rows_.add(row);
  }

  Rows& rows_;
  uint64_t links_of_gpu_ops_ = 0;
  const Catalog* catalog_ = nullptr;
  std::optional<EntitiesFromModel> entities_;
  int64_t last_dispatch_ = 0;

  // For the current parcel.
  Arena arena_;
  std::vector<SiteTexts> site_texts_;
  // For the current event.
  ArgList args_;
  std::vector<Argument> arguments_;
  std::vector<Reading> readings_;
};

}  // namespace

std::unique_ptr<Sink> from_model(Rows& rows) {
  return std::make_unique<FromModel>(rows);
}

}  // namespace skein::rocpd
