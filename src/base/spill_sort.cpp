#include "base/spill_sort.hpp"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "base/bytes.hpp"

namespace skein {
namespace {

// In the file a record is its key, its size and its bytes.
constexpr size_t record_header_size = sizeof(SortKey) + sizeof(uint32_t);

class RunReader {
 public:
  RunReader(const File& file, uint64_t start, uint64_t end, size_t read_size)
      : file_(&file), next_(start), end_(end), read_size_(read_size) {}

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
      next_ += file_->read_at(next_, std::span(buffer_).subspan(kept));
    }
    consumed_ += size;
    return std::string_view(buffer_).substr(consumed_ - size, size);
  }

  const File* file_;
  uint64_t next_;
  uint64_t end_;
  size_t read_size_;
  std::string buffer_;
  size_t consumed_ = 0;
  SortKey key_;
  std::string_view record_;
};

}  // namespace

void SpillSort::add(SortKey key, std::string_view record) {
  if (entries_.size() * sizeof(Entry) + records_.size() + record.size() >= budget_) spill();
  entries_.push_back(
      {key, static_cast<uint32_t>(records_.size()), static_cast<uint32_t>(record.size())});
  records_ += record;
  ++count_;
}

void SpillSort::read(const KeyReceiver& receive) {
  if (run_ends_.empty()) return read_memory(receive);
  if (!entries_.empty()) spill();
  entries_.shrink_to_fit();
  records_.shrink_to_fit();
  merge_runs(receive);
}

void SpillSort::drain(const Receiver& receive) {
  SpillSort all = std::exchange(*this, SpillSort(budget_, ties_));
  all.read([&](SortKey key, std::string_view record) { receive(key.first, record); });
}

void SpillSort::read_memory(const KeyReceiver& receive) {
  const auto record_of = [&](const Entry& entry) {
    return std::string_view(records_.data() + entry.offset, entry.size);
  };
  const auto by_key = [&](const Entry& a, const Entry& b) {
    return ties_ == Ties::by_bytes && a.key == b.key ? record_of(a) < record_of(b) : a.key < b.key;
  };
  if (!std::is_sorted(entries_.begin(), entries_.end(), by_key)) {
    std::stable_sort(entries_.begin(), entries_.end(), by_key);
  }
  for (const Entry& entry : entries_) receive(entry.key, record_of(entry));
}

void SpillSort::spill() {
  constexpr size_t write_size = size_t{256} << 10;
  if (!file_.is_open()) file_ = File::temporary();
  std::string pending;
  read_memory([&](SortKey key, std::string_view record) {
    pending += bytes_of(key);
    pending += bytes_of(static_cast<uint32_t>(record.size()));
    pending += record;
    if (pending.size() < write_size) return;
    file_.write(pending);
    pending.clear();
  });
  file_.write(pending);
  run_ends_.push_back(file_.size());
  entries_.clear();
  records_.clear();
}

void SpillSort::merge_runs(const KeyReceiver& receive) const {
  const size_t read_size = std::max<size_t>(budget_ / run_ends_.size(), 1024);
  std::vector<RunReader> runs;
  for (size_t i = 0; i < run_ends_.size(); ++i) {
    runs.emplace_back(file_, i == 0 ? 0 : run_ends_[i - 1], run_ends_[i], read_size);
  }

  using Head = std::tuple<SortKey, std::string_view, size_t>;  // the earlier run wins a tie
  const auto head_of = [&](size_t i) {
    return Head(runs[i].key(), ties_ == Ties::by_bytes ? runs[i].record() : "", i);
  };
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].advance()) heads.push(head_of(i));
  }
  while (!heads.empty()) {
    const size_t i = std::get<size_t>(heads.top());
    heads.pop();
    // Input is mostly in order, so a run tends to stay ahead for long.
    bool has_more = true;
    while (has_more && (heads.empty() || head_of(i) < heads.top())) {
      receive(runs[i].key(), runs[i].record());
      has_more = runs[i].advance();
    }
    if (has_more) heads.push(head_of(i));
  }
}

}  // namespace skein
