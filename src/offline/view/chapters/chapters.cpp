#include "view/chapters/chapters.hpp"

#include <unordered_set>

#include "base/worker.hpp"
#include "view/chapters/trigrams.hpp"
#include "view/lanes/appender.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

using NamedOffsets = std::map<std::pair<EventKind, std::string>, Offset>;

bool is_summed(const Lane& lane) {
  return !lane.is(EventKind::counter) && !lane.is(EventKind::path) && lane.root.count > 0;
}

std::vector<Nanos> cuts_of(const LaneFile& file, uint64_t least) {
  constexpr uint64_t most = 1'000'000;
  const Lanes lanes = file.lanes_that(is_summed);
  uint64_t total = 0;
  for (const Lane* lane : lanes) total += lane->root.count;
  const uint64_t size = std::clamp(total / 128, least, most);
  std::vector<std::pair<Nanos, uint64_t>> runs;
  for (const Lane* lane : lanes) {
    file.walk(*lane, all_time,
              [&](const Summary& run) {
                if (run.height > 0 && run.count > size / 64) return true;
                runs.emplace_back(run.start + (run.end - run.start) / 2, run.count);
                return false;
              },
              {});
  }
  std::ranges::sort(runs);
  std::vector<Nanos> cuts;
  uint64_t events = 0;
  for (const auto& [middle, count] : runs) {
    events += count;
    if (events < size || (!cuts.empty() && cuts.back() == middle)) continue;
    cuts.push_back(middle);
    events = 0;
  }
  return cuts;
}

template <class Value>
Value image_at(index::Part& part, Offset offset) {
  const std::string image = record_at(part, offset);
  ByteReader in(image);
  Arena unused;
  return index::ImageReader(in, unused).get<Value>();
}

}  // namespace

class Chapters::Writer {
 public:
  Writer(const LaneFile& file, std::unique_ptr<Output> output)
      : file_(file), lanes_(file.lanes_that(is_summed)), records_(file), out_(std::move(output)) {}

  void write(const std::vector<Nanos>& cuts) {
    constexpr size_t most_branches = 20'000;
    std::vector<Stored> chapters;
    add_events({{all_time.start, cuts.front()}, true, false});
    for (size_t i = 0; i + 1 < cuts.size(); ++i) {
      const Piece piece = {{cuts[i], cuts[i + 1]}, false, false, i};
      std::vector<Tally> tallies;
      std::vector<Branch> branches;
      const auto sum_up = [&] {
        for (const Lane* lane : lanes_) add_branches(file_, *lane, piece, branches);
        branches = largest_branches(branches, most_branches);
      };
      worker_.share(sum_up, [&] {
        for (const Lane* lane : lanes_) add_tallies(file_, *lane, piece, tallies);
        add_events(piece);
      });
      chapters.push_back({out_.add_array(tallies), out_.add_array(branches),
                          out_.add_record(bytes_of(trigrams_))});
    }
    add_events({{cuts.back(), all_time.end}, false, true});

    NamedOffsets offsets;
    for (auto& [name, lengths] : lengths_) {
      lengths.finish();
      offsets[name] = out_.add_image(lengths);
    }
    out_.finish(bytes_of(std::array{out_.add_array(chapters), out_.add_image(offsets)}));
  }

 private:
  // To the lengths of their names, and to new trigrams.
  void add_events(const Piece& piece) {
    trigrams_ = {};
    for (const Lane* lane : lanes_) {
      ByLabel<Lengths*>& lengths_of = lengths_by_label(lane->kind());
      Offset last_details = 0;
      piece.each(file_, *lane, [&](const Item& item, ItemId place) {
        if (!piece.counts(item)) return;
        if (Lengths* lengths = lengths_of(item.label))
          lengths->add({item.start, item.duration, place});
        if (item.details == 0 || std::exchange(last_details, item.details) == item.details) return;
        records_.forget();
        any_pair(records_.details(item.details), [&](std::u32string_view text) {
          trigrams_.add(text);
          return false;
        });
      });
    }
  }

  ByLabel<Lengths*>& lengths_by_label(EventKind kind) {
    const auto find = [this, kind](const Label& label) -> Lengths* {
      // The bars need theirs for every picture, so they have room that zones cannot take.
      const bool has_bars = kind == EventKind::frames || kind == EventKind::requests;
      const size_t most_names = has_bars ? 4000 : 3000;
      const std::pair key(kind, std::string(label.site.name));
      return lengths_.size() < most_names || lengths_.contains(key) ? &lengths_[key] : nullptr;
    };
    return by_label_.try_emplace(kind, file_, find).first->second;
  }

  const LaneFile& file_;
  Lanes lanes_;
  Records records_;
  Appender out_;
  Trigrams trigrams_;
  std::map<std::pair<EventKind, std::string>, Lengths> lengths_;
  std::map<EventKind, ByLabel<Lengths*>> by_label_;
  Worker worker_;
};

Chapters::Chapters(index::Index& index, const LaneFile& file, uint64_t least, Census& census)
    : file_(file), census_(census), cuts_(cuts_of(file, least)) {
  if (file.is_recording() || cuts_.size() < 3) return;
  part_ = index.second_hand_part(
      "chapters " + std::to_string(least),
      [this](std::unique_ptr<Output> output) { Writer(file_, std::move(output)).write(cuts_); });
  using Ending = std::array<Offset, 2>;
  const auto [chapters, names] = part_->plain_at<Ending>(part_->size() - sizeof(Ending));
  stored_ = array_at<Stored>(*part_, chapters);
  lengths_ = image_at<NamedOffsets>(*part_, names);
}

std::vector<Piece> Chapters::pieces_of(TimeRange window) const {
  std::vector<Piece> pieces = {{window}};
  for (auto cut = std::ranges::upper_bound(cuts_, window.start);
       cut != cuts_.end() && *cut < window.end; ++cut) {
    Piece& last = pieces.back();
    last.time.end = *cut;
    last.is_last = false;
    if (part_ && !last.is_first) last.chapter = cut - cuts_.begin() - 1;
    pieces.push_back({{*cut, window.end}, false});
  }
  return pieces;
}

std::vector<Tally> Chapters::tallies(const Piece& piece, const Lanes& lanes) const {
  std::vector<Tally> all;
  if (!piece.chapter) {
    for (const Lane* lane : lanes) {
      if (is_summed(*lane)) add_tallies(file_, *lane, piece, all);
    }
    return all;
  }
  all = array_at<Tally>(*part_, stored_[*piece.chapter].tallies);
  std::unordered_set<LaneId> wanted;
  for (const Lane* lane : lanes) wanted.insert(lane->id);
  std::erase_if(all, [&](const Tally& tally) { return !wanted.contains(tally.lane); });
  return all;
}

std::vector<Branch> Chapters::branches(const Piece& piece, const Lanes& lanes) const {
  if (piece.chapter) return array_at<Branch>(*part_, stored_[*piece.chapter].branches);
  std::vector<Branch> all;
  for (const Lane* lane : lanes) add_branches(file_, *lane, piece, all);
  return all;
}

bool Chapters::may_have(const Piece& piece, std::u32string_view small_text) const {
  return !piece.chapter ||
         array_at<Trigrams>(*part_, stored_[*piece.chapter].trigrams).at(0).may_have(small_text);
}

Lengths Chapters::lengths_of(EventKind kind, std::string_view name) const {
  if (!part_) return census_.lengths_of(file_, kind, name);
  const auto known = lengths_.find({kind, std::string(name)});
  return known == lengths_.end() ? read_lengths(kind, name)
                                 : image_at<Lengths>(*part_, known->second);
}

uint64_t Chapters::count_before(EventKind kind, std::string_view name, Nanos time) const {
  if (!part_) return census_.count_before(file_, kind, name, time);
  const Lanes lanes = file_.lanes_of(kind);
  ByLabel<bool> has_name = labels_named(file_, name);
  std::vector<Piece> pieces = pieces_of({all_time.start, time});
  pieces.back().is_last = false;
  uint64_t count = 0;
  for (const Piece& piece : pieces) {
    for (const Tally& tally : tallies(piece, lanes))
      count += has_name(tally.label) ? tally.count : 0;
  }
  return count;
}

Lengths Chapters::read_lengths(EventKind kind, std::string_view name) const {
  Lengths lengths;
  ByLabel<bool> has_name = labels_named(file_, name);
  const Lanes lanes = file_.lanes_of(kind);
  for (const Piece& piece : pieces_of(all_time)) {
    if (piece.chapter &&
        std::ranges::none_of(tallies(piece, lanes), std::ref(has_name), &Tally::label))
      continue;
    for (const Lane* lane : lanes) {
      piece.each(file_, *lane, [&](const Item& item, ItemId place) {
        if (piece.counts(item) && has_name(item.label))
          lengths.add({item.start, item.duration, place});
      });
    }
  }
  lengths.finish();
  return lengths;
}

}  // namespace skein::view
