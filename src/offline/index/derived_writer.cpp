#include "index/derived_writer.hpp"

#include "base/worker.hpp"
#include "index/derived.hpp"
#include "index/growth.hpp"
#include "index/image.hpp"
#include "index/portion_codec.hpp"

namespace skein::index {

using tables::Portion;

std::vector<size_t> bounded_columns(const tables::Table& table) {
  std::vector<size_t> columns;
  for (const char* name :
       {"id", "event_id", "start_ns", "time_ns", "alloc_ns", "dur_ns", "bytes"}) {
    const std::optional<size_t> column = table.index_of(name);
    if (column && table.columns[*column].type == tables::Type::integer &&
        columns.size() < most_bounded)
      columns.push_back(*column);
  }
  return columns;
}

namespace {

// Writes portions, and the directories that lead to them.
class PortionWriter {
 public:
  // The catalog must outlive it. `start` is the offset of its first byte.
  PortionWriter(std::unique_ptr<Output> output, const Catalog& catalog, uint64_t start = 0);

  [[nodiscard]] const Catalog& catalog() const { return context_.catalog; }

  // If they have zones, their sites come first.
  void add(std::span<const tables::Portion> portions);
  // Lists the rows of a settled stretch, which stay in their own part.
  void adopt(const Derived& stretch);
  void close(const Catalog& catalog, const Findings& findings);

 private:
  // A directory in the making.
  struct Listing {
    const tables::Table* table = nullptr;
    std::vector<size_t> bounded;
    Directory directory;
    std::vector<Entry> piece;
  };

  // An entry whose portion is yet to be given its place in the file.
  struct Measured {
    size_t portion;
    Listing* listing;
    Entry entry;
  };

  std::vector<Measured> measure(std::span<const tables::Portion> portions);
  Entry entry_for(const tables::Portion& portion, const Listing& listing);
  void add(Listing& listing, Entry entry);
  void end_piece(Listing& listing);
  Extent append(std::string_view bytes);

  std::unique_ptr<Output> output_;
  uint64_t written_;
  TextBuffer bytes_;
  std::vector<Listing> listings_;
  tables::Context context_;
  tables::Cells cells_;
  Worker worker_;
};

PortionWriter::PortionWriter(std::unique_ptr<Output> output, const Catalog& catalog, uint64_t start)
    : output_(std::move(output)), written_(start), context_(catalog) {
  for (const tables::Table& table : tables::all_tables())
    listings_.push_back({&table, bounded_columns(table)});
  listings_.emplace_back();  // of all portions
}

void PortionWriter::add(std::span<const Portion> portions) {
  std::vector<Extent> extents;
  std::vector<Measured> all;
  const auto encode = [&] {
    for (const Portion& portion : portions) {
      bytes_.clear();
      encode_portion(portion, bytes_);
      extents.push_back(append(bytes_.text()));
    }
  };
  worker_.share(encode, [&] { all = measure(portions); });
  for (auto& [portion, listing, entry] : all) {
    entry.portion = extents[portion];
    if (entry.kind == kind_of<Zone>()) entry.sites = extents[0];
    add(*listing, entry);
  }
}

void PortionWriter::adopt(const Derived& stretch) {
  for (size_t table = 0; table < tables::all_tables().size(); ++table) {
    EntryReader entries(stretch, stretch.directories().at(table));
    for (size_t i = 0; i < entries.size(); ++i) add(listings_[table], entries.at(i));
  }
}

void PortionWriter::close(const Catalog& catalog, const Findings& findings) {
  std::vector<Directory> directories;
  for (Listing& listing : listings_) {
    end_piece(listing);
    directories.push_back(listing.directory);
  }
  // As a Contents, without a copy of the catalog.
  bytes_.clear();
  ImageWriter image(bytes_);
  image.put(catalog);
  image.put(findings.all());
  image.put(directories);
  append(bytes_of(append(bytes_.text())));
  output_->commit();
}

std::vector<PortionWriter::Measured> PortionWriter::measure(std::span<const Portion> portions) {
  std::vector<Measured> all;
  for (size_t i = 0; i < portions.size(); ++i) {
    for (Listing& listing : listings_) {
      const Entry entry = entry_for(portions[i], listing);
      if (entry.rows > 0) all.push_back({i, &listing, entry});
    }
  }
  return all;
}

Entry PortionWriter::entry_for(const Portion& portion, const Listing& listing) {
  Entry entry = {.kind = static_cast<uint32_t>(portion.kind),
                 .rows = static_cast<uint32_t>(portion.count)};
  if (listing.table == nullptr) {
    TimeRange time;
    for_each(
        std::tuple(portion.rows<Request>(), portion.rows<RequestBatch>(), portion.rows<GpuOp>()),
        [&](auto rows) {
          for (const auto& row : rows) time.include({row.start, row.end()});
        });
    entry.bounds[0] = {time.start, time.end};
    return entry;
  }
  tables::ColumnSet columns = 0;
  for (const size_t column : listing.bounded) columns |= tables::only(column);
  entry.rows = static_cast<uint32_t>(listing.table->fill(portion, context_, columns, cells_));
  for (size_t i = 0; entry.rows > 0 && i < listing.bounded.size(); ++i) {
    Bounds bounds;
    for (const tables::Cell& cell : cells_[listing.bounded[i]])
      bounds = {std::min(bounds.low, bounded_value(cell)),
                std::max(bounds.high, bounded_value(cell))};
    entry.bounds.at(i) = bounds;
  }
  return entry;
}

void PortionWriter::add(Listing& listing, Entry entry) {
  entry.rows_before = listing.directory.rows;
  listing.directory.rows += entry.rows;
  ++listing.directory.entries;
  listing.piece.push_back(entry);
  if (listing.piece.size() == Directory::piece_entries) end_piece(listing);
}

void PortionWriter::end_piece(Listing& listing) {
  listing.directory.pieces.push_back(append(
      {reinterpret_cast<const char*>(listing.piece.data()), listing.piece.size() * sizeof(Entry)}));
  listing.piece.clear();
}

Extent PortionWriter::append(std::string_view bytes) {
  output_->write(bytes);
  written_ += bytes.size();
  return {written_ - bytes.size(), bytes.size()};
}

class SettledTables final : public Sink {
 public:
  explicit SettledTables(NewStretch stretch) : stretch_(std::move(stretch)) {}

  void begin(const Catalog& catalog) override {
    writer_.emplace(std::move(stretch_.output), catalog, stretch_.start);
  }
  void write(const Parcel& parcel) override { writer_->add(tables::portions_of(parcel)); }
  void finish(Findings& /*findings*/) override { writer_->close({}, {}); }

 private:
  NewStretch stretch_;
  std::optional<PortionWriter> writer_;
};

class DerivedWriter final : public tables::PortionSink, public Adopter {
 public:
  explicit DerivedWriter(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  [[nodiscard]] std::optional<Recipe> recipe(bool /*are_referred_to*/) const override {
    return recipe_of<SettledTables>("tables");
  }
  void adopt(std::span<const Stretch> stretches) override {
    for (const Stretch& stretch : stretches) writer_->adopt({stretch.part, stretch.end});
  }

 private:
  void open(const Catalog& catalog) override {
    writer_ = std::make_unique<PortionWriter>(std::move(output_), catalog);
  }
  void take(const Parcel& parcel) override { writer_->add(tables::portions_of(parcel)); }
  void close(const Findings& findings) override { writer_->close(writer_->catalog(), findings); }

  std::unique_ptr<Output> output_;
  std::unique_ptr<PortionWriter> writer_;
};

}  // namespace

std::unique_ptr<Sink> make_derived_writer(std::unique_ptr<Output> output) {
  return std::make_unique<DerivedWriter>(std::move(output));
}

}  // namespace skein::index
