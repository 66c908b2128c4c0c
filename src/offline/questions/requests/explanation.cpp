#include "questions/requests/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/sums.hpp"

namespace skein::questions {
namespace {

using Step = Explanation::Step;
using Work = Explanation::Work;

constexpr size_t max_rows = 10'000;
constexpr size_t max_bytes = size_t{32} << 20;
constexpr size_t max_rivals = 5;

Nanos overlap(const Step& step, auto&& counts, Nanos start, Nanos end) {
  Nanos sum = 0;
  if (end <= step.request.start || start >= step.request.end()) return sum;
  for (const Stretch& stretch : step.stretches) {
    if (stretch.is_custom || !counts(stretch.name)) continue;
    sum += std::max<Nanos>(std::min(end, stretch.end) - std::max(start, stretch.start), 0);
    sum = std::min(sum, end - start);
  }
  return sum;
}

bool is_queue(std::string_view phase) {
  return phase == name_of(Phase::queue);
}

bool is_compute(std::string_view phase) {
  using enum Phase;
  return std::ranges::any_of(std::array{compute, input, infer, output, prefill, decode},
                             [&](Phase each) { return name_of(each) == phase; });
}

void count(Work& work, const GpuOp& op, Nanos time) {
  work.kind = name_of(op.kind);
  ++work.count;
  work.time = std::min(work.time + time, time_limit - 1);
  if (op.duration > work.longest)
    std::tie(work.longest, work.longest_at) = std::tie(op.duration, op.start);
}

std::vector<Work> rows_of(ByName<Work>& by_name) {
  std::vector<Work> rows;
  for (auto& [name, work] : by_name) rows.emplace_back(work).name = name;
  std::ranges::sort(rows, [](const Work& a, const Work& b) {
    return std::tie(b.time, a.name) < std::tie(a.time, b.name);
  });
  return rows;
}

}  // namespace

void Explainer::begin(const Catalog& catalog) {
  catalog_ = &catalog;
  story_.info = catalog.info;
}

void Explainer::write(const Parcel& parcel) {
  if (figures_) figures_->add(parcel, *catalog_);
  for (const Request& request : parcel.requests) add(request);
  for (const RequestBatch& each : parcel.request_batches) add(each);
  for (const GpuOp& op : parcel.gpu_ops) add(op);
}

std::vector<std::string> Explainer::names_of(const Request& request) {
  std::vector<std::string> names = {std::to_string(request.number), trace_id_of(request)};
  if (!request.caller_id.empty()) names.emplace_back(request.caller_id);
  return names;
}

bool Explainer::is_of_use(TimeRange stretch) const {
  return extent_.touches(stretch) || served_.touches(stretch);
}

bool Explainer::is_wanted(const Request& request) const {
  constexpr std::string_view caller = "caller:";
  constexpr size_t trace_id_size = 32;
  if (wanted_.starts_with(caller)) return request.caller_id == wanted_.substr(caller.size());
  if (wanted_.size() == trace_id_size && trace_id_of(request) == wanted_) return true;
  if (wanted_.find_first_not_of("0123456789:") != std::string::npos)
    return request.caller_id == wanted_;
  return wanted_ == std::to_string(request.number) ||
         wanted_ == fmt::format("{}:{}", catalog_->process_of(request.thread).pid, request.number);
}

bool Explainer::has_room() {
  story_.is_abridged |=
      story_.steps.size() + story_.batches.size() + story_.ahead.size() >= max_rows ||
      story_.arena.bytes_used() >= max_bytes;
  return !story_.is_abridged;
}

std::optional<size_t> Explainer::step_of(EventId request) const {
  const auto found =
      std::ranges::find(story_.steps, request, [](const Step& step) { return step.request.id; });
  if (found == story_.steps.end()) return std::nullopt;
  return found - story_.steps.begin();
}

void Explainer::add(const Request& request) {
  const std::vector<Step>& steps = story_.steps;
  if (const std::optional<size_t> parent = step_of(request.parent_id)) {
    const size_t depth = steps[*parent].depth + 1;
    size_t place = *parent + 1;
    while (place < steps.size() && steps[place].depth >= depth) ++place;
    if (has_room()) add_step(request, depth, place);
  } else if (!story_.is_abridged && is_wanted(request)) {
    if (steps.empty()) add_step(request, 0, 0);
    if (rivals_.size() < max_rivals) {
      rivals_.push_back(
          fmt::format("{}:{}", catalog_->process_of(request.thread).pid, request.number));
    }
  }
}

void Explainer::add_step(const Request& request, size_t depth, size_t place) {
  const Request kept = copy_to(story_.arena, request);
  story_.steps.insert(
      story_.steps.begin() + static_cast<std::ptrdiff_t>(place),
      {kept, RequestRow::of(kept, Phases(kept), *catalog_), depth, stretches_of(kept)});
  extent_.include({kept.start, kept.end()});
}

void Explainer::add(const RequestBatch& batch) {
  if (story_.steps.empty()) return;
  std::optional<size_t> served;
  Nanos share = 0;
  for (const BatchMember& member : batch.members) {
    const std::optional<size_t> step = step_of(member.request_id);
    if (step) add_to(share, member.gpu);
    if (!served) served = step;
  }
  if (served) {
    note_wait_until(batch, *served);
    served_.include({batch.start, batch.end()});
    if (has_room()) story_.batches.push_back({copy_to(story_.arena, batch), *served, share});
    return;
  }
  // The steps of a generating request may run in a worker, and are named after its model.
  const Step& root = story_.steps[0];
  const bool is_near = batch.start < extent_.end && batch.end() > extent_.start &&
                       (catalog_->process_of(batch.thread).pid == root.row.pid ||
                        (root.row.phases.tokens.generates() && batch.name == root.request.model));
  if (!is_near || !has_room()) return;
  const RequestBatch& other = others_.emplace_back(copy_to(story_.arena, batch));
  for (size_t i = 0; i < story_.steps.size(); ++i) {
    const Nanos waited = overlap(story_.steps[i], is_queue, batch.start, batch.end());
    if (waited > 0) story_.ahead.push_back({other, i, waited});
  }
}

void Explainer::note_wait_until(const RequestBatch& own, size_t step) {
  Nanos& since = served_until_.try_emplace(step, own.start).first->second;
  for (const RequestBatch& other : others_) {
    const Nanos waited = std::min(other.end(), own.start) - std::max(other.start, since);
    const bool is_listed = overlap(story_.steps[step], is_queue, other.start, other.end()) > 0;
    if (waited > 0 && !is_listed && has_room()) story_.ahead.push_back({other, step, waited, true});
  }
  since = std::max(since, own.end());
  std::erase_if(others_, [&](const RequestBatch& other) { return other.end() <= own.start; });
}

void Explainer::add(const GpuOp& op) {
  const auto is_its_batch = [&](const auto& served) { return served.batch.id == op.batch_id; };
  if (std::ranges::any_of(story_.batches, is_its_batch)) {
    return count(own_work_[op.name], op, op.charged);
  }
  if (op.end() <= extent_.start || op.start >= extent_.end) return;
  Nanos shared = 0;
  for (const Step& step : story_.steps)
    shared = std::max(shared, overlap(step, is_compute, op.start, op.end()));
  if (shared > 0) count(other_work_[op.name], op, shared);
}

void Explainer::finish(Findings& findings) {
  if (story_.steps.empty()) {
    throw Error("no request is called " + in_quotes(wanted_),
                "give an id that `skein report` lists, a W3C trace id, or caller:ID");
  }
  if (rivals_.size() > 1) {
    throw Error("several requests are called " + in_quotes(wanted_),
                fmt::format("give one as PID:ID, such as {}", fmt::join(rivals_, " or ")));
  }
  if (figures_) story_.figures = figures_->finish(findings);
  story_.findings = findings.all();
  story_.own_work = rows_of(own_work_);
  story_.other_work = rows_of(other_work_);
  rank_batches_ahead();
  for (Step& step : story_.steps) {
    const auto model = std::ranges::find(story_.figures.models, step.row.key, &ModelRow::key);
    if (model != story_.figures.models.end() && model->count > 0) step.model = &*model;
  }
  weigh_shared_prefill();
  find_cause();
}

// Batches need not be named after their models.
void Explainer::rank_batches_ahead() {
  for (Explanation::Ahead& ahead : story_.ahead) {
    const auto own = std::ranges::find(story_.batches, ahead.step, &Explanation::Served::step);
    const bool is_served = own != story_.batches.end();
    ahead.is_same_model =
        ahead.batch.name == (is_served ? own->batch.name : story_.steps[ahead.step].request.model);
  }
  std::ranges::stable_sort(story_.ahead, std::greater(), [](const Explanation::Ahead& ahead) {
    return std::pair(ahead.is_same_model, ahead.overlap);
  });
}

void Explainer::weigh_shared_prefill() {
  const Step& root = story_.steps[0];
  const std::optional<Nanos> prefill = root.row.phases[Phase::prefill];
  if (!prefill) return;
  std::map<std::optional<uint64_t>, double> taken;
  double all = 0;
  for (const Explanation::Served& served : story_.batches) {
    const RequestBatch& batch = served.batch;
    // Other workers repeat each step.
    if (batch.start >= root.row.phases.tokens.span.start ||
        batch.thread != story_.batches[0].batch.thread)
      continue;
    double weights = 0;
    for (const BatchMember& member : batch.members) weights += static_cast<double>(member.weight);
    for (const BatchMember& member : batch.members) {
      if (member.work != BatchMember::Work::prefill || member.request_id == root.request.id)
        continue;
      const double time =
          static_cast<double>(batch.duration) * static_cast<double>(member.weight) / weights;
      taken[member.number] += time;
      all += time;
    }
  }
  if (taken.empty()) return;
  story_.prefill_shared = static_cast<Nanos>(std::min(all, static_cast<double>(*prefill)));
  story_.prefill_shared_with =
      std::ranges::max_element(taken, {}, [](const auto& each) { return each.second; })->first;
}

void Explainer::find_cause() {
  using enum Phase;
  Nanos most = 0;
  for (size_t i = 0; i < story_.steps.size(); ++i) {
    const Step& step = story_.steps[i];
    const Phases& phases = step.row.phases;
    const auto consider = [&](Phase phase, bool is_all_lost) {
      const Nanos length = phases[phase].value_or(0);
      const Nanos median = step.model != nullptr ? (*step.model)[phase].spread.p50 : 0;
      const Nanos lost = is_all_lost ? length : length - median;
      if (!phases[phase] || lost <= most) return;
      most = lost;
      story_.cause = {i, phase, length, median};
    };
    // How long it should compute depends on its tokens, so only its waits for others can be judged.
    if (phases.tokens.generates()) consider(largest_delay(phases), true);
    if (phases.tokens.generates() || step.model == nullptr) continue;
    for (const Phase phase : {receive, queue, compute, input, infer, output, send, overhead}) {
      if (phase != compute || !phases[infer]) consider(phase, false);
    }
  }
}

}  // namespace skein::questions
