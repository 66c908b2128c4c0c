#include "store/live/payload_decoder.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "base/bytes.hpp"
#include "base/demangle.hpp"
#include "live/gpu_kinds.hpp"
#include "live/meetings.hpp"
#include "model/commands.hpp"
#include "model/values.hpp"
#include "model/vocabulary.hpp"
#include "store/live/memory_decoder.hpp"
#include "store/live/request_decoder.hpp"

namespace skein::store {
namespace {

static_assert(static_cast<int>(live::GpuOpKind::other) == static_cast<int>(GpuOpKind::other));
static_assert(static_cast<int>(live::GpuRangeKind::zone) == static_cast<int>(GpuRangeKind::zone));

Key key_for(std::string_view identity, uint64_t scope) {
  return std::max<Key>(XXH3_64bits_withSeed(identity.data(), identity.size(), scope), 1);
}

// Fields are read in braced lists or separate statements, which fix the order of evaluation.
class PayloadDecoder {
 public:
  PayloadDecoder(const ThreadContext& context, EventId id, std::string_view bytes)
      : context_(context), parcel_(context.builder.parcel), id_(id), reader_(bytes) {}

  void decode(live::Payload type) {
    using enum live::Payload;
    switch (type) {
      case zone_begin:
        return read_zone_begin();
      case zone_end:
        return read_zone_end();
      case zone_args:
        return read_zone_args();
      case zone_name:
        return read_zone_name();
      case async_begin:
        return read_async_begin();
      case async_end:
        return read_async_end();
      case mark:
        return read_mark(MarkKind::mark);
      case message:
        return read_mark(MarkKind::message);
      case frame:
        return read_mark(MarkKind::frame);
      case counter:
        return read_counter();
      case link:
        return parcel_.links.push_back({number(), number()});
      case transfer_args:
        return read_transfer_args();
      case transfer_mark:
        return read_transfer_mark();
      case thread_name:
        return read_thread_name();
      case process:
        return read_process();
      case process_exit:
        return read_process_exit();
      case gpu_op:
        return read_gpu_op();
      case placed_gpu_op:
        return read_placed_gpu_op();
      case queue_wait:
        return read_queue_wait();
      case late_counter:
        return read_late_counter();
      case gpu_submitted:
        return read_gpu_submitted();
      case gpu_range:
        return read_gpu_range();
      case clock_point:
        return parcel_.clock_points.push_back({device(), number(), host_time(), host_time()});
      case finding:
        return context_.builder.findings.add({std::string(text()), number(), std::string(text())});
      case bystander:
        return read_bystander();
      case pause:
        return read_gap(0, GapKind::paused);
      case gpu_unwatched:
        return read_gap(context_.state.thread.key, GapKind::gpu_unwatched);
      case allocation:
        return read_allocation();
      case late_allocation:
        return read_late_allocation();
      case request:
      case activity:
      case tensor:
      case batch:
      case batch_scope:
        return decode_request_payload(context_, type, id_, reader_.take(reader_.bytes_left()));
      case module:
      case stack:
      case python_line:
      case heap_allocate:
      case heap_resize:
      case heap_free:
      case heap_doubtful_free:
        return decode_memory_payload(context_, type, reader_.take(reader_.bytes_left()));
    }
    throw Malformed("a record of unknown type");
  }

 private:
  struct Event {
    Nanos time;
    uint32_t site;  // index into the parcel's
  };

  struct Work {
    Key queue;
    std::string_view name;
    Nanos start;
    Nanos end;
    EventId launch;
    Args args;

    [[nodiscard]] Nanos duration() const { return std::max<Nanos>(end - start, 0); }
  };

  uint64_t number() { return reader_.plain<uint64_t>(); }
  std::string_view text() { return reader_.take(number()); }
  Nanos time() { return context_.advance_to(number()); }
  [[nodiscard]] Key thread() const { return context_.state.thread.key; }

  Nanos host_time() {
    const uint64_t ns = number();
    if (ns >= uint64_t{1} << 61) throw Malformed("a time is out of range");
    return static_cast<Nanos>(ns);
  }

  Value value() {
    // In the order of SKEIN_TYPE_*.
    switch (number()) {
      case 0:
        return static_cast<int64_t>(number());
      case 1:
        return number();
      case 2:
        return std::bit_cast<double>(number());
      case 3:
        return number() != 0;
      case 4:
        return parcel_.keep(text());
      default:
        throw Malformed("a value of unknown type");
    }
  }

  Args args() {
    thread_local std::vector<Arg> list;
    list.clear();
    while (!reader_.at_end()) list.push_back({parcel_.keep(text()), value()});
    merge_repeated_keys(list);
    const std::span<Arg> kept = parcel_.arena.make<Arg>(list.size());
    std::copy(list.begin(), list.end(), kept.begin());
    return kept;
  }

  Event event() {
    ParcelBuilder& builder = context_.builder;
    Event event = {time()};
    if (const auto site_number = static_cast<uint32_t>(number()); site_number != 0) {
      event.site = builder.site_index(site_number);
    } else {
      const auto line = static_cast<uint32_t>(number());
      event.site = builder.site_index(Site{text(), text(), text(), text(), line});
    }
    if (number() != 0) {
      Site named = parcel_.sites[event.site];
      named.name = text();
      event.site = builder.site_index(named);
    }
    return event;
  }

  Key device() {
    const uint64_t identity = number();
    const std::string_view api = text();
    const Key key = key_for(api, identity);
    context_.builder.state_device(key, text(), api);
    return key;
  }

  Key queue_of(Key device_key) {
    return key_for(bytes_of(std::array{device_key, number()}), context_.state.thread.process);
  }

  Work work() {
    const Key device_key = device();
    const Key queue = queue_of(device_key);
    context_.builder.state_queue(queue, context_.state.thread.process, device_key, text());
    const Work work = {queue, parcel_.keep(text()), host_time(), host_time(), number(), args()};
    if (work.end < work.start) {
      context_.builder.findings.add(
          "gpu_ends_before_start", 1,
          "A device reported an end before the start; that work was given no duration.");
    }
    return work;
  }

  void read_zone_begin() {
    const Event begin = event();
    const Args given = args();
    context_.zones.begin(id_, begin.site, begin.time);
    if (!given.empty()) context_.zones.add_args(id_, given);
  }

  void read_zone_end() {
    const Nanos end = time();
    context_.zones.end(number(), end);
  }

  void read_zone_args() {
    const EventId zone = number();
    context_.zones.add_args(zone, args());
  }

  void read_zone_name() {
    const EventId zone = number();
    const std::string_view name = parcel_.keep(text());
    const std::span<Arg> as_argument = parcel_.arena.make<Arg>(1);
    as_argument[0] = {"name", name};
    context_.zones.add_args(zone, as_argument);
    context_.zones.rename(zone, name);
  }

  // Links the event to its meeting point, and returns its arguments.
  Args transfer(EventId id) {
    using enum live::TransferRole;
    const auto role = static_cast<live::TransferRole>(number());
    const uint64_t peer_and_tag = number();
    const auto peer = int64_t{static_cast<int32_t>(peer_and_tag >> 32)};
    const uint64_t bytes = number();
    if (const EventId point = number(); point != 0)
      parcel_.links.push_back(role == sends ? Link{id, point} : Link{point, id});
    const std::span<Arg> all = parcel_.arena.make<Arg>(4);
    size_t count = 0;
    all[count++] = {"comm", parcel_.keep(text())};
    if (bytes != UINT64_MAX) all[count++] = {"bytes", bytes};
    if (role != joins_collective) {
      all[count++] = {role == sends ? "to" : "from", peer};
      all[count++] = {"tag", int64_t{static_cast<int32_t>(peer_and_tag)}};
    } else if (peer >= 0) {
      all[count++] = {"root", peer};
    }
    return all.first(count);
  }

  void read_transfer_args() {
    const EventId zone = number();
    context_.zones.add_args(zone, transfer(zone));
  }

  void read_transfer_mark() {
    const Event mark = event();
    parcel_.marks.push_back(
        {id_, thread(), MarkKind::mark, parcel_.sites[mark.site], mark.time, transfer(id_)});
  }

  void read_async_begin() {
    const Event begin = event();
    parcel_.async_zones.push_back(
        {id_, thread(), parcel_.sites[begin.site], begin.time, 0, true, args()});
  }

  void read_async_end() {
    const Nanos end = time();
    parcel_.async_ends.push_back({number(), end});
  }

  void read_mark(MarkKind kind) {
    const Event mark = event();
    parcel_.marks.push_back({id_, thread(), kind, parcel_.sites[mark.site], mark.time, args()});
  }

  void read_counter() {
    const Event sample = event();
    parcel_.counters.push_back({thread(), parcel_.sites[sample.site].name, sample.time, value()});
  }

  void read_thread_name() {
    context_.state.thread.name = text();
    context_.state.at.named = true;
  }

  void read_process() {
    Process& process = context_.process.process;
    process.parent_pid = static_cast<int64_t>(number());
    process.name = text();
    process.command = command_text(text());
    if (const auto rank = static_cast<int64_t>(number()); rank >= 0)
      process.properties[std::string(rank_property)] = std::to_string(rank);
  }

  void read_bystander() {
    const Nanos seen = context_.process.process.start;
    context_.processes.add_bystander({0, static_cast<int64_t>(number()),
                                      static_cast<int64_t>(number()), std::string(text()),
                                      command_text(text()), seen, seen});
  }

  void read_gap(Key thread, GapKind kind) {
    const Nanos start = host_time();
    parcel_.gaps.push_back({thread, kind, start, std::max<Nanos>(host_time() - start, 0)});
  }

  void read_process_exit() {
    Process& process = context_.process.process;
    const Nanos end = time();
    // The collector's own news, if it has any, is later: an exit handler may still have crashed.
    if (process.ending == Ending::signaled || process.ending == Ending::exited) return;
    process.ending = Ending::exited;
    process.status = static_cast<int32_t>(number());
    process.end = end;
  }

  void read_call_kind(Allocation& call) {
    const auto kind = static_cast<live::AllocatorCall>(number());
    call.kind =
        kind == live::AllocatorCall::allocate ? AllocationKind::allocate : AllocationKind::free;
    call.may_be_unmatched = kind == live::AllocatorCall::doubtful_free;
    call.address = number();
    call.bytes = number();
  }

  void read_allocation() {
    const Event at = event();
    Allocation call = {.thread = thread(), .pool = parcel_.sites[at.site].name, .start = at.time};
    read_call_kind(call);
    call.stack = StackId{number()};
    parcel_.allocations.push_back(call);
  }

  void read_late_allocation() {
    Allocation call = {.thread = thread(), .pool = parcel_.keep(text())};
    read_call_kind(call);
    call.start = host_time();
    call.zone_id = number();
    // A thread's key is the producer of its ids.
    if (call.zone_id != 0) call.thread = call.zone_id >> live::producer_shift;
    // A driver does not report every way to get a block.
    call.may_be_unmatched = true;
    parcel_.allocations.push_back(call);
  }

  // What precedes a kernel's name, if that is a symbol's.
  struct SymbolText {
    std::string_view code_object;
    uint64_t figure_count = 0;
    ByteReader figures;
  };

  std::optional<SymbolText> symbol_text() {
    if (number() == 0) return std::nullopt;
    const SymbolText symbol = {text(), number(), reader_};
    for (uint64_t i = 0; i < symbol.figure_count; ++i) {
      text();
      number();
    }
    return symbol;
  }

  // Each block states the symbols of its own kernels, so that it stands alone.
  void name_by_symbol(GpuOp& op, SymbolText symbol) {
    const Key process = context_.state.thread.process;
    const Key code_object = symbol.code_object.empty() ? 0 : key_for(symbol.code_object, process);
    op.symbol = key_for(op.name, process + code_object);
    std::string_view& name = context_.builder.symbol_names[op.symbol];
    if (name.data() == nullptr) {
      name = parcel_.keep(std::string_view(demangled(op.name)));
      Properties properties = {{"kernel_name", std::string(op.name)}};
      for (uint64_t i = 0; i < symbol.figure_count; ++i) {
        const std::string_view key = symbol.figures.take(symbol.figures.plain<uint64_t>());
        properties.emplace(key, std::to_string(symbol.figures.plain<uint64_t>()));
      }
      if (code_object != 0) {
        parcel_.definitions.push_back({code_object, DefinitionKind::code_object, process, 0,
                                       std::string(symbol.code_object)});
      }
      parcel_.definitions.push_back({op.symbol, DefinitionKind::kernel_symbol, process, code_object,
                                     std::string(name), std::move(properties)});
    }
    op.name = name;
  }

  void read_gpu_op() {
    const auto kind = static_cast<GpuOpKind>(number());
    const uint64_t bytes = number();
    const EventId submitted = number();
    const std::optional<SymbolText> symbol = symbol_text();
    const Work done = work();
    GpuOp op = {id_,   done.queue,  kind,     done.name, done.start, done.duration(),
                bytes, done.launch, done.args};
    if (symbol) name_by_symbol(op, *symbol);
    parcel_.gpu_ops.push_back(op);
    if (submitted != 0) {
      parcel_.gpu_ranges.push_back(
          {.id = submitted, .queue = op.queue, .start = op.start, .withdrawn = true});
    }
  }

  void read_placed_gpu_op() {
    const StackId stack{number()};
    const EventId capture = number();
    read_gpu_op();
    parcel_.gpu_ops.back().stack = stack;
    parcel_.gpu_ops.back().capture_id = capture;
  }

  void read_queue_wait() {
    const auto point = [&] {
      const uint64_t identity = number();
      const Key queue = queue_of(key_for(text(), identity));
      return std::pair(queue, host_time());
    };
    const auto [waiter, waited] = point();
    const auto [awaited, recorded] = point();
    parcel_.queue_waits.push_back({waiter, awaited, waited, std::max<Nanos>(waited - recorded, 0)});
  }

  void read_late_counter() {
    parcel_.counters.push_back({.name = parcel_.keep(text()),
                                .time = host_time(),
                                .value = static_cast<int64_t>(number()),
                                .process = context_.state.thread.process});
  }

  void read_gpu_submitted() {
    const Nanos now = time();
    const Work range = work();
    parcel_.gpu_ranges.push_back({id_, range.queue, GpuRangeKind::submit, range.name, now, 0,
                                  range.launch, true, range.args});
  }

  void read_gpu_range() {
    const auto kind = static_cast<GpuRangeKind>(number());
    const EventId submitted = number();
    const bool unfinished = number() != 0;
    const Work range = work();
    parcel_.gpu_ranges.push_back({submitted != 0 ? submitted : id_, range.queue, kind, range.name,
                                  range.start, range.duration(), range.launch, unfinished,
                                  range.args});
  }

  const ThreadContext& context_;
  Parcel& parcel_;
  EventId id_;
  ByteReader reader_;
};

}  // namespace

bool changes_shared_state(live::Payload type) {
  using enum live::Payload;
  return type == process || type == process_exit || type == bystander || type == module ||
         type == stack || type == python_line;
}

void decode_payload(const ThreadContext& context, live::Payload type, EventId id,
                    std::string_view bytes) {
  PayloadDecoder(context, id, bytes).decode(type);
}

}  // namespace skein::store
