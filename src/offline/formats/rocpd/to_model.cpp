#include "formats/rocpd/to_model.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "formats/own_category.hpp"
#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/entities_to_model.hpp"
#include "formats/rocpd/json.hpp"
#include "formats/trace_notes.hpp"
#include "model/values.hpp"

namespace skein::rocpd {
namespace {

int64_t or_zero(int64_t number) {
  return number == null ? 0 : number;
}

// Negative if the times are impossible, which the intake then counts.
Nanos duration_of(const Span& span) {
  return is_valid_span(span.start, 0) && is_valid_span(span.end, 0) ? span.end - span.start : -1;
}

class ToModel final : public Rows {
 public:
  explicit ToModel(Intake& intake) : intake_(intake), entities_(intake.catalog) {}

  void begin_set() override {
    entities_.begin_set();
    id_limit_ = 0;
  }

  void add_note(std::string_view name, std::string_view text) override {
    if (name != "id_limit") {
      read_trace_note(name, text, intake_.catalog.info, intake_.findings);
    } else if (const auto limit = parse_number<EventId>(text);
               limit && *limit < time_limit - intake_.last_id()) {
      id_base_ = intake_.last_id();
      id_limit_ = *limit;
      intake_.reserve_ids(id_base_ + id_limit_);
    }
  }

  void add(const Entity& entity) override { entities_.add(entity); }

  void add(const Region& region) override {
    begin_event(region.event, region.extdata);
    Slice slice = {id_of(region.event), entities_.thread(region.place), site_of(region.event),
                   region.start, duration_of(region)};
    slice.site.name = region.name.text;
    if (const auto message = message_in(region.event.extdata, arena_);
        message && !message->empty()) {
      args_.add(key::operation, region.name.text);
      slice.site.name = *message;
    }
    slice.unfinished = args_.take_number(key::unfinished).has_value();
    slice.args = args_.rest();
    if (own_.what == "async") return intake_.add_async(slice);
    intake_.add_zone(slice, correlation_of(region));
  }

  Id add(const Dispatch& dispatch) override {
    GpuOp op = begin_op(dispatch, dispatch.place, GpuOpKind::kernel, dispatch.region);
    op.name = entities_.name_of(Table::kernel_symbol, dispatch.symbol);
    op.symbol = entities_.key_of(Table::kernel_symbol, dispatch.symbol);
    op.bytes = args_.take_number(key::bytes).value_or(0);
    Dispatch::describe_figures(dispatch, [&](std::string_view name, int64_t figure) {
      if (or_zero(figure) != 0) args_.add(name, figure);
    });
    op.args = args_.rest();
    intake_.add(op, correlation_of(dispatch));
    return null;
  }

  void add(const Copy& copy) override {
    const std::string_view source = entities_.name_of(Table::agent, copy.src_agent);
    const std::string_view target = entities_.name_of(Table::agent, copy.dst_agent);
    Owners place = copy.place;
    place.agent =
        source.starts_with("GPU") && !target.starts_with("GPU") ? copy.src_agent : copy.dst_agent;
    GpuOp op = begin_op(copy, place, GpuOpKind::copy, copy.region);
    op.name = copy.name.text;
    op.bytes = or_zero(copy.size);
    if (source != target && !source.empty()) args_.add(key::src_agent, source);
    if (source != target && !target.empty()) args_.add(key::dst_agent, target);
    if (copy.src_address != null)
      args_.add(key::src_address, static_cast<uint64_t>(copy.src_address));
    if (copy.dst_address != null)
      args_.add(key::dst_address, static_cast<uint64_t>(copy.dst_address));
    op.args = args_.rest();
    intake_.add(op, correlation_of(copy));
  }

  void add(const MemoryCall& call) override {
    begin_event(call.event, call.extdata);
    keep_line_info(call.event);
    keep_category(call.event, memory_category);
    const size_t type = std::ranges::find(MemoryCall::types, call.type.value_or("ALLOC")) -
                        MemoryCall::types.begin();
    if (call.level.value_or("REAL") != "REAL") args_.add(key::level, *call.level);
    if (call.place.stream != null)
      args_.add(key::stream, entities_.name_of(Table::stream, call.place.stream));
    const std::string_view pool =
        args_.take_text(key::pool).value_or(entities_.name_of(Table::agent, call.place.agent));
    intake_.add(Allocation{
        entities_.thread(call.place), static_cast<AllocationKind>(type % MemoryCall::types.size()),
        pool, call.start, duration_of(call), static_cast<uint64_t>(or_zero(call.address)),
        static_cast<uint64_t>(or_zero(call.size)), args_.rest()});
  }

  void add(const Sample& sample) override {
    const auto& [place, track] = entities_.track(sample.track);
    for (const Reading& reading : sample.event.readings) {
      intake_.add(CounterSample{entities_.thread(place), entities_.name_of(Table::pmc, reading.pmc),
                                sample.time, reading.value});
    }
    if (!sample.event.readings.empty()) return;

    begin_event(sample.event, sample.extdata);
    if (args_.take_number(key::counted)) return;
    const std::string_view name = args_.take_text(key::name).value_or(track);
    if (own_.what == "link" && id_limit_ != 0) {
      intake_.add(Link{kept_id(sample.event.stack_id),
                       kept_id(args_.take_number(key::target).value_or(0))});
    } else if (own_.what == "gap") {
      add_gap(place, sample.time);
    } else if (own_.what == "gpu_range" || find_arg(args_.rest(), key::queue) != nullptr) {
      add_range(place, name, sample);
    } else {
      add_mark(place, name, sample);
    }
  }

 private:
  // Fills `args_` with the arguments, and with what the model has no members for.
  void begin_event(const Event& event, std::string_view extdata) {
    arena_.clear();
    args_.assign({});
    own_ = parse_own_category(event.category).value_or(OwnCategory{.own = event.category});
    for (const Argument& argument : event.args) {
      args_.add(to_arg(argument));
      keep_json(arena_.copy(std::string(key::arg_extdata).append(argument.name)), argument.extdata);
    }
    add_readings(event.readings);
    keep_json(key::call_stack, event.call_stack);
    keep_json(key::extdata, extdata);
    if (own_.kind != "message") keep_json(key::event_extdata, event.extdata);
    if (or_zero(event.correlation_id) != 0) args_.add(key::correlation, event.correlation_id);
    if (event.track != null) args_.add(key::track, entities_.track(event.track).name);
  }

  // A counter may have a row for each unit of the hardware.
  void add_readings(std::span<const Reading> readings) {
    std::map<std::string_view, double> sums;
    for (const Reading& reading : readings)
      sums[entities_.name_of(Table::pmc, reading.pmc)] += reading.value;
    for (const auto& [name, sum] : sums)
      args_.add(arena_.copy(std::string(key::counter).append(name)), sum);
  }

  void keep_json(std::string_view name, std::string_view json) {
    if (!json.empty() && json != no_json) args_.add(name, json);
  }
  void keep_line_info(const Event& event) { keep_json(key::line_info, event.line_info); }
  void keep_category(const Event& event, std::string_view usual) {
    if (own_.what.empty() && !event.category.empty() && event.category != usual)
      args_.add(key::category, event.category);
  }

  Site site_of(const Event& event) {
    Site site = {.category = own_.own};
    read_line_info(event.line_info, site, arena_);
    if (event.line_info != line_info_json(site)) keep_line_info(event);
    return site;
  }

  // In Skein's own files a stack id is the id of an event. In others it only ties work to calls.
  [[nodiscard]] EventId kept_id(int64_t stack_id) const {
    return stack_id > 0 && static_cast<EventId>(stack_id) < id_limit_ ? id_base_ + stack_id : 0;
  }
  EventId id_of(const Event& event) {
    return kept_id(event.stack_id) != 0 ? kept_id(event.stack_id) : intake_.new_id();
  }
  [[nodiscard]] Correlation correlation_of(const Span& span) const {
    if (id_limit_ != 0 || or_zero(span.event.stack_id) == 0) return 0;
    return correlation_in(entities_.key_of(Table::process, span.place.process),
                          span.event.stack_id);
  }

  GpuOp begin_op(const Span& span, const Owners& place, GpuOpKind kind, Interned region) {
    begin_event(span.event, span.extdata);
    keep_line_info(span.event);
    keep_category(span.event, kind == GpuOpKind::kernel ? kernel_category : copy_category);
    GpuOp op = {intake_.new_id(), entities_.queue(place), kind, "",
                span.start,       duration_of(span),      0,    kept_id(span.event.stack_id)};
    if (own_.what == "gpu_op") op.kind = kind_named<GpuOpKind>(own_.kind).value_or(kind);
    if (!entities_.is_invented(Table::thread, place.thread)) op.issuer = entities_.thread(place);
    if (!region.text.empty()) args_.add(key::region, region.text);
    const std::string_view stream = entities_.name_of(Table::stream, place.stream);
    if (place.stream != null && stream != intake_.catalog.queues.at(op.queue).name)
      args_.add(key::stream, stream);
    return op;
  }

  void add_gap(const Owners& place, Nanos time) {
    intake_.add(
        Gap{entities_.is_invented(Table::thread, place.thread) ? 0 : entities_.thread(place),
            kind_named<GapKind>(own_.kind).value_or(GapKind::missing), time,
            args_.take_number(key::duration).value_or(0),
            static_cast<uint64_t>(args_.take_number(key::events).value_or(0))});
  }

  void add_range(Owners place, std::string_view name, const Sample& sample) {
    place.queue = args_.take_number(key::queue).value_or(null);
    place.agent = args_.take_number(key::agent).value_or(null);
    intake_.add(GpuRange{intake_.new_id(), entities_.queue(place),
                         kind_named<GpuRangeKind>(own_.kind).value_or(GpuRangeKind::label), name,
                         sample.time, args_.take_number(key::duration).value_or(0),
                         kept_id(sample.event.stack_id),
                         args_.take_number(key::unfinished).has_value(), args_.rest()},
                correlation_of({place, sample.event}));
  }

  void add_mark(const Owners& place, std::string_view track, const Sample& sample) {
    Mark mark = {id_of(sample.event), entities_.thread(place),
                 kind_named<MarkKind>(own_.kind).value_or(MarkKind::mark), site_of(sample.event),
                 sample.time};
    const std::optional<std::string_view> message = message_in(sample.event.extdata, arena_);
    mark.site.name = message.value_or(track);
    if (own_.what.empty()) {
      if (message) args_.add(key::track, track);
      if (!own_.own.empty()) args_.add(key::category, own_.own);
    }
    mark.args = args_.rest();
    intake_.add(mark);
  }

  Intake& intake_;
  EntitiesToModel entities_;
  EventId id_base_ = 0;
  EventId id_limit_ = 0;  // 0 unless the set is an export of Skein's

  // For the current event.
  Arena arena_;
  ArgList args_;
  OwnCategory own_;
};

}  // namespace

std::unique_ptr<Rows> to_model(Intake& intake) {
  return std::make_unique<ToModel>(intake);
}

}  // namespace skein::rocpd
