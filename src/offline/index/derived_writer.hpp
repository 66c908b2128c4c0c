// Writes down a timeline, with all that has been derived for it.
#pragma once

#include "base/output.hpp"
#include "base/text_buffer.hpp"
#include "base/worker.hpp"
#include "index/derived.hpp"

namespace skein::index {

// Writes portions, and the directories that lead to them.
class PortionWriter {
 public:
  // The catalog must outlive it.
  PortionWriter(std::unique_ptr<Output> output, const Catalog& catalog);

  [[nodiscard]] const Catalog& catalog() const { return context_.catalog; }

  // If they have zones, their sites come first.
  void add(std::span<const tables::Portion> portions);
  // The entry's first bounds have `block_end`.
  void add_skeleton(std::string_view bytes, uint64_t block_end);
  // Lists the rows of a settled stretch, which stay in their own part.
  void adopt(const Derived& stretch, uint64_t number);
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
  uint64_t written_ = 0;
  TextBuffer bytes_;
  std::vector<Listing> listings_;
  tables::Context context_;
  tables::Cells cells_;
  Worker worker_;
};

std::unique_ptr<Sink> make_derived_writer(std::unique_ptr<Output> output);

}  // namespace skein::index
