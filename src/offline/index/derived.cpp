#include "index/derived.hpp"

#include <deque>
#include <numeric>

#include "index/image.hpp"
#include "index/portion_codec.hpp"

namespace skein::index {

Derived::Derived(std::shared_ptr<Part> part, uint64_t end)
    : part_(std::move(part)), image_(read(part_->plain_at<Extent>(end - sizeof(Extent)))) {
  ByteReader in(image_);
  Arena unused;
  ImageReader(in, unused).get(contents_);
  for (const Finding& finding : contents_.findings) findings_.add(finding);
}

void Derived::replay(Sink& sink, KindSet wanted,
                     const std::function<bool(TimeRange)>& is_of_use) const {
  if ((wanted & kinds<Zone>) != 0) wanted |= kinds<Site>;
  if (!sink.wishes().blocks) wanted &= ~kinds<MemoryBlock, PoolPeak>;

  sink.begin(contents_.catalog);
  Parcel parcel;
  std::deque<std::string> texts;
  EntryReader entries(*this, contents_.directories.back());
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry entry = entries.at(i);
    if ((wanted >> entry.kind & 1) == 0) continue;
    const TimeRange time = {entry.bounds[0].low, entry.bounds[0].high};
    if (is_of_use && !time.empty() && !is_of_use(time)) continue;
    decode_portion(entry.kind, texts.emplace_back(read(entry.portion)), parcel);
    // Zones go together with their sites and their ancestors, as they came.
    if (i + 1 < entries.size() && entries.at(i + 1).kind == kind_of<Zone>()) continue;
    sink.write(parcel);
    parcel.clear();
    texts.clear();
  }
  Findings findings = findings_;
  sink.finish(findings);
}

const Entry& EntryReader::at(size_t number) {
  if (const size_t wanted = number / Directory::piece_entries; wanted != piece_number_) {
    const Extent extent = directory_.pieces.at(wanted);
    piece_.resize(extent.size / sizeof(Entry));
    part_.read(extent.offset, {reinterpret_cast<char*>(piece_.data()), extent.size});
    piece_number_ = wanted;
  }
  return piece_[number % Directory::piece_entries];
}

TableReader::TableReader(const Derived& derived, const tables::Table& table,
                         tables::ColumnSet columns)
    : entries(derived, derived.directory_of(table)),
      derived_(derived),
      table_(table),
      columns_(columns),
      context_(derived.contents_.catalog) {
  // A column that is not listed here is only slower.
  constexpr unsigned nesting = zone_ids | zone_nesting;
  static const std::map<std::string_view, unsigned> needs = {{"id", zone_ids},
                                                             {"start_ns", zone_starts},
                                                             {"dur_ns", zone_durations},
                                                             {"self_ns", nesting},
                                                             {"depth", nesting},
                                                             {"parent_id", nesting},
                                                             {"name", 0},
                                                             {"category", 0},
                                                             {"file", 0},
                                                             {"line", 0},
                                                             {"collective", 0},
                                                             {"unfinished", 0},
                                                             {"process", 0},
                                                             {"thread", 0},
                                                             {"rank", 0},
                                                             {"process_key", 0}};
  if (table.name != "zones") zone_members_ = all_zone_members;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const auto need = needs.find(table.columns[i].name);
    if ((columns & tables::only(i)) != 0)
      zone_members_ |= need != needs.end() ? need->second : unsigned{all_zone_members};
  }
}

std::shared_ptr<TableReader::Loaded> TableReader::load(size_t kind, Extent extent) {
  auto loaded = std::make_shared<Loaded>();
  loaded->offset = extent.offset;
  loaded->bytes = derived_.read(extent);
  if (kind == kind_of<Zone>()) loaded->parcel.zones = std::move(spare_zones_);
  loaded->parcel.zones.clear();
  decode_portion(kind, loaded->bytes, loaded->parcel, zone_members_);
  return loaded;
}

void TableReader::load(const Entry& entry, Rows& rows) {
  rows.before = entry.rows_before;
  rows.chosen.resize(entry.rows);
  std::iota(rows.chosen.begin(), rows.chosen.end(), 0);
  if (columns_ == 0) return;

  const bool has_zones = entry.kind == kind_of<Zone>();
  if (has_zones && (!sites_ || sites_->offset != entry.sites.offset))
    sites_ = load(kind_of<Site>(), entry.sites);
  const std::shared_ptr<Loaded> loaded = load(entry.kind, entry.portion);
  tables::Portion portion = tables::whole_portion(loaded->parcel, entry.kind);
  if (has_zones) portion.sites = sites_->parcel.sites;
  table_.fill(portion, context_, columns_, rows.cells);
  if (has_zones) spare_zones_ = std::move(loaded->parcel.zones);
  rows.texts = {loaded, sites_};
}

}  // namespace skein::index
