#include "formats/torch_memory/reader.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "formats/import/import.hpp"
#include "formats/import/pairing.hpp"
#include "formats/limits.hpp"
#include "formats/torch_memory/pickle.hpp"
#include "model/memory_words.hpp"
#include "model/timeless.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein::torch_memory {
namespace {

// A snapshot tells neither process nor thread.
constexpr Key only_thread = 1;
constexpr uint64_t max_devices = 1024;

class Stacks {
 public:
  Stacks(Pickle& pickle, Import& import) : pickle_(pickle), import_(import) {}

  // Of a list of frames, the innermost first.
  StackId of(Object frames) {
    path_.clear();
    pickle_.for_each(frames, [&](Object frame) {
      if (std::ssize(path_) == limits::stack_depth)
        throw Malformed("a stack has over 100,000 frames");
      if (frame.kind == Object::Kind::dictionary) path_.push_back(frame);
    });
    StackId stack{};
    std::ranges::reverse(path_);
    for (const Object object : path_) {
      const Frame& frame = frame_in(object);
      StackId& longer = known_[mix(static_cast<Key>(stack), frame.key)];
      if (longer == StackId{}) longer = import_.add_frame(stack, frame);
      stack = longer;
    }
    return stack;
  }

 private:
  const Frame& frame_in(Object object) {
    return frames_.get(static_cast<int64_t>(object.bits), [&] {
      const auto [name, file, line] = pickle_.members(object, {"name", "filename", "line"});
      Frame frame = {.function = std::string(pickle_.text(name)),
                     .file = std::string(pickle_.text(file)),
                     .line = static_cast<uint32_t>(line.count())};
      std::ranges::replace(frame.file, '\\', '/');
      if (frame.file == "??") frame.file.clear();
      if (frame.function.empty()) frame.function = "??";
      if (frame.file.ends_with(".py") || frame.file.starts_with('<'))
        frame.language = Language::python;
      frame.key = mix(mix(frame.line, frame.function), frame.file);
      return frame;
    });
  }

  Pickle& pickle_;
  Import& import_;
  std::vector<Object> path_;
  RecentById<Frame> frames_;
  std::unordered_map<Key, StackId> known_;
};

struct Block {
  uint64_t bytes = 0;
  StackId stack{};
};
using Blocks = std::map<uint64_t, Block>;  // by address

// As it was when the snapshot was taken.
struct Pool {
  uint64_t reserved = 0;
  Blocks live;
  Object history;
};

enum class Act : uint8_t { allocate, free, reserve, release, fail, nothing, unknown };

// A block stops counting as allocated when its free is requested, as in memory_allocated().
Act act_named(std::string_view name) {
  if (name == "alloc") return Act::allocate;
  if (name == "free_requested" || name == "free") return Act::free;
  if (name == "segment_alloc" || name == "segment_map") return Act::reserve;
  if (name == "segment_free" || name == "segment_unmap") return Act::release;
  if (name == "oom") return Act::fail;
  return name == "free_completed" || name == "snapshot" ? Act::nothing : Act::unknown;
}

struct Entry {
  Act act;
  uint64_t address;
  uint64_t bytes;
  Nanos time;
  Object frames;
  uint64_t device_free;
};

class SnapshotReader {
 public:
  SnapshotReader(const Input& input, Import& import)
      : import_(import), pickle_(input), stacks_(pickle_, import) {}

  void read() {
    import_.catalog.processes[only_thread].name = "PyTorch";
    import_.catalog.threads.state({only_thread, only_thread, 0, "allocator"});
    const auto [segments, histories, annotations] =
        pickle_.members(pickle_.root(), {"segments", "device_traces", "external_annotations"});
    // torch.cuda.memory_snapshot() returns just the segments.
    pickle_.for_each(pickle_.root().kind == Object::Kind::list ? pickle_.root() : segments,
                     [&](Object segment) { read_segment(segment); });
    uint64_t device = 0;
    pickle_.for_each(histories, [&](Object history) { pool_of(device++).history = history; });
    for (auto& [number, pool] : pools_) {
      for_each_entry(pool, [&](const Entry& entry) { histories_.include(entry.time); });
    }
    for (auto& [number, pool] : pools_) read_pool(fmt::format("GPU {}", number), pool);
    if (has_times_) read_annotations(annotations);
    if (histories_.empty())
      import_.catalog.processes[only_thread].properties.emplace(timeless_property, "1");
    import_.findings.add("no_timestamps", has_times_ ? 0 : 1,
                         histories_.empty()
                             ? "The snapshot has no history, only what was live."
                             : "The history has no times. Its entries lie one nanosecond apart.");
  }

 private:
  Pool& pool_of(uint64_t device) {
    if (device >= max_devices) throw Malformed("it has over 1,024 devices");
    return pools_[device];
  }

  void read_segment(Object segment) {
    const auto [device, start, size, blocks] =
        pickle_.members(segment, {"device", "address", "total_size", "blocks"});
    Pool& pool = pool_of(device.count());
    pool.reserved += size.count();
    uint64_t address = start.bits;
    pickle_.for_each(blocks, [&](Object block) {
      auto [own_size, requested, state, frames, history] =
          pickle_.members(block, {"size", "requested_size", "state", "frames", "history"});
      // PyTorch 2.0 and earlier.
      pickle_.for_each(history, [&, own = &frames](Object entry) {
        if (own->kind == Object::Kind::none) *own = pickle_.members(entry, {"frames"})[0];
      });
      if (pickle_.text(state) == "active_allocated")
        pool.live[address] = {(requested.count() != 0 ? requested : own_size).count(),
                              stacks_.of(frames)};
      address += own_size.count();
    });
  }

  void for_each_entry(const Pool& pool, const std::function<void(const Entry&)>& visit) {
    Nanos time = 0;
    pickle_.for_each(pool.history, [&](Object object) {
      const auto [action, address, size, micros, frames, device_free] =
          pickle_.members(object, {"action", "addr", "size", "time_us", "frames", "device_free"});
      const bool is_timed = micros.count() > 0 && micros.count() < time_limit / 2000;
      has_times_ |= is_timed;
      // The list has the true order, and its clock may step back.
      time = is_timed ? std::max(time, static_cast<Nanos>(micros.count()) * 1000) : time + 1;
      visit({act_named(pickle_.text(action)), address.bits, size.count(), time, frames,
             device_free.count()});
    });
  }

  // The history is a ring, and may begin late. So the state before it is worked out backwards.
  // Returns whether there is any.
  bool rewind(Pool& pool) {
    std::set<uint64_t> fresh;
    Blocks freed_older;
    bool has_history = false;
    for_each_entry(pool, [&](const Entry& entry) {
      has_history = true;
      if (entry.act == Act::reserve) pool.reserved -= entry.bytes;
      if (entry.act == Act::release) pool.reserved += entry.bytes;
      if (entry.act == Act::allocate) fresh.insert(entry.address);
      if (entry.act == Act::free && fresh.erase(entry.address) == 0)
        freed_older[entry.address] = {entry.bytes};
    });
    for (const uint64_t address : fresh) pool.live.erase(address);
    pool.live.merge(freed_older);
    return has_history;
  }

  void read_pool(const std::string& name, Pool& pool) {
    const bool has_history = rewind(pool);
    if (!has_history && pool.reserved == 0) return;
    name_ = name;
    reserved_ = pool.reserved;
    live_ = 0;
    is_level_told_ = false;
    const Nanos start = histories_.empty() ? 0 : histories_.start;
    // Older blocks without a stack are one sum, which the first call's level tells.
    const auto is_summed = [&](const Block& block) {
      return has_history && block.stack == StackId{};
    };
    for (const auto& [address, block] : pool.live) live_ += is_summed(block) ? block.bytes : 0;
    for (const auto& [address, block] : pool.live) {
      if (!is_summed(block)) add_call(AllocationKind::allocate, start, address, block, has_history);
    }
    add_counters(start, true);
    for_each_entry(pool, [&](const Entry& entry) { add(entry); });
  }

  void add(const Entry& entry) {
    switch (entry.act) {
      case Act::allocate:
        add_call(AllocationKind::allocate, entry.time, entry.address,
                 {entry.bytes, stacks_.of(entry.frames)}, false);
        return add_counters(entry.time, false);
      case Act::free:
        add_call(AllocationKind::free, entry.time, entry.address, {entry.bytes}, false);
        return add_counters(entry.time, false);
      case Act::reserve:
      case Act::release:
        reserved_ += entry.act == Act::reserve ? entry.bytes : 0 - entry.bytes;
        return add_counters(entry.time, true);
      case Act::fail:
        return add_failure(entry);
      case Act::unknown:
        return import_.findings.add("not_read", 1,
                                    "Entries of the history have an unknown action.");
      case Act::nothing:
        return;
    }
  }

  void add_call(AllocationKind kind, Nanos time, uint64_t address, Block block, bool is_older) {
    live_ += kind == AllocationKind::allocate ? block.bytes : 0 - std::min(block.bytes, live_);
    args_.clear();
    if (!std::exchange(is_level_told_, true)) args_.push_back({level_argument, live_});
    if (is_older) args_.push_back({older_argument, true});
    import_.add(
        Allocation{only_thread, kind, name_, time, 0, address, block.bytes, args_, block.stack});
  }

  void add_counters(Nanos time, bool has_new_reserve) {
    if (has_new_reserve)
      import_.add(CounterSample{only_thread, "reserved bytes: " + name_, time, reserved_});
    import_.add(CounterSample{only_thread, "unused reserved bytes: " + name_, time,
                              reserved_ - std::min(live_, reserved_)});
  }

  void add_failure(const Entry& entry) {
    Site site = {out_of_memory_mark, "memory"};
    // The innermost line of Python, and if it can be, one outside the installed packages.
    for (const Frame* frame : import_.catalog.code.frames_of(stacks_.of(entry.frames))) {
      const bool is_own = !has_any(frame->file, {"site-packages/", "dist-packages/"});
      if (frame->language != Language::python || (!is_own && !site.file.empty())) continue;
      std::tie(site.function, site.file, site.line) =
          std::tie(frame->function, frame->file, frame->line);
      if (is_own) break;
    }
    const std::array args = {Arg{"pool", std::string_view(name_)}, Arg{"bytes", entry.bytes},
                             Arg{"reserved", reserved_}, Arg{"free", entry.device_free}};
    import_.add(Mark{import_.new_id(), only_thread, MarkKind::mark, site, entry.time, args});
  }

  // Of record_function. They are kept for longer than the history is.
  void read_annotations(Object annotations) {
    Pairing pairing;
    pickle_.for_each(annotations, [&](Object annotation) {
      const auto [name, stage, micros] = pickle_.members(annotation, {"name", "stage", "time_us"});
      const bool begins = pickle_.text(stage) == "START";
      const auto time =
          static_cast<Nanos>(std::min<uint64_t>(micros.count(), time_limit / 1000)) * 1000;
      const Slice half = {
          import_.new_id(), only_thread, {pickle_.text(name), "user_annotation"}, time};
      begins ? pairing.begin(0, half) : pairing.end(0, half);
    });
    pairing.drain(histories_.end, import_.findings, [&](const Slice& zone, uint64_t /*tag*/) {
      if (zone.end() >= histories_.start) return import_.add_zone(zone, 0);
      import_.findings.add("not_read", 1, "Annotations ended before the history of memory begins.");
    });
  }

  Import& import_;
  Pickle pickle_;
  Stacks stacks_;
  std::map<uint64_t, Pool> pools_;  // by device
  TimeRange histories_;             // their times
  bool has_times_ = false;

  // Of the pool that is being read.
  std::string name_;
  uint64_t reserved_ = 0;
  uint64_t live_ = 0;
  bool is_level_told_ = false;
  std::vector<Arg> args_;
};

}  // namespace

bool recognises(const Input& input) {
  const std::string_view start = std::string_view(input.head).substr(0, 256);
  return start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5 &&
         has_any(start, {"segments", "device_traces", "total_size"});
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  import->trust_edges();
  try {
    SnapshotReader(input, *import).read();
  } catch (const Malformed& problem) {
    throw Error("cannot read the memory snapshot " + in_quotes(input.path) + ": " + problem.what(),
                "name a whole file that torch.cuda.memory._dump_snapshot() wrote");
  }
  if (!import->has_events()) {
    throw Error(in_quotes(input.path) + " holds no memory of a GPU",
                "take the snapshot while the program has some");
  }
  return import;
}

}  // namespace skein::torch_memory
