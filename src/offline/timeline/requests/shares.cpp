#include "timeline/requests/shares.hpp"

#include <algorithm>

namespace skein::timeline {

void apportion(Nanos total, std::span<BatchMember> members, Nanos BatchMember::*share) {
  if (members.empty()) return;
  // As in every step that only decodes.
  const auto is_like_first = [&](const auto& each) { return each.weight == members[0].weight; };
  if (total == 0 || std::ranges::all_of(members, is_like_first)) {
    const Nanos each = total / std::ssize(members);
    Nanos odd = total % std::ssize(members);
    for (BatchMember& member : members) member.*share = each + (odd-- > 0 ? 1 : 0);
    return;
  }

  __extension__ using Wide = unsigned __int128;
  Wide weights = 0;
  for (const BatchMember& member : members) weights += member.weight;

  std::vector<std::pair<Wide, BatchMember*>> remainders;
  remainders.reserve(members.size());
  Nanos left = total;
  for (BatchMember& member : members) {
    const Wide exact = Wide{static_cast<uint64_t>(total)} * member.weight;
    member.*share = static_cast<Nanos>(exact / weights);
    left -= member.*share;
    remainders.emplace_back(exact % weights, &member);
  }
  std::ranges::stable_sort(remainders,
                           [](const auto& a, const auto& b) { return a.first > b.first; });
  for (const auto& [remainder, member] : remainders) {
    if (left-- > 0) ++(member->*share);
  }
}

void BusyTime::add(Key device, const Work& work) {
  Use& use = devices_[device];
  advance(use, work.start);
  use.running.push_back(work);
}

void BusyTime::finish() {
  for (auto& [device, use] : devices_) advance(use, time_limit);
}

// Within a stretch all remainders are equal, so the odd nanoseconds go to those that began first.
void BusyTime::advance(Use& use, Nanos until) {
  std::vector<Work>& running = use.running;
  while (!running.empty()) {
    const Nanos next = std::min(until, std::ranges::min(running, {}, &Work::end).end);
    const auto count = static_cast<Nanos>(running.size());
    const Nanos length = next - use.now;
    for (Nanos i = 0; i < count; ++i)
      running[i].charged += length / count + (i < length % count ? 1 : 0);
    use.now = next;
    std::erase_if(running, [&](const Work& work) {
      if (work.end <= next) on_charged_(work);
      return work.end <= next;
    });
    if (next == until) break;
  }
  use.now = until;
}

}  // namespace skein::timeline
