// What the lanes look like in a window.
#include <bit>

#include "formats/flame/boxes.hpp"
#include "view/answers/answers.hpp"
#include "view/answers/matcher.hpp"

namespace skein::view {
namespace {

// Cells lie on a grid that starts with the trace, so boxes keep their shape as the window moves.
struct Grid {
  Grid(TimeRange its_window, size_t cells)
      : window(its_window),
        width((window.end - window.start) / static_cast<Nanos>(cells) + 1),
        size(cells + 2) {}

  [[nodiscard]] size_t cell_at(Nanos time) const {
    return std::clamp<Nanos>(time / width - window.start / width, 0, static_cast<Nanos>(size) - 1);
  }

  TimeRange window;
  Nanos width;
  size_t size;
};

// One event, or all those that are shorter than a cell and start in the same one.
struct Box {
  Summary events;
  Found first;
};

std::vector<Box> boxes_of(const LaneFile& file, const Lane& lane, const Grid& grid) {
  std::vector<Box> merged(grid.size);
  std::vector<Box> boxes;
  const auto add = [&](const Item& item, ItemId place) {
    // Only in the last lane of a track that has run out of them can wide events be this many.
    const bool is_wide = item.duration >= grid.width && boxes.size() < 2 * merged.size();
    Box& box = is_wide ? boxes.emplace_back() : merged[grid.cell_at(item.start)];
    box.events.add(item);
    if (lane.is(EventKind::counter)) box.events.add_value(std::bit_cast<double>(item.extra));
    if (box.events.count == 1) box.first = {item, place};
  };
  file.each(lane, grid.window, add, [&](const Summary& summary) {
    if (summary.count == 1 || summary.end - summary.start >= grid.width) return true;
    merged[grid.cell_at(summary.start)].events.add(summary);
    return false;
  });
  std::ranges::copy_if(merged, std::back_inserter(boxes),
                       [](const Box& box) { return box.events.count > 0; });
  std::ranges::stable_sort(boxes, {}, [](const Box& box) { return box.events.start; });
  return boxes;
}

// The cells in which narrow events start that a search would find.
class Matches {
 public:
  Matches(const Asking& ask, const Lanes& lanes, const Grid& grid)
      : file_(ask.file), grid_(grid), matcher_(Matcher::of_text(file_, ask.text("search"))) {
    constexpr uint64_t most_details = 100'000;
    matcher_.limit_details(most_details);
    const Chapters& chapters = ask.trace.chapters();
    for (const Lane* lane : lanes) cells_[lane->id].resize(grid.size);
    for (const Piece& piece : chapters.pieces_of(grid.window)) {
      if (!piece.chapter) {
        for (const Lane* lane : lanes) read(*lane, piece.time);
        continue;
      }
      const bool are_slices_fine = Tally::slice_length(piece.time) <= 2 * grid.width;
      for (const auto& [id, prospect] : matcher_.prospects(chapters, piece, lanes)) {
        if (are_slices_fine) mark_slices(cells_[id], piece.time, prospect.slices);
        if (!are_slices_fine || (prospect.needs_details && !matcher_.is_exhausted()))
          read(*file_.lane(id), piece.time);
      }
    }
    is_partial_ = matcher_.is_exhausted();
    matcher_.limit_details(most_details);
  }

  bool has(const Lane& lane, const Box& box) {
    if (box.events.count == 1) return matcher_(box.first.item);
    const std::vector<bool>& cells = cells_[lane.id];
    return cells[grid_.cell_at(box.events.start)] || cells[grid_.cell_at(box.events.end)];
  }

  // There were too many arguments to read them all.
  [[nodiscard]] bool is_partial() const { return is_partial_; }

 private:
  void mark_slices(std::vector<bool>& cells, TimeRange chapter, uint64_t slices) const {
    const Nanos length = Tally::slice_length(chapter);
    for (; slices != 0; slices &= slices - 1) {
      const Nanos start = chapter.start + length * std::countr_zero(slices);
      for (size_t cell = grid_.cell_at(start); cell <= grid_.cell_at(start + length); ++cell)
        cells[cell] = true;
    }
  }

  void read(const Lane& lane, TimeRange time) {
    if (lane.is(EventKind::counter)) return;
    std::vector<bool>& cells = cells_[lane.id];
    const auto mark = [&](const Item& item, ItemId /*place*/) {
      if (item.duration >= grid_.width || (item.details == 0 && !matcher_.has_label(item.label)))
        return;
      const size_t cell = grid_.cell_at(item.start);
      cells[cell] = cells[cell] || matcher_(item);
    };
    file_.each(lane, time, mark, [&](const Summary& run) {
      const size_t cell = grid_.cell_at(run.start);
      return !cells[cell] || grid_.cell_at(run.end) != cell;
    });
  }

  const LaneFile& file_;
  const Grid& grid_;
  Matcher matcher_;
  std::unordered_map<LaneId, std::vector<bool>> cells_;
  bool is_partial_ = false;
};

// The labels of one picture and their texts, each once.
class Legend {
 public:
  explicit Legend(const LaneFile& file) : records_(file) {}

  size_t number_of(Offset label, const Lane& lane) {
    const auto [entry, is_new] = numbers_.try_emplace(label, labels_.size());
    if (is_new) labels_.emplace_back(label, lane.is(EventKind::samples));
    return entry->second;
  }

  // Each label is a list of texts: its name, and any stack from the outermost frame that is not the
  // system's.
  void write(render::Json& json) {
    json.key("labels").array([&] {
      for (const auto& [offset, has_stack] : labels_) {
        records_.forget();
        const Label label = records_.label(offset);
        std::vector<StackFrame> frames = records_.stack(has_stack ? label.stack : 0);
        while (frames.size() > 1 && frames.back().is_of_system) frames.pop_back();
        std::ranges::reverse(frames);
        json.array([&] {
          std::string name(label.site.name);
          if (!label.object.empty()) name.append(": ").append(label.object);
          json.value(text_number(label.is_estimate ? name + " (estimated)" : name));
          for (const StackFrame& frame : frames) json.value(text_number(frame.function));
        });
      }
    });
    json.key("texts").array([&] {
      for (const std::string& text : texts_) json.value(text);
    });
  }

 private:
  // The names of kernels differ at their ends.
  size_t text_number(std::string_view text) {
    constexpr size_t kept = 150;
    std::string shown(text);
    if (text.size() > 2 * kept) {
      size_t end = text.size() - kept;
      while (end < text.size() && (text[end] & 0xc0) == 0x80) ++end;
      shown = flame::shortened(text, kept).append(text.substr(end));
    }
    const auto [entry, is_new] = text_numbers_.try_emplace(shown, texts_.size());
    if (is_new) texts_.push_back(shown);
    return entry->second;
  }

  Records records_;
  std::unordered_map<Offset, size_t> numbers_;
  std::vector<std::pair<Offset, bool>> labels_;
  std::unordered_map<std::string, size_t> text_numbers_;
  std::vector<std::string> texts_;
};

void write_numbers(render::Json& json, auto... numbers) {
  (json.value(numbers), ...);
}

}  // namespace

// A lane's boxes are one flat array, which web/src/boxes.ts unpacks.
std::string picture_json(const Asking& ask) {
  const Lanes lanes = ask.lanes();
  const Grid grid(ask.window(), ask.cells(lanes.size()));
  std::optional<Matches> matches;
  if (ask.has("search")) matches.emplace(ask, lanes, grid);
  Legend legend(ask.file);
  const auto write_box = [&](render::Json& json, const Lane& lane, const Box& box) {
    const Summary& all = box.events;
    if (lane.is(EventKind::counter))
      return write_numbers(json, all.start, all.end, all.low, all.high, all.last);
    write_numbers(json, all.start, all.end, legend.number_of(all.label, lane), all.count,
                  all.count == 1 ? box.first.place.ordinal : all.busy,
                  all.unfinished | (matches && matches->has(lane, box) ? 2 : 0));
  };
  render::Json json;
  json.object([&] {
    json.rows("lanes", lanes, [&](const Lane* lane) {
      json.field("id", lane->id).key("boxes").array([&] {
        for (const Box& box : boxes_of(ask.file, *lane, grid)) write_box(json, *lane, box);
      });
    });
    legend.write(json);
    json.field("partial", matches && matches->is_partial());
  });
  return json.text();
}

std::string bars_json(const Asking& ask) {
  const Grid grid(ask.window(), ask.cells(1));
  Records records(ask.file);
  const std::string name = ask.text("name");
  std::vector<Summary> bars(grid.size);
  Lengths lengths;
  for (const Lane* lane : ask.lanes()) {
    if (lane->root.count == 0 || as_shown(records.name(lane->root.label)) != name) continue;
    if (lengths.count() == 0)
      lengths = ask.trace.chapters().lengths_of(lane->kind(), records.name(lane->root.label));
    for (const Box& box : boxes_of(ask.file, *lane, grid))
      bars[grid.cell_at(box.events.start)].add(box.events);
  }
  render::Json json;
  json.object([&] {
    json.field("count", lengths.count())
        .field("typical", lengths.count() == 0 ? 0 : lengths.typical().duration);
    json.key("bars").array([&] {
      for (const Summary& bar : bars) {
        if (bar.count > 0) write_numbers(json, bar.start, bar.end, bar.longest, bar.count);
      }
    });
  });
  return json.text();
}

}  // namespace skein::view
