// What the section on requests adds for those that generate tokens.
#include <fmt/format.h>

#include "base/units.hpp"
#include "questions/requests/wording.hpp"

namespace skein::questions {
namespace {

std::string rate_text(double tokens_a_second) {
  if (tokens_a_second < 100) return fmt::format("{:.1f}", tokens_a_second);
  return format_count(static_cast<uint64_t>(std::min(tokens_a_second + 0.5, 1e18)));
}

std::string counts_text(const Generation& sums) {
  std::vector<std::string> sentences;
  if (sums.is_sampled)
    sentences.emplace_back("Only some requests were traced, so the server's rates are unknown.");
  if (sums.prompts > 0) {
    const std::string which =
        sums.prompts == sums.requests
            ? "Prompts"
            : fmt::format("The prompts of {} of them", format_count(sums.prompts));
    const std::string cached =
        sums.cached_tokens > 0 ? fmt::format(" ({} cached)", format_count(sums.cached_tokens)) : "";
    sentences.push_back(
        fmt::format("{} had {}{}.", which, format_count(sums.prompt_tokens, "token"), cached));
  }
  if (sums.output_tokens > 0) {
    const std::string rate =
        fmt::format(", or {} a second while it had requests", rate_text(sums.tokens_a_second()));
    sentences.push_back(fmt::format("It made {}{}.", format_count(sums.output_tokens, "token"),
                                    sums.is_sampled ? " for them" : rate));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace

std::string holder_text(const RequestRow& row) {
  const Holder& holder = row.held_by;
  if (holder.thread == 0) return "the prompts of requests that were not traced";
  const std::string id = row.holder_pid == row.pid
                             ? std::to_string(holder.number)
                             : render::request_key(row.holder_pid, holder.number);
  if (holder.prompt_tokens == 0) return "the prompt of request " + id;
  return fmt::format("the prompt of request {} ({})", id,
                     format_count(holder.prompt_tokens, "token"));
}

std::string delay_text(const RequestRow& row) {
  const Phase phase = largest_delay(row.phases);
  const std::string time = format_duration(row.phases[phase].value_or(0));
  if (phase == Phase::queue) return "queued for " + time;
  if (phase == Phase::preempted) return "preempted for " + time;
  return fmt::format("held up for {} by {}", format_duration(row.held_by.time), holder_text(row));
}

void write_generation(Page& page, const ModelRow& model) {
  const Generation& sums = model.generation;
  page.object("tokens", [&] {
    page.field("prompt", sums.prompt_tokens)
        .field("cached", sums.cached_tokens)
        .field("output", sums.output_tokens)
        .field("preemptions", sums.preemptions)
        .field("in_flight_ns", sums.in_flight)
        .field("gpu_ns_per_thousand", sums.for_a_thousand(sums.gpu))
        .field("cpu_ns_per_thousand", sums.for_a_thousand(sums.cpu))
        .field("averaged", sums.is_averaged)
        .field("sampled", sums.is_sampled);
    if (!sums.is_sampled) page.field("output_per_second", sums.tokens_a_second());
  });
  std::string text = counts_text(sums);
  if (const Nanos time = sums.gpu > 0 ? sums.gpu : sums.cpu; time > 0 && sums.output_tokens > 0) {
    text += fmt::format(" A thousand took {} of {} time, prompts included.",
                        format_duration(sums.for_a_thousand(time)), sums.gpu > 0 ? "GPU" : "CPU");
  }
  if (sums.preemptions > 0)
    text += fmt::format(" Requests were preempted {}.", format_count(sums.preemptions, "time"));
  if (sums.is_averaged)
    text += " The times between tokens are each request's mean, since the trace has no more.";
  page.note(text);
}

void write_delayed(Page& page, const Report& report) {
  constexpr size_t few = 5;
  const std::vector<RequestRow>& all = report.requests.delayed;
  // People are spared those whose wait nobody would notice.
  const std::vector<RequestRow> rows = page.without(all, [](const RequestRow& row) {
    return delay_of(row.phases) < std::min(noticeable_delay, row.phases.latency() / 10);
  });
  page.list("delayed_requests", "Requests that waited longest for others",
            std::span(rows).first(page.style().rows.room_for(rows.size(), few)),
            [&](Fields& row, const RequestRow& request) {
              const Phases& phases = request.phases;
              write_request_fields(page, request, report.info);
              row.field("delay", name_of(largest_delay(phases)))
                  .cell("id", id_among(request, all))
                  .time("", {"latency", 2}, phases.latency())
                  .time("", unless_zero({"first token", 1}), phases[Phase::first_token].value_or(0))
                  .time("", unless_zero({"longest stall", 3}),
                        phases[Phase::longest_stall].value_or(0))
                  .word("", "mostly", delay_text(request))
                  .leads_to({.requests = {render::request_key(request.pid, request.number)},
                             .amount = static_cast<double>(delay_of(phases))});
            });
}

void write_load(Page& page, const Report& report) {
  const bool is_sampled = std::ranges::any_of(
      report.requests.models, [](const ModelRow& model) { return model.generation.is_sampled; });
  page.list("load", "Load over time", report.requests.load, [&](Fields& row, const LoadRow& load) {
    const auto length = static_cast<double>(std::max<Nanos>(load.length, 1));
    const double rate = 1e9 * load.output_tokens / length;
    row.time("start_ns", "from", load.start - report.info.start)
        .field("duration_ns", load.length)
        .field("mean_batch_size", load.mean_step())
        .cell("mean batch size", fmt::format("{:.1f}", load.mean_step()))
        .count("max_batch_size", {"max", 1}, load.largest_step)
        .leads_to(lead_to(load.start, load.length, load.mean_step()));
    if (is_sampled) return;
    row.field("mean_queued", load.queued_ns / length)
        .cell({"mean queue", 2}, fmt::format("{:.1f}", load.queued_ns / length))
        .field("output_per_second", rate)
        .cell("tokens a second", rate_text(rate));
  });
}

}  // namespace skein::questions
