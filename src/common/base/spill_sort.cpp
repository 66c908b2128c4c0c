#include "base/spill_sort.hpp"

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"

namespace skein {
namespace {

// In the spool a record is its key, its size and its bytes.
constexpr size_t record_header_size = sizeof(SortKey) + sizeof(uint32_t);

}  // namespace

class SpillSort::Reader::Run {
 public:
  Run(const Spool& spool, uint64_t start, uint64_t end, size_t read_size)
      : spool_(&spool), next_(start), end_(end), read_size_(read_size) {}

  bool advance() {
    if (next_ == end_ && consumed_ == buffer_.size()) return false;
    ByteReader header(take(record_header_size));
    key_ = header.plain<SortKey>();
    record_ = take(header.plain<uint32_t>());
    return true;
  }

  [[nodiscard]] SortKey key() const { return key_; }
  [[nodiscard]] std::string_view record() const { return record_; }

 private:
  std::string_view take(size_t size) {
    if (buffer_.size() - consumed_ < size) {
      buffer_.erase(0, std::exchange(consumed_, 0));
      const size_t kept = buffer_.size();
      buffer_.resize(kept + std::min<uint64_t>(std::max(size, read_size_) - kept, end_ - next_));
      spool_->read(next_, std::span(buffer_).subspan(kept));
      next_ += buffer_.size() - kept;
    }
    consumed_ += size;
    return std::string_view(buffer_).substr(consumed_ - size, size);
  }

  const Spool* spool_;
  uint64_t next_;
  uint64_t end_;
  size_t read_size_;
  std::string buffer_;
  size_t consumed_ = 0;
  SortKey key_;
  std::string_view record_;
};

SpillSort::Reader::Reader(SpillSort& sort) : sort_(sort) {
  const std::vector<uint64_t>& ends = sort.run_ends_;
  if (ends.empty()) {
    sort.sort_memory();
    return;
  }
  if (!sort.entries_.empty()) sort.spill();
  sort.entries_.shrink_to_fit();
  sort.records_.shrink_to_fit();
  const size_t read_size = std::max<size_t>(sort.budget_ / ends.size(), 1024);
  for (size_t i = 0; i < ends.size(); ++i)
    runs_.emplace_back(sort.spool_, i == 0 ? 0 : ends[i - 1], ends[i], read_size);
  for (Run& run : runs_) {
    if (run.advance()) waiting_.push_back(&run);
  }
  std::ranges::make_heap(waiting_, [this](Run* a, Run* b) { return is_after(a, b); });
}

SpillSort::Reader::~Reader() = default;

// The earlier run wins a tie.
bool SpillSort::Reader::is_after(const Run* one, const Run* other) const {
  if (one->key() != other->key()) return other->key() < one->key();
  const int order = sort_.ties_ == Ties::by_bytes ? one->record().compare(other->record()) : 0;
  return order != 0 ? order > 0 : one > other;
}

bool SpillSort::Reader::next() {
  if (next_entry_ < sort_.entries_.size()) {
    const Entry& entry = sort_.entries_[next_entry_++];
    key = entry.key;
    record = sort_.record_of(entry);
    return true;
  }
  const auto later = [this](Run* a, Run* b) { return is_after(a, b); };
  if (current_ != nullptr && !current_->advance()) current_ = nullptr;
  // Input is mostly in order, so a run tends to stay ahead for long.
  if (!waiting_.empty() && (current_ == nullptr || is_after(current_, waiting_[0]))) {
    std::ranges::pop_heap(waiting_, later);
    std::swap(current_, waiting_.back());
    waiting_.back() == nullptr ? waiting_.pop_back()
                               : void(std::ranges::push_heap(waiting_, later));
  }
  if (current_ == nullptr) return false;
  key = current_->key();
  record = current_->record();
  return true;
}

void SpillSort::add(SortKey key, std::string_view record) {
  if (entries_.size() * sizeof(Entry) + records_.size() + record.size() >= budget_) spill();
  entries_.push_back(
      {key, static_cast<uint32_t>(records_.size()), static_cast<uint32_t>(record.size())});
  records_ += record;
  ++count_;
}

void SpillSort::read(const KeyReceiver& receive) {
  for (Reader reader(*this); reader.next();) receive(reader.key, reader.record);
}

void SpillSort::drain(const Receiver& receive) {
  SpillSort all = std::exchange(*this, SpillSort(budget_, ties_));
  all.read([&](SortKey key, std::string_view record) { receive(key.first, record); });
}

void SpillSort::sort_memory() {
  const auto by_key = [&](const Entry& a, const Entry& b) {
    return ties_ == Ties::by_bytes && a.key == b.key ? record_of(a) < record_of(b) : a.key < b.key;
  };
  if (!std::is_sorted(entries_.begin(), entries_.end(), by_key)) {
    std::stable_sort(entries_.begin(), entries_.end(), by_key);
  }
}

void SpillSort::spill() {
  sort_memory();
  for (const Entry& entry : entries_) {
    spool_.append(bytes_of(entry.key));
    spool_.append(bytes_of(entry.size));
    spool_.append(record_of(entry));
  }
  run_ends_.push_back(spool_.size());
  entries_.clear();
  records_.clear();
}

}  // namespace skein
