#include "view/answers/memory.hpp"

#include "questions/memory/section.hpp"
#include "render/json_page.hpp"
#include "view/answers/picture.hpp"

namespace skein::view {
namespace {

// Counts the blocks of one moment as if the trace ended there, so they are its leaks.
class LiveBlocks final : public Sink {
 public:
  explicit LiveBlocks(Nanos since_start) : time_(since_start) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }

  void begin(const Catalog& catalog) override { catalog_ = &catalog; }

  void write(const Parcel& parcel) override {
    Parcel live;
    live.peaks = parcel.peaks;
    const Nanos origin = catalog_->info.start;
    for (MemoryBlock block : parcel.blocks) {
      if (block.allocated - origin > time_ || (block.freed && *block.freed - origin <= time_))
        continue;
      const Process& process = catalog_->process_of(block.thread);
      if (process.ending != Ending::none && process.end - origin < time_) continue;
      block.freed.reset();
      block.is_new = true;
      block.is_temporary = block.is_at_peak = false;
      live.blocks.push_back(block);
    }
    builder_.add(live, *catalog_);
  }

  void finish(Findings& /*findings*/) override { figures_ = builder_.finish(*catalog_); }

  [[nodiscard]] const questions::MemoryFigures& figures() const { return figures_; }

 private:
  Nanos time_;
  const Catalog* catalog_ = nullptr;
  questions::MemoryFiguresBuilder builder_;
  questions::MemoryFigures figures_;
};

}  // namespace

std::string memory_json(const LaneFile& file) {
  constexpr size_t cells = 600;
  constexpr size_t most_pools = 24;
  Arena arena;
  std::vector<std::pair<const Lane*, std::string_view>> pools;
  for (const Lane& lane : file.lanes()) {
    if (!lane.is(Role::counter) || lane.root.count == 0) continue;
    const std::string_view name = file.site(lane.root.site, arena).name;
    if (name.starts_with(live_bytes_prefix))
      pools.emplace_back(&lane, name.substr(live_bytes_prefix.size()));
  }
  std::ranges::stable_sort(pools, std::greater(),
                           [](const auto& pool) { return pool.first->root.high; });
  render::Json json;
  json.object([&] {
    json.field("count", pools.size());
    json.rows("pools", std::span(pools).first(std::min(pools.size(), most_pools)),
              [&](const auto& pool) {
                const Lane& lane = *pool.first;
                json.field("lane", lane.id).field("name", pool.second).key("boxes");
                write_levels(json, boxes_of(file, lane, {lane.root.start, lane.root.end}, cells));
              });
  });
  return json.text();
}

std::string live_memory_json(Snapshot& trace, Nanos time) {
  LiveBlocks blocks(time);
  trace.index.derived().replay(blocks, index::kinds<MemoryBlock, PoolPeak>);
  return render::json_page(
      0, [&](render::Page& page) { questions::write_live_memory(page, blocks.figures()); });
}

}  // namespace skein::view
