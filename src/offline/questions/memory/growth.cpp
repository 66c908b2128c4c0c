#include "questions/memory/growth.hpp"

#include <cmath>
#include <numeric>

#include "base/bytes.hpp"
#include "base/units.hpp"
#include "questions/memory/figures.hpp"
#include "questions/memory/trend.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::questions {
namespace {

constexpr double least_gain = 16 << 10;
constexpr size_t most_growth_rows = 100;

// A block that is live from one checkpoint up to, but not at, another. If it has no stack, the name
// of its zone follows.
struct Life {
  uint32_t from;
  uint32_t to;
  uint64_t weight;
  uint64_t bytes;
  StackId stack;
};

// The live bytes of some blocks, at each checkpoint.
class LiveBytes {
 public:
  explicit LiveBytes(size_t count) : changes_(count + 1) {}

  void add(const Life& life) {
    const size_t count = changes_.size() - 1;
    const auto weight = static_cast<double>(life.weight);
    changes_[std::min<size_t>(life.from, count)] += weight;
    changes_[std::min<size_t>(life.to, count)] -= weight;
    const auto is_live_at = [&](size_t place) { return life.from <= place && place < life.to; };
    if (is_live_at(Trend::first_of(count)) != is_live_at(count - 1))
      variance_ += weight * std::max(0.0, weight - static_cast<double>(life.bytes));
  }

  [[nodiscard]] std::vector<double> levels() const {
    std::vector<double> levels(changes_.size() - 1);
    std::partial_sum(changes_.begin(), changes_.end() - 1, levels.begin());
    return levels;
  }

  // Sampling makes a level wander as blocks replace one another.
  [[nodiscard]] bool grows(const Trend& trend) const {
    return trend.is_steady() && trend.gain() >= std::max(least_gain, 4 * std::sqrt(variance_));
  }

 private:
  std::vector<double> changes_;
  double variance_ = 0;  // of the gain
};

uint64_t whole_bytes(double bytes) {
  return static_cast<uint64_t>(std::clamp(std::round(bytes), 0.0, 1e19));
}

// Past a wrapper of malloc, which every line would share.
const Frame& allocating_line_of(const CallStacks& code, StackId stack) {
  const Frame* own = own_frame_of(code, stack);
  if (!wraps_malloc(own->function)) return *own;
  const CallStacks::Frames frames = code.frames_of(stack);
  const auto caller =
      std::find_if(std::ranges::find(frames, own), frames.end(),
                   [](const Frame* frame) { return !wraps_malloc(frame->function); });
  return caller == frames.end() ? *own : **caller;
}

void keep_largest(std::vector<GrowthRow>& rows) {
  std::ranges::stable_sort(rows, std::greater(), &GrowthRow::gained);
  rows.resize(std::min(rows.size(), most_growth_rows));
}

// Goes through the lines of one pool of one process.
class PoolJudge {
 public:
  PoolJudge(const CallStacks& code, const Checkpoints::Ruler& ruler, size_t last, GrowthRow common)
      : code_(code), ruler_(ruler), count_(last + 1), common_(std::move(common)) {}

  // Takes the records of the reader's account. False if the reader has no more.
  bool take(SpillSort::Reader& reader) {
    const int64_t account = reader.key.first;
    bool has_more = true;
    while (has_more && reader.key.first == account) has_more = take_line(reader);
    return has_more;
  }

  std::vector<GrowthRow> rows() {
    // Memory that moves from one line to another, as from a queue to its results, does not grow.
    if (net_gain_ < growing_gain_ / 2) rows_.clear();
    const std::vector<double> levels = all_.levels();
    const Trend trend(levels);
    if (rows_.empty() && all_.grows(trend)) rows_.push_back(row_of(trend, levels.back()));
    for (GrowthRow& row : rows_) row.pool_level = whole_bytes(levels.back());
    return rows_;
  }

 private:
  bool take_line(SpillSort::Reader& reader) {
    const SortKey key = reader.key;
    const StackId stack = ByteReader(reader.record).plain<Life>().stack;
    const std::string zone(reader.record.substr(sizeof(Life)));
    LiveBytes line(count_);
    bool has_more = true;
    for (; has_more && reader.key == key; has_more = reader.next()) {
      const auto life = ByteReader(reader.record).plain<Life>();
      line.add(life);
      all_.add(life);
    }
    const std::vector<double> levels = line.levels();
    const Trend trend(levels);
    net_gain_ += trend.gain();
    if (!line.grows(trend)) return has_more;

    growing_gain_ += trend.gain();
    GrowthRow& row = rows_.emplace_back(row_of(trend, levels.back()));
    row.zone = zone;
    if (stack != StackId{}) {
      const Frame& frame = allocating_line_of(code_, stack);
      std::tie(row.function, row.file, row.line) = std::tie(frame.function, frame.file, frame.line);
    }
    if (rows_.size() == 2 * most_growth_rows) keep_largest(rows_);
    return has_more;
  }

  [[nodiscard]] GrowthRow row_of(const Trend& trend, double level) const {
    GrowthRow row = common_;
    row.series = ruler_.series;
    row.rate = trend.slope() / ruler_.spacing;
    row.from = ruler_.times[Trend::first_of(count_)];
    row.to = ruler_.times[count_ - 1];
    row.gained = whole_bytes(trend.gain());
    row.level = whole_bytes(level);
    return row;
  }

  const CallStacks& code_;
  const Checkpoints::Ruler& ruler_;
  size_t count_;  // of the checkpoints that are judged
  GrowthRow common_;
  LiveBytes all_{count_};
  double net_gain_ = 0;
  double growing_gain_ = 0;
  std::vector<GrowthRow> rows_;
};

}  // namespace

std::string rate_text(const GrowthRow& row) {
  const std::string size = row.rate < 1 ? "under a byte" : format_bytes(whole_bytes(row.rate));
  if (row.series.empty()) return size + " more each second";
  return size + " more at each " + (row.series == "frame" ? "frame" : "step");
}

std::string origin_text(const GrowthRow& row) {
  if (!row.function.empty()) return place_text(row.function, row.file, row.line);
  return row.zone.empty() ? "no one line that is known" : "the zone " + row.zone;
}

void GrowthBuilder::add(const Parcel& parcel) {
  checkpoints_.add(parcel);
  for (const MemoryBlock& block : parcel.blocks) add(block);
}

void GrowthBuilder::add(const MemoryBlock& block) {
  const Key process = catalog_.threads.at(block.thread).process;
  const std::vector<Nanos>& times = checkpoints_.of(process).times;
  const auto from = std::ranges::lower_bound(times, block.allocated);
  // Most blocks are gone by the next checkpoint.
  if (from == times.end() || (block.freed && *block.freed <= *from)) return;
  const auto to = block.freed ? std::lower_bound(from, times.end(), *block.freed) : times.end();
  const Life life = {static_cast<uint32_t>(from - times.begin()),
                     static_cast<uint32_t>(to - times.begin()), block.weight, block.bytes,
                     block.stack};
  std::string record(bytes_of(life));
  if (block.stack == StackId{}) record += block.zone;
  lives_.add({account_of(process, block.pool), origin_of(block)}, record);
}

int64_t GrowthBuilder::account_of(Key process, std::string_view pool) {
  auto& numbers = account_numbers_[process];
  if (const auto known = numbers.find(pool); known != numbers.end()) return known->second;
  accounts_.push_back({process, std::string(pool)});
  return numbers[std::string(pool)] = std::ssize(accounts_) - 1;
}

int64_t GrowthBuilder::origin_of(const MemoryBlock& block) {
  const std::hash<std::string_view> hash;
  if (block.stack == StackId{}) return static_cast<int64_t>(hash(block.zone));
  const auto [origin, is_new] = origins_.try_emplace(block.stack);
  if (is_new) {
    const Frame& frame = allocating_line_of(catalog_.code, block.stack);
    origin->second =
        static_cast<int64_t>((hash(frame.function) * 31 + hash(frame.file)) * 31 + frame.line + 1);
  }
  return origin->second;
}

// Steps are over before a program tears down, but its life is not.
void GrowthBuilder::find_ends() {
  SpillSort::Reader reader(lives_);
  for (bool has_more = reader.next(); has_more;) {
    const int64_t number = reader.key.first;
    Account& account = accounts_[number];
    const Checkpoints::Ruler& ruler = checkpoints_.of(account.process);
    LiveBytes all(ruler.times.size());
    for (; has_more && reader.key.first == number; has_more = reader.next())
      all.add(ByteReader(reader.record).plain<Life>());
    account.last =
        ruler.series.empty() ? last_before_teardown(all.levels()) : ruler.times.size() - 1;
  }
}

GrowthFigures GrowthBuilder::finish(const Findings& findings) {
  GrowthFigures figures;
  if (accounts_.empty()) return figures;
  figures.was_judged = true;
  figures.may_lack_frees =
      std::ranges::count(findings.all(), "memory_incomplete", &Finding::kind) > 0;
  find_ends();
  SpillSort::Reader reader(lives_);
  for (bool has_more = reader.next(); has_more;) {
    const Account& account = accounts_[reader.key.first];
    const Process& process = catalog_.processes.at(account.process);
    PoolJudge judge(catalog_.code, checkpoints_.of(account.process), account.last,
                    {account.pool, process.pid, process.name});
    has_more = judge.take(reader);
    std::ranges::move(judge.rows(), std::back_inserter(figures.rows));
    keep_largest(figures.rows);
  }
  return figures;
}

}  // namespace skein::questions
