#include "formats/parquet/writer.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/bytes.hpp"
#include "base/drafts.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/parquet/helper.hpp"
#include "model/vocabulary.hpp"
#include "tables/tables.hpp"

namespace skein::parquet {
namespace {

namespace fs = std::filesystem;
using tables::Cell;
using tables::Table;
using tables::Type;

constexpr size_t max_buffered = size_t{32} << 20;

Storage storage_of(Type type) {
  if (type == Type::integer) return Storage::integer;
  return type == Type::number ? Storage::real : Storage::text;
}

void append_cell(std::string& out, const Cell& cell, Storage storage) {
  const auto* text = std::get_if<std::string_view>(&cell);
  const auto* integer = std::get_if<int64_t>(&cell);
  const bool is_null = cell.index() == 0 || (text != nullptr && storage != Storage::text);
  out += is_null ? '\0' : '\1';
  if (is_null) return;
  if (text != nullptr) {
    std::string spare;
    append_sized(out, valid_utf8(*text, spare));
  } else if (storage == Storage::text) {
    append_sized(out, integer != nullptr ? digits_of(*integer) : digits_of(std::get<double>(cell)));
  } else if (storage == Storage::real) {
    out += bytes_of(integer != nullptr ? static_cast<double>(*integer) : std::get<double>(cell));
  } else {
    out += bytes_of(*integer);
  }
}

void check(const std::error_code& error, const fs::path& path) {
  if (error) throw file_error("write", path.string(), error.value());
}

// A partition is replaced as a whole.
void refuse_other_files_in(const fs::path& partition) {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(partition, missing)) {
    const std::string name = entry.path().filename();
    constexpr std::string_view sample = "part-00000.parquet";
    if (name.size() == sample.size() && name.starts_with("part-") && name.ends_with(".parquet"))
      continue;
    throw Error(in_quotes(entry.path().string()) + " is not part of an earlier export",
                "move it away, or give -o another folder");
  }
}

class Writer final : public tables::PortionSink {
 public:
  explicit Writer(std::string folder) : folder_(std::move(folder)), draft_(folder_) {}

 private:
  void open(const Catalog& catalog) override {
    context_.emplace(catalog);
    for (const Process& process : catalog.processes) {
      if (const std::optional<int64_t> rank = rank_of(process)) ranks_.insert(*rank);
    }
    if (ranks_.empty()) ranks_.insert(0);
    for (const Table& table : tables::all_tables()) {
      for (const int64_t rank : ranks_) {
        refuse_other_files_in(folder_ / folder_of({&table, rank}));
        // Even an empty table has a file, since that is where readers find its columns.
        parts_[{&table, rank}];
      }
    }
  }

  void take(const Parcel& parcel) override {
    for (const tables::Portion& portion : tables::portions_of(parcel)) {
      for (const Table& table : tables::all_tables()) {
        const size_t count = table.fill(portion, *context_, table.all_columns(), cells_);
        const std::optional<size_t> rank_column = table.index_of("rank");
        for (size_t row = 0; row < count; ++row) add(table, rank_column, row);
      }
    }
  }

  void close(const Findings& /*findings*/) override {
    for (auto& [key, part] : parts_) {
      if (!part.cells.empty() || part.files == 0) flush(key, part);
    }
    helper_.finish();
    for (const auto& [key, part] : parts_) commit(folder_of(key));
  }

  using PartKey = std::pair<const Table*, int64_t>;
  struct Part {
    std::string cells;
    int files = 0;
  };

  static fs::path folder_of(PartKey key) {
    return fmt::format("{}/rank={}", key.first->name, key.second);
  }

  void add(const Table& table, std::optional<size_t> rank_column, size_t row) {
    const auto* rank = rank_column ? std::get_if<int64_t>(&cells_[*rank_column][row]) : nullptr;
    std::string& cells = parts_[{&table, rank != nullptr ? *rank : *ranks_.begin()}].cells;
    buffered_ -= cells.size();
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (i != rank_column) append_cell(cells, cells_[i][row], storage_of(table.columns[i].type));
    }
    buffered_ += cells.size();
    if (buffered_ < max_buffered) return;
    auto& [key, largest] = *std::ranges::max_element(
        parts_, {}, [](const auto& each) { return each.second.cells.size(); });
    flush(key, largest);
  }

  void flush(PartKey key, Part& part) {
    const fs::path folder = draft_.path() / folder_of(key);
    std::error_code error;
    fs::create_directories(folder, error);
    check(error, folder_);

    std::vector<tables::Column> columns = key.first->columns;
    std::erase_if(columns, [](const tables::Column& column) { return column.name == "rank"; });
    std::string head;
    append_sized(head, fmt::format("{}/part-{:05}.parquet", folder.string(), part.files++));
    append_varint(head, columns.size());
    for (const tables::Column& column : columns) {
      append_sized(head, column.name);
      head += static_cast<char>(storage_of(column.type));
    }
    buffered_ -= part.cells.size();
    helper_.send(head, std::exchange(part.cells, {}));
  }

  void commit(const fs::path& partition) const {
    const fs::path target = folder_ / partition;
    std::error_code error;
    fs::create_directories(target.parent_path(), error);
    if (!error) fs::remove_all(target, error);
    if (!error) fs::rename(draft_.path() / partition, target, error);
    check(error, target);
  }

  std::string folder_;
  DraftPath draft_;
  Helper helper_;
  std::set<int64_t> ranks_;
  std::optional<tables::Context> context_;
  tables::Cells cells_;
  std::map<PartKey, Part> parts_;
  size_t buffered_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_writer(const std::string& folder, const WriteOptions& /*options*/) {
  std::error_code unused;
  if (folder == "-" || (fs::exists(folder, unused) && !fs::is_directory(folder, unused)))
    throw Error("a Parquet data set is a folder, and " + in_quotes(folder) + " is not",
                "give -o another name");
  return std::make_unique<Writer>(folder);
}

}  // namespace skein::parquet
