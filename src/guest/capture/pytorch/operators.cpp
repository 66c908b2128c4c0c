#include "capture/pytorch/operators.hpp"

#include <skein/skein.hpp>

#include "capture/common/guard.hpp"
#include "capture/pytorch/layout.hpp"
#include "capture/pytorch/shapes.hpp"
#include "capture/pytorch/zones.hpp"

namespace skein::pytorch {
namespace {

using capture::guarded;

// Where the latest nodes of autograd's graphs were made. The thread that runs a node gets it from
// the one that made it, which orders their use of an entry.
class NodeOrigins {
 public:
  void note(uint64_t thread, int64_t sequence, Origin origin) {
    Entry& entry = entry_for(thread, sequence);
    entry.key.store(key_of(thread, sequence), std::memory_order_relaxed);
    entry.line.store(origin.line, std::memory_order_relaxed);
    entry.module.store(origin.module, std::memory_order_relaxed);
  }

  // Blank if a later node has taken its place.
  Origin find(uint64_t thread, int64_t sequence) {
    const Entry& entry = entry_for(thread, sequence);
    if (sequence < 0 || entry.key != key_of(thread, sequence)) return {};
    return {entry.line, entry.module};
  }

 private:
  struct Entry {
    std::atomic<uint64_t> key;
    std::atomic<const Line*> line;
    std::atomic<const Module*> module;
  };

  static uint64_t key_of(uint64_t thread, int64_t sequence) { return thread << 44 ^ sequence; }
  Entry& entry_for(uint64_t thread, int64_t sequence) {
    return entries_[(thread * 40'503 + sequence) % entries_.size()];
  }

  std::array<Entry, size_t{1} << 16> entries_{};
};
constinit NodeOrigins node_origins;

constinit std::atomic<bool> has_run_backward = false;  // since the last step

// What an operator calls has the operator's line, unless it is called through Python again.
OpenZones::Open opening(OpenZones& zones, const RecordFunction& record, Category category) {
  const OpenZones::Open& outer = zones.top();
  const Position position = current_position();
  Origin origin = outer.origin;
  if (position != outer.position) {
    if (const Line* line = own_line()) origin.line = line;
  }
  if (position != outer.position || outer.key == nullptr)
    skein_source_reached(live::SourceId::pytorch, live::SourceStage::delivering);
  return {&record, {category, torch.name_of(&record), origin.line}, origin, position};
}

std::unique_ptr<Context> begin_operator(const RecordFunction& record) {
  guarded([&] {
    OpenZones& zones = OpenZones::of_this_thread();
    OpenZones::Open open = opening(zones, record, Category::cpu_op);
    if (const int64_t sequence = layout.sequence_of(record); sequence >= 0)
      node_origins.note(torch.current_thread(), sequence, open.origin);
    ShapeRoom room;
    const std::string_view shapes = shapes_of(layout.inputs_of(record), room);
    const std::array<skein_arg, 2> args = {arg("Input Dims", shapes)};
    zones.begin(std::move(open), shapes.empty() ? nullptr : args.data());
  });
  return nullptr;
}

void end_operator(const RecordFunction& record, Context* /*context*/) {
  guarded([&] { OpenZones::of_this_thread().end(&record); });
}

const void* key_of_module_around(const RecordFunction& node) {
  return reinterpret_cast<const char*>(&node) + 1;
}

// A node is charged to the line and the module of the operator whose gradient it computes.
std::unique_ptr<Context> begin_node(const RecordFunction& record) {
  has_run_backward.store(true, std::memory_order_relaxed);
  guarded([&] {
    OpenZones& zones = OpenZones::of_this_thread();
    OpenZones::Open open = opening(zones, record, Category::cpu_op);
    const Origin forward =
        node_origins.find(layout.forward_thread_of(record), layout.sequence_of(record));
    if (forward.line != nullptr) open.label.line = open.origin.line = forward.line;
    if (forward.module != nullptr) {
      open.origin.module = forward.module;
      zones.begin({key_of_module_around(record),
                   {Category::python_function, forward.module->backward_name}});
    }
    zones.begin(std::move(open));
  });
  return nullptr;
}

void end_node(const RecordFunction& record, Context* /*context*/) {
  guarded([&] {
    OpenZones& zones = OpenZones::of_this_thread();
    zones.end(&record);
    if (zones.top().key == key_of_module_around(record)) zones.end(key_of_module_around(record));
  });
}

struct RangeContext : Context {
  std::shared_ptr<Range> range;  // null for an async zone
  skein_id async_zone = 0;
  const Line* line = nullptr;
};

// Gloo calls its collectives asynchronous, but runs each from start to end on one of its threads.
bool leaves_its_thread(const RecordFunction& record, std::string_view name) {
  return torch.is_async(&record) && (!name.starts_with("gloo:") || name.starts_with("gloo:send") ||
                                     name.starts_with("gloo:recv"));
}

template <Category category>
std::unique_ptr<Context> begin_range(const RecordFunction& record) {
  std::unique_ptr<RangeContext> context;
  guarded([&] {
    OpenZones& zones = OpenZones::of_this_thread();
    OpenZones::Open open = opening(zones, record, category);
    context = std::make_unique<RangeContext>();
    context->line = open.origin.line;
    if (leaves_its_thread(record, open.label.name)) {
      context->async_zone = skein_async_begin(site_at(category, open.origin.line),
                                              skein_text_of(open.label.name), nullptr);
      return;
    }
    open.range = context->range = std::make_shared<Range>();
    open.label.name = open.range->name = open.label.name;
    open.key = open.range.get();
    open.position = {};  // the frame that entered it does not last
    zones.begin(std::move(open));
  });
  return context;
}

// Several optimizers may apply the gradients of one backward pass, and that is one step. Those that
// take turns, as in a GAN, are told apart by their lines.
void mark_step(const Line* line) {
  if (!has_run_backward.exchange(false)) return;
  std::string name = "training step";
  if (line != nullptr) {
    name.append(" (").append(line->file, line->file.rfind('/') + 1);
    name.append(":").append(std::to_string(line->number)).append(")");
  }
  skein_frame(site_at(Category::user_annotation, line), skein_text_of(name), nullptr);
}

void end_range(const RecordFunction& /*record*/, Context* given) {
  const auto* context = static_cast<RangeContext*>(given);
  if (context == nullptr) return;
  if (context->range == nullptr) return skein_async_end(context->async_zone);
  guarded([&] {
    OpenZones::of_this_thread().end(context->range.get());
    context->range->has_ended = true;
    if (context->range->name.starts_with("Optimizer.step#")) mark_step(context->line);
  });
}

}  // namespace

void observe_operators() {
  const std::array<Callback, 3> callbacks = {
      Callback{.start = begin_operator, .end = end_operator, .needs_inputs = true}.in(
          Scope::function),
      Callback{begin_node, end_node}.in(Scope::backward_function),
      Callback{begin_range<Category::user_annotation>, end_range}.in(Scope::user)};
  // Such as TorchScript's functions, which may be resumed on another thread.
  Callback others = {begin_range<Category::cpu_op>, end_range};
  others.scopes.fill(true);
  for (const Scope scope : {Scope::function, Scope::backward_function, Scope::user})
    others.scopes.at(static_cast<size_t>(scope)) = false;
  for (const Callback& callback : callbacks) torch.add_global_callback(callback);
  torch.add_global_callback(others);
}

}  // namespace skein::pytorch
