#include "timeline/memory/levels.hpp"

#include "base/bytes.hpp"

namespace skein::timeline {

void Levels::change(uint32_t account, Moment moment, int64_t bytes) {
  std::string record;
  append_varint(record, account);
  append_varint(record, zigzag(bytes));
  changes_.add(moment, record);
  accounts_ = std::max(accounts_, account + 1);
}

std::vector<Levels::Level> Levels::drain(Window window, const Receiver& receive) {
  struct Slice {
    int64_t number = INT64_MIN;
    Level highest;
    Level last;
  };
  const Nanos width = (window.to - window.from) / 1000 + 1;
  std::vector<Level> peaks(accounts_, {{INT64_MIN}});
  std::vector<Slice> slices(accounts_);
  const auto pass_on = [&](uint32_t account) {
    const auto& [number, highest, last] = slices[account];
    if (number == INT64_MIN) return;
    receive(account, std::max(highest.since.first, window.from), highest.bytes);
    if (last.bytes != highest.bytes) receive(account, last.since.first, last.bytes);
  };

  std::exchange(changes_, SpillSort()).read([&](Moment moment, std::string_view record) {
    ByteReader reader(record);
    const auto account = static_cast<uint32_t>(reader.varint());
    Slice& slice = slices[account];
    const Level level = {moment, slice.last.bytes + unzigzag(reader.varint())};
    const int64_t number = moment.first < window.from ? -1 : (moment.first - window.from) / width;
    if (number != slice.number) pass_on(account);
    if (number != slice.number || level.bytes > slice.highest.bytes) slice.highest = level;
    slice.number = number;
    slice.last = level;
    if (level.bytes > peaks[account].bytes) peaks[account] = level;
  });
  for (uint32_t account = 0; account < accounts_; ++account) pass_on(account);
  return peaks;
}

}  // namespace skein::timeline
