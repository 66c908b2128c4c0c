#include "questions/requests/explanation_text.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "model/values.hpp"
#include "questions/requests/wording.hpp"
#include "render/text_page.hpp"

namespace skein::questions {
namespace {

using render::request_key;
using render::Table;
using Step = Explanation::Step;

// "12, 13 and 2 not traced"
std::string members_text(const RequestBatch& batch, EventId without = 0) {
  constexpr size_t most_named = 8;
  std::vector<std::string> named;
  uint64_t others = 0;
  uint64_t untraced = 0;
  for (const BatchMember& member : batch.members) {
    if (!member.number) {
      ++untraced;
    } else if (member.request_id != without) {
      named.size() < most_named ? named.push_back(std::to_string(*member.number)) : void(++others);
    }
  }
  if (others > 0) named.push_back(format_count(others) + " more");
  if (untraced > 0) named.push_back(format_count(untraced) + " not traced");
  return fmt::format("{}", fmt::join(named, ", "));
}

class Story {
 public:
  Story(Page& page, const Explanation& story)
      : story_(story), root_(story.steps[0]), page_(page), bar_width_(page.style().width / 3) {}

  void write(bool shows_tensors) {
    introduce();
    waterfall();
    if (shows_tensors) tensors();
    batches();
    work("GPU work of its batches", "charged", story_.own_work);
    ahead();
    work("Other GPU work while it computed", "overlap", story_.other_work);
    if (story_.is_abridged) page_.paragraph("It has too many steps or batches to list them all.");
    page_.findings(story_.findings);
  }

 private:
  [[nodiscard]] std::string at(Nanos time) const {
    return format_duration(time - root_.request.start);
  }

  void introduce() {
    const Request& request = root_.request;
    std::string text = fmt::format("Request {} to {}", request.number, model_text(root_.row.key));
    if (!request.caller_id.empty())
      text += fmt::format(", \"{}\" to its caller", request.caller_id);
    if (request.parent_number != 0) text += fmt::format(", a step of {}", request.parent_number);
    page_.paragraph(text);
    page_.paragraph(fmt::format("Began {} into the trace; W3C trace {}",
                                format_duration(request.start - story_.info.start),
                                trace_id_of(request)));
    page_.line("");
    const bool generates = root_.row.phases.tokens.generates();
    page_.paragraph(latency_sentence() +
                    (generates ? token_sentences() + delay_sentences() : cause_sentence()));
  }

  [[nodiscard]] std::string token_sentences() const {
    const Phases& phases = root_.row.phases;
    const Tokens& tokens = phases.tokens;
    std::string text;
    if (tokens.prompt) {
      text += " Its prompt had " + format_count(*tokens.prompt, "token");
      text += tokens.cached > 0 ? fmt::format(" ({} cached).", format_count(*tokens.cached)) : ".";
    }
    text += " It made " + format_count(tokens.output, "token");
    if (const auto first = phases[Phase::first_token])
      text += ", the first after " + format_duration(*first);
    if (const auto stall = phases[Phase::longest_stall])
      text += ", and at most " + format_duration(*stall) + " apart";
    return text + ".";
  }

  [[nodiscard]] std::string delay_sentences() const {
    const RequestRow& row = root_.row;
    const Nanos least = std::min(noticeable_delay, row.phases.latency() / 10);
    std::array by_length = delays;
    const auto length = [&](Phase phase) { return row.phases[phase].value_or(0); };
    std::ranges::stable_sort(by_length, std::greater(), length);
    std::string text;
    for (const Phase phase : by_length) {
      if (length(phase) <= least) break;
      const std::string time = format_duration(length(phase));
      if (phase == Phase::queue) {
        text += fmt::format(" It queued for {}.", time);
      } else if (phase == Phase::preempted) {
        text += fmt::format(" It was preempted {}, for {}.",
                            format_count(row.phases.tokens.preemptions, "time"), time);
      } else {
        text += fmt::format(
            " The prompts of others held its decoding up for {}, of which {} was {}.", time,
            format_duration(std::min(row.held_by.time, length(phase))), holder_text(row));
      }
    }
    if (story_.prefill_shared > least) {
      const std::optional<uint64_t> other = story_.prefill_shared_with;
      text += fmt::format(
          " Of its prefill, {} went to other prompts in the same steps, most to {}.",
          format_duration(story_.prefill_shared),
          other ? fmt::format("that of request {}", *other) : "ones that were not traced");
    }
    // Without its steps nothing is known of what else the server did, and a stall may have any
    // cause.
    const bool is_known = row.phases[Phase::queue] && row.phases[Phase::held_up] &&
                          length(Phase::longest_stall) < noticeable_delay;
    return text.empty() && is_known ? " It hardly waited for other requests." : text;
  }

  [[nodiscard]] std::string latency_sentence() const {
    const Request& request = root_.request;
    std::string_view verb = "took";
    if (request.unfinished || request.clipped) verb = "is incomplete; the trace has its first";
    if (request.clipped) verb = "is incomplete; the trace has";
    if (request.cancelled) verb = "was cancelled after";
    std::string text = fmt::format("It {} {}", verb, format_duration(root_.row.phases.latency()));
    if (request.gpu > 0) text += fmt::format(", with {} of GPU time", format_duration(request.gpu));
    if (request.cpu > 0) text += fmt::format(", with {} of CPU time", format_duration(request.cpu));
    if (root_.model == nullptr || root_.model->count < 2) return text + ".";
    return text + fmt::format(". The median of {} is {}.", format_count(root_.model->count),
                              format_duration((*root_.model)[Phase::latency].spread.p50));
  }

  [[nodiscard]] std::string cause_sentence() const {
    if (!story_.cause || root_.model == nullptr) return "";
    if (root_.row.phases.latency() <= (*root_.model)[Phase::latency].spread.p50) return "";
    const Explanation::Cause& cause = *story_.cause;
    std::string text = fmt::format(" It lost the most in {}", phase_text(cause.phase));
    if (cause.step != 0)
      text += fmt::format(" of its step {}", model_text(story_.steps[cause.step].row.key));
    text += fmt::format(": {} against a median of {}.", format_duration(cause.length),
                        format_duration(cause.median));
    return text + wait_sentence(cause) + work_sentence(cause);
  }

  [[nodiscard]] std::string wait_sentence(const Explanation::Cause& cause) const {
    const bool is_queue = cause.phase == Phase::queue;
    const auto first = std::ranges::find_if(story_.ahead, [&](const Explanation::Ahead& ahead) {
      const bool accounts = ahead.is_between && ahead.overlap >= (cause.length - cause.median) / 4;
      return ahead.step == cause.step && (is_queue ? !ahead.is_between : accounts);
    });
    if (first == story_.ahead.end())
      return is_queue ? " No other batch was traced in that time." : "";
    return fmt::format(" For {} of that {} a batch of {} (requests: {}).",
                       format_duration(first->overlap),
                       first->is_same_model ? "it was behind" : "its process ran",
                       first->batch.name, members_text(first->batch));
  }

  // Names GPU work only where that can account for most of the loss.
  [[nodiscard]] std::string work_sentence(const Explanation::Cause& cause) const {
    if (cause.phase < Phase::compute || cause.phase > Phase::output) return "";
    const auto accounts = [&](const std::vector<Explanation::Work>& rows) {
      return !rows.empty() && rows[0].time >= (cause.length - cause.median) / 2;
    };
    std::string text;
    if (accounts(story_.own_work)) {
      text += fmt::format(" Its batches spent {} in {}.", format_duration(story_.own_work[0].time),
                          story_.own_work[0].name);
    }
    if (accounts(story_.other_work)) {
      text += fmt::format(" For {} the GPU also ran {} for others.",
                          format_duration(story_.other_work[0].time), story_.other_work[0].name);
    }
    return text;
  }

  [[nodiscard]] std::string bar(Nanos start, Nanos end, char ink) const {
    const auto column = [&](Nanos time) {
      const double share = static_cast<double>(time - root_.request.start) /
                           static_cast<double>(std::max<Nanos>(root_.request.duration, 1));
      return static_cast<size_t>(std::clamp(share, 0.0, 1.0) * static_cast<double>(bar_width_ - 1));
    };
    return std::string(column(start), ' ') + std::string(column(end) - column(start) + 1, ink);
  }

  void waterfall() {
    constexpr size_t deepest_indent = 8;
    std::vector<Table::Row> rows;
    const auto add = [&](size_t depth, std::string_view name, Nanos start, Nanos end, char ink) {
      rows.push_back(
          {{std::string(2 * std::min(depth, deepest_indent), ' ') + std::string(name), at(start),
            format_duration(end - start), bar(start, end, ink)},
           lead_to(start, end - start).of(ink == '=' ? Lead::Kind::requests : Lead::Kind::phases)});
    };
    // The phases of a parent go between its steps, in order of time.
    std::vector<std::span<const Stretch>> left;  // by depth
    const auto add_phases_until = [&](Nanos time) {
      for (auto& phases = left.back(); !phases.empty() && phases[0].start <= time;
           phases = phases.subspan(1)) {
        add(left.size(), phases[0].name, phases[0].start, phases[0].end, '#');
      }
    };
    const auto leave_to = [&](size_t depth) {
      for (; left.size() > depth; left.pop_back()) add_phases_until(time_limit);
    };
    for (const Step& step : story_.steps) {
      const Request& request = step.request;
      leave_to(step.depth);
      if (!left.empty()) add_phases_until(request.start);
      add(step.depth, fmt::format("{} #{}", model_text(step.row.key), request.number),
          request.start, request.end(), '=');
      left.emplace_back(step.stretches);
    }
    leave_to(0);
    page_.list("", "Waterfall", rows, [](Fields& row, const Table::Row& made) {
      row.columns = {{"step", Kind::name}, {"at"}, {"length"}, {"", Kind::bar, 1}};
      row.cells = made.cells;
      row.lead = made.lead;
    });
  }

  void tensors() {
    std::vector<std::pair<uint64_t, const RequestActivity*>> rows;
    for (const Step& step : story_.steps) {
      for (const RequestActivity& activity : step.request.activities) {
        if (activity.kind == ActivityKind::tensor)
          rows.emplace_back(step.request.number, &activity);
      }
    }
    page_.list("", "Tensors", rows, [](Fields& row, const auto& tensor) {
      const auto text = [&](std::string_view key) { return text_of(tensor.second->args, key); };
      row.cell("id", std::to_string(tensor.first))
          .word("", {"activity", 2}, tensor.second->name)
          .name("", "tensor", text("name"))
          .name("", "type", text("dtype"))
          .name("", "shape", text("shape"))
          .name("", {"memory", 3}, text("memory"))
          .name("", {"data", 1}, text("data"));
    });
  }

  // To the batch, and to its members other than that step.
  [[nodiscard]] Lead lead_of(const RequestBatch& batch, size_t step) const {
    constexpr size_t most = 64;
    const Step& own = story_.steps[step];
    Lead lead = lead_to(batch.start, batch.duration).of(Lead::Kind::batches);
    for (const BatchMember& member : batch.members) {
      if (member.number && member.request_id != own.request.id && lead.requests.size() < most)
        lead.requests.push_back(request_key(own.row.pid, *member.number));
    }
    return lead;
  }

  void batches() {
    page_.list("", "Its batches", story_.batches,
               [&](Fields& row, const Explanation::Served& served) {
                 const RequestBatch& batch = served.batch;
                 row.name("", "batch", batch.name)
                     .cell({"at", 2}, at(batch.start))
                     .time("", {"length", 1}, batch.duration)
                     .count("", "size", batch.members.size())
                     .time("", unless_zero("GPU time"), batch.gpu)
                     .cell("its share", batch.gpu == 0 ? "" : format_duration(served.share))
                     .name("", "mates", members_text(batch, story_.steps[served.step].request.id))
                     .leads_to(lead_of(batch, served.step));
               });
    if (std::ranges::any_of(story_.batches, [](auto& served) { return served.batch.inferred; }))
      page_.note(inference_note);
  }

  void ahead() {
    page_.list("", "Batches that ran while it waited", story_.ahead,
               [&](Fields& row, const Explanation::Ahead& ahead) {
                 row.name("", "batch", ahead.batch.name)
                     .cell({"at", 2}, at(ahead.batch.start))
                     .time("", "overlap", ahead.overlap)
                     .time("", unless_zero({"GPU time", 1}), ahead.batch.gpu)
                     .name("", "requests", members_text(ahead.batch))
                     .leads_to(lead_of(ahead.batch, ahead.step));
               });
  }

  void work(std::string_view title, const char* time, const std::vector<Explanation::Work>& rows) {
    page_.list("", title, rows, [&](Fields& row, const Explanation::Work& work) {
      row.name("", "operation", work.name)
          .word("", {"kind", 1}, work.kind)
          .count("", "count", work.count)
          .time("", time, work.time)
          .leads_to(lead_to(Lead::Kind::operations, work.name, static_cast<double>(work.time))
                        .within(work.longest_at, work.longest));
    });
  }

  const Explanation& story_;
  const Step& root_;
  Page& page_;
  size_t bar_width_;
};

}  // namespace

void write_explanation(Page& page, const Explanation& story, bool shows_tensors) {
  Story(page, story).write(shows_tensors);
}

std::string explanation_text(const Explanation& story, const render::TextStyle& style) {
  render::TextPage page(style);
  write_explanation(page, story);
  return page.text();
}

}  // namespace skein::questions
