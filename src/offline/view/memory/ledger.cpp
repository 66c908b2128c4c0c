#include "view/memory/ledger.hpp"

#include "base/spill_sort.hpp"
#include "view/lanes/appender.hpp"
#include "view/lanes/lane_file.hpp"
#include "view/memory/histories.hpp"

namespace skein::view {
namespace {

class LedgerWriter final : public Sink {
 public:
  explicit LedgerWriter(std::unique_ptr<Output> output) : out_(std::move(output)) {}

  [[nodiscard]] Wishes wishes() const override { return {.blocks = true}; }
  void begin(const Catalog& catalog) override { contents_.catalog = catalog; }

  void write(const Parcel& parcel) override {
    for (const MemoryBlock& block : parcel.blocks) add(block);
    peaks_.insert(peaks_.end(), parcel.peaks.begin(), parcel.peaks.end());
    for (PoolPeak& peak : std::span(peaks_).last(parcel.peaks.size()))
      peak.pool = names_.copy(peak.pool);
  }

  void finish(Findings& /*findings*/) override {
    // The balances then take less room than the entries.
    const size_t page_size = std::max<size_t>(size_t{1} << 17, 4 * contents_.origins.size());
    std::vector<Balance> balances(contents_.origins.size());
    std::vector<Entry> entries;
    const auto write_page = [&] {
      if (entries.empty()) return;
      contents_.pages.push_back(
          {entries[0].time, out_.add_array(balances), out_.add_array(entries)});
      for (const Entry& entry : entries) balances[entry.origin].add(entry);
      entries.clear();
    };
    Histories histories(contents_, peaks_);
    each_entry([&](const Entry& entry) {
      histories.measure(entry);
      entries.push_back(entry);
      if (entries.size() == page_size) write_page();
    });
    write_page();
    histories.choose();
    each_entry([&](const Entry& entry) { histories.draw(entry); });
    histories.finish();
    out_.finish(bytes_of(out_.add_image(contents_)));
  }

 private:
  void each_entry(auto&& visit) {
    sorted_.read([&](SortKey /*key*/, std::string_view record) {
      visit(ByteReader(record).plain<Entry>());
    });
  }

  uint32_t number_of(const MemoryBlock& block) {
    constexpr size_t most = 500'000;
    Origin& origin = last_origin_;
    origin.thread = block.thread;
    origin.pool = block.pool;
    origin.stack = block.stack;
    origin.zone = block.zone;
    if (numbers_.size() >= most && !numbers_.contains(origin))
      origin = {block.thread, origin.pool, {}, "(other zones and stacks)"};
    const auto [entry, is_new] = numbers_.try_emplace(origin, numbers_.size());
    if (is_new) contents_.origins.push_back(origin);
    return entry->second;
  }

  // What a process has not freed goes with it.
  void add(const MemoryBlock& block) {
    const TraceInfo& info = contents_.catalog.info;
    const uint32_t flags = (block.is_new ? Entry::is_new : 0) |
                           (block.is_at_peak ? Entry::is_at_peak : 0) |
                           (block.is_leaked ? Entry::is_leaked : 0) |
                           (block.is_new && !block.freed ? Entry::is_never_freed : 0);
    Entry entry = {std::max<Nanos>(block.allocated - info.start, 0), block.weight, block.count(),
                   number_of(block), flags};
    sorted_.add(entry.time, bytes_of(entry));

    const Process& process = contents_.catalog.process_of(block.thread);
    if (!block.freed && process.ending == Ending::none) return;
    entry.time = std::max(block.freed.value_or(process.end + 1) - info.start, entry.time);
    entry.flags = Entry::is_free;
    sorted_.add(entry.time, bytes_of(entry));
  }

  Appender out_;
  LedgerContents contents_;
  std::vector<PoolPeak> peaks_;
  Arena names_;  // of their pools
  std::map<Origin, uint32_t> numbers_;
  Origin last_origin_;  // kept for the memory of its texts
  SpillSort sorted_{size_t{32} << 20};
};

}  // namespace

void Balance::add(const Entry& entry) {
  const bool is_free = (entry.flags & Entry::is_free) != 0;
  live.bytes += is_free ? -entry.bytes : entry.bytes;
  live.blocks += is_free ? -entry.blocks : entry.blocks;
  for (const auto& [flag, amount] : {std::pair(Entry::is_new, &allocated),
                                     {Entry::is_at_peak, &at_peak},
                                     {Entry::is_leaked, &leaked},
                                     {Entry::is_never_freed, &never_freed}}) {
    if ((entry.flags & flag) == 0) continue;
    amount->bytes += entry.bytes;
    amount->blocks += entry.blocks;
  }
}

Ledger::Ledger(index::Index& index)
    : part_(index.part("ledger",
                       [](std::unique_ptr<Output> output) -> std::unique_ptr<Sink> {
                         return std::make_unique<LedgerWriter>(std::move(output));
                       })),
      image_(record_at(*part_, part_->plain_at<Offset>(part_->size() - sizeof(Offset)))) {
  ByteReader in(image_);
  Arena unused;
  index::ImageReader(in, unused).get(contents_);
}

std::vector<Balance> Ledger::balances_at(Nanos time) const {
  const auto next =
      std::ranges::upper_bound(contents_.pages, time, {}, &LedgerContents::Page::time);
  if (next == contents_.pages.begin()) return std::vector<Balance>(contents_.origins.size());
  std::vector<Balance> balances = array_at<Balance>(*part_, next[-1].balances);
  for (const Entry& entry : array_at<Entry>(*part_, next[-1].entries)) {
    if (entry.time > time) break;
    balances[entry.origin].add(entry);
  }
  return balances;
}

}  // namespace skein::view
