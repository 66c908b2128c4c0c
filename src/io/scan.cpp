#include "io/scan.hpp"

#include <unordered_set>

namespace skein::io {
namespace {

using tables::Cell;
using tables::Need;

constexpr size_t page_rows = 2048;

// Leaves the timeline early.
struct Enough : std::exception {};

bool holds(Comparison comparison, std::partial_ordering order) {
  switch (comparison) {
    case Comparison::equal:
      return std::is_eq(order);
    case Comparison::less:
      return std::is_lt(order);
    case Comparison::at_most:
      return std::is_lteq(order);
    case Comparison::greater:
      return std::is_gt(order);
    case Comparison::at_least:
      break;
  }
  return std::is_gteq(order);
}

// Between a text and a number, SQLite decides.
bool may_hold(const Condition& condition, const Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  const auto* integer = std::get_if<int64_t>(&cell);
  if (const auto* wanted = std::get_if<std::string>(&condition.value))
    return text == nullptr || holds(condition.comparison, *text <=> std::string_view(*wanted));
  return integer == nullptr ||
         holds(condition.comparison,
               static_cast<long double>(*integer) <=> std::get<long double>(condition.value));
}

// It holds all that the conditions allow in that column.
TimeRange range_of(std::span<const Condition> conditions, std::optional<size_t> column) {
  TimeRange range = {-time_limit, time_limit};
  for (const Condition& condition : conditions) {
    const auto* number = std::get_if<long double>(&condition.value);
    if (condition.column != column || number == nullptr) continue;
    const auto time = static_cast<Nanos>(std::clamp<long double>(*number, -time_limit, time_limit));
    if (condition.comparison != Comparison::less && condition.comparison != Comparison::at_most)
      range.start = std::max(range.start, time - 1);
    if (condition.comparison != Comparison::greater && condition.comparison != Comparison::at_least)
      range.end = std::min(range.end, time + 1);
  }
  return range;
}

}  // namespace

class Scan::Feed final : public Sink {
 public:
  explicit Feed(Scan& scan)
      : scan_(scan),
        table_(scan.table_),
        starts_(range_of(scan.conditions_, table_.index_of("start_ns"))) {}

  // A zone that starts in the range is known only once it has ended.
  [[nodiscard]] bool needs_zones(TimeRange stretch) const {
    if (table_.need != Need::own_zones) return table_.need > Need::own_zones;
    return !unended_.empty() || stretch.empty() ||
           (stretch.end >= starts_.start && stretch.start <= starts_.end);
  }

  [[nodiscard]] Wishes wishes() const override { return {.blocks = table_.need == Need::blocks}; }

  void begin(const Catalog& catalog) override {
    rows_ =
        std::make_unique<tables::Rows>(catalog, [this](std::span<const Cell> row) { add(row); });
    if (table_.need != Need::catalog) return;
    write(Batch());
    throw Enough();
  }

  void write(const Batch& batch) override {
    if (table_.need == Need::own_zones)
      batch.for_each_run([&](Key thread, auto zones) { note_unended(thread, zones); });
    table_.from_batch(*rows_, batch);
    scan_.hand_over();
  }

  void finish(Findings& findings) override {
    if (table_.at_end != nullptr) table_.at_end(*rows_, findings);
    scan_.hand_over();
  }

 private:
  void note_unended(Key thread, std::span<const Zone> zones) {
    unended_.erase(thread);
    for (const Zone& zone : zones) {
      if (zone.continues && zone.start >= starts_.start && zone.start <= starts_.end)
        unended_.insert(thread);
    }
  }

  void add(std::span<const Cell> row) {
    ++rows_made_;
    for (const Condition& condition : scan_.conditions_) {
      if (!may_hold(condition, row[condition.column])) return;
    }
    scan_.page_.insert(scan_.page_.end(), row.begin(), row.end());
    scan_.row_ids_.push_back(table_.need == Need::own_zones ? std::get<int64_t>(row[0])
                                                            : rows_made_);
    if (scan_.row_ids_.size() == page_rows) scan_.hand_over();
  }

  Scan& scan_;
  const tables::Table& table_;
  TimeRange starts_;
  std::unordered_set<Key> unended_;
  std::unique_ptr<tables::Rows> rows_;
  int64_t rows_made_ = 0;
};

Scan::Scan(const Traces& traces, const tables::Table& table, std::vector<Condition> conditions)
    : traces_(traces),
      table_(table),
      conditions_(std::move(conditions)),
      width_(table.columns.size()) {}

Scan::~Scan() {
  {
    const std::scoped_lock lock(mutex_);
    turn_ = Turn::over;
  }
  turn_changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

bool Scan::next() {
  if (++row_ < row_ids_.size()) return true;
  page_.clear();
  row_ids_.clear();
  row_ = 0;
  std::unique_lock lock(mutex_);
  if (turn_ == Turn::over) return false;
  turn_ = Turn::timeline;
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  turn_changed_.notify_one();
  turn_changed_.wait(lock, [&] { return turn_ != Turn::timeline; });
  if (failure_) std::rethrow_exception(failure_);
  return turn_ == Turn::reader;
}

void Scan::hand_over() {
  if (row_ids_.empty()) return;
  std::unique_lock lock(mutex_);
  turn_ = Turn::reader;
  turn_changed_.notify_one();
  turn_changed_.wait(lock, [&] { return turn_ != Turn::reader; });
  if (turn_ == Turn::over) throw Enough();
}

void Scan::run() {
  std::exception_ptr failure;
  try {
    Feed feed(*this);
    timeline::Selection selection = traces_.selection;
    selection.needs_zones = [&](TimeRange stretch) { return feed.needs_zones(stretch); };
    timeline::replay(traces_.sources, selection, feed, traces_.progress);
  } catch (const Enough&) {
    failure = nullptr;
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  turn_ = Turn::over;
  turn_changed_.notify_one();
}

}  // namespace skein::io
