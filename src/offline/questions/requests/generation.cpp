#include "questions/requests/generation.hpp"

#include <algorithm>
#include <utility>

#include "model/sums.hpp"

namespace skein::questions {

Nanos delay_of(const Phases& phases) {
  Nanos sum = 0;
  for (const Phase phase : delays) sum += phases[phase].value_or(0);
  return sum;
}

Phase largest_delay(const Phases& phases) {
  return std::ranges::max(delays, {}, [&](Phase phase) { return phases[phase].value_or(0); });
}

void InFlight::add(const Request& request) {
  if (request.end() <= until) return;
  add_to(time, request.end() - std::max(request.start, until));
  until = request.end();
}

double Generation::tokens_a_second() const {
  return in_flight > 0 ? 1e9 * static_cast<double>(output_tokens) / static_cast<double>(in_flight)
                       : 0;
}

Nanos Generation::for_a_thousand(Nanos time) const {
  if (output_tokens == 0) return 0;
  const double each = static_cast<double>(time) / static_cast<double>(output_tokens);
  return static_cast<Nanos>(std::clamp(1000 * each, 0.0, double{time_limit}));
}

void GenerationBuilder::add(const Request& request, const Tokens& tokens, int64_t& spare_values) {
  ++sums_.requests;
  sums_.prompts += tokens.prompt ? 1 : 0;
  sums_.prompt_tokens += tokens.prompt.value_or(0);
  sums_.cached_tokens += tokens.cached.value_or(0);
  sums_.output_tokens += tokens.output;
  sums_.preemptions += tokens.preemptions;
  sums_.stalled += request.held_by.time >= noticeable_delay ? 1 : 0;
  add_to(sums_.gpu, request.own_gpu);
  add_to(sums_.cpu, request.cpu);
  in_flight_.add(request);
  for_each_burst(request, [&](const Burst& burst) {
    if (!burst.gap) return;
    sums_.is_averaged |= burst.is_averaged;
    between_tokens_.add(*burst.gap / static_cast<Nanos>(burst.tokens), spare_values, burst.tokens);
  });
}

Generation GenerationBuilder::finish() {
  sums_.between_tokens = between_tokens_.spread();
  sums_.in_flight = in_flight_.time;
  return sums_;
}

void LoadRow::operator+=(const LoadRow& next) {
  length += next.length;
  output_tokens += next.output_tokens;
  queued_ns += next.queued_ns;
  step_ns += next.step_ns;
  member_ns += next.member_ns;
  largest_step = std::max(largest_step, next.largest_step);
}

void LoadBuilder::reach(Nanos time) {
  extent_.include(time);
  while ((extent_.end - extent_.start) / width_ >= std::ssize(rows_)) {
    const auto finer = std::exchange(rows_, {});
    width_ *= 2;
    for (size_t i = 0; i < finer.size(); ++i) rows_.at(i / 2) += finer.at(i);
  }
}

void LoadBuilder::spread(TimeRange range, auto&& add) {
  const Nanos from = std::max(range.start, extent_.start) - extent_.start;
  const Nanos to = std::min(range.end, extent_.end) - extent_.start;
  if (to < from) return;
  if (to == from) return add(rows_.at(from / width_), 1.0);
  for (Nanos row = from / width_; row <= (to - 1) / width_; ++row) {
    const Nanos inside =
        std::min(to - row * width_, width_) - std::max<Nanos>(from - row * width_, 0);
    add(rows_.at(row), static_cast<double>(inside) / static_cast<double>(range.end - range.start));
  }
}

void LoadBuilder::add(const Request& request) {
  if (extent_.empty()) extent_.include(request.start);
  reach(std::max(request.end(), extent_.start));
  for_each_burst(request, [&](const Burst& burst) {
    const Nanos length = burst.is_averaged ? burst.gap.value_or(0) : 0;
    spread({burst.time - length, burst.time}, [&](LoadRow& row, double share) {
      row.output_tokens += share * static_cast<double>(burst.tokens);
    });
  });
  for (const Stretch& stretch : stretches_of(request)) {
    if (stretch.is_custom || stretch.name != name_of(Phase::queue)) continue;
    spread({stretch.start, stretch.end}, [&](LoadRow& row, double share) {
      row.queued_ns += share * static_cast<double>(stretch.end - stretch.start);
    });
  }
}

void LoadBuilder::add(const RequestBatch& step) {
  if (extent_.empty()) return;
  spread({step.start, step.end()}, [&](LoadRow& row, double share) {
    const double time = share * static_cast<double>(step.duration);
    row.step_ns += time;
    row.member_ns += time * static_cast<double>(step.members.size());
    row.largest_step = std::max<uint64_t>(row.largest_step, step.members.size());
  });
}

std::vector<LoadRow> LoadBuilder::finish() const {
  std::vector<LoadRow> rows;
  if (extent_.empty()) return rows;
  const Nanos whole = extent_.end - extent_.start;
  for (Nanos i = 0; i <= whole / width_; ++i) {
    LoadRow& row = rows.emplace_back(rows_.at(i));
    row.start = extent_.start + i * width_;
    row.length = std::min(width_, whole - i * width_);
  }
  // The rates of a sliver would mean little.
  if (rows.size() > 1 && rows.back().length < width_ / 2) {
    const LoadRow sliver = rows.back();
    rows.pop_back();
    rows.back() += sliver;
  }
  return rows;
}

}  // namespace skein::questions
