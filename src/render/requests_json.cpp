#include "render/requests_json.hpp"

#include "render/report_json.hpp"

namespace skein::render {
namespace {

using analysis::Explanation;
using analysis::Measure;
using analysis::ModelRow;
using analysis::RequestRow;

Json& write_key(Json& json, const analysis::ModelKey& key) {
  return json.field("model", key.model).field("version", key.version);
}

void write_spread(Json& json, const analysis::Spread& spread) {
  json.field("count", spread.count)
      .field("mean_ns", spread.mean)
      .field("p50_ns", spread.p50)
      .field("p95_ns", spread.p95)
      .field("p99_ns", spread.p99)
      .field("max_ns", spread.max)
      .field("exact_percentiles", spread.exact);
}

void write_measure(Json& json, std::string_view name, const Measure& measure) {
  if (measure.spread.count == 0) return;
  json.key(name).object([&] {
    write_spread(json, measure.spread);
    json.field("slowest_mean_ns", measure.in_slowest).field("middle_mean_ns", measure.in_middle);
  });
}

void write_model(Json& json, const ModelRow& row) {
  write_key(json, row.key)
      .field("protocol", row.key.protocol)
      .field("count", row.count)
      .field("cancelled", row.cancelled)
      .field("incomplete", row.incomplete)
      .field("few_samples", row.has_few_samples());
  for (size_t i = 0; i < phase_count; ++i)
    write_measure(json, name_of(static_cast<Phase>(i)), row.phases[i]);
  write_measure(json, "gpu", row.gpu);
  if (row.between_responses.count == 0) return;
  json.key("between_responses").object([&] { write_spread(json, row.between_responses); });
}

void write_request(Json& json, const RequestRow& row, const TraceInfo& info) {
  json.field("id", row.number).field("pid", row.pid);
  write_key(json, row.key)
      .field("caller_id", row.caller_id)
      .field("start_ns", row.start - info.start)
      .field("gpu_ns", row.gpu);
  for (size_t i = 0; i < phase_count; ++i) {
    const auto phase = static_cast<Phase>(i);
    if (const auto length = row.phases[phase])
      json.field(std::string(name_of(phase)) + "_ns", *length);
  }
}

void write_step(Json& json, const Explanation::Step& step, const TraceInfo& info) {
  const Request& request = step.request;
  write_request(json, step.row, info);
  json.field("parent_id", request.parent_number)
      .field("trace_id", trace_id_of(request))
      .field("own_gpu_ns", request.own_gpu)
      .field("cancelled", request.cancelled)
      .field("incomplete", request.unfinished || request.clipped);
  json.rows("activities", request.activities, [&](const RequestActivity& activity) {
    json.field("name", activity.name).field("time_ns", activity.time - info.start);
    if (activity.args.empty()) return;
    json.key("args").object([&] {
      for (const Arg& arg : activity.args)
        std::visit([&](const auto& value) { json.field(arg.key, value); }, arg.value);
    });
  });
}

Json& write_batch(Json& json, const RequestBatch& batch, const TraceInfo& info) {
  json.field("name", batch.name)
      .field("inferred", batch.inferred)
      .field("start_ns", batch.start - info.start)
      .field("duration_ns", batch.duration)
      .field("gpu_ns", batch.gpu);
  json.rows("members", batch.members, [&](const BatchMember& member) {
    if (member.number) json.field("id", *member.number);
    json.field("weight", member.weight).field("gpu_ns", member.gpu);
  });
  return json;
}

void write_work(Json& json, std::string_view name, const std::vector<Explanation::Work>& rows) {
  json.rows(name, rows, [&](const Explanation::Work& row) {
    json.field("name", row.name)
        .field("kind", row.kind)
        .field("count", row.count)
        .field("time_ns", row.time);
  });
}

}  // namespace

void write_requests(Json& json, const analysis::Report& report) {
  const analysis::RequestFigures& figures = report.requests;
  json.rows("requests", figures.models, [&](const ModelRow& row) { write_model(json, row); });
  json.rows("batches", figures.batches, [&](const analysis::BatchRow& row) {
    json.field("name", row.name)
        .field("inferred", row.inferred)
        .field("count", row.count)
        .field("gpu_ns", row.gpu);
    json.rows("sizes", row.sizes, [&](const auto& size) {
      json.field("size", size.first).field("count", size.second);
    });
  });
  json.rows("slowest_requests", figures.slowest,
            [&](const RequestRow& row) { write_request(json, row, report.info); });
  if (figures.models.empty() && figures.batches.empty()) return;
  json.key("gpu_shares").object([&] {
    json.field("inferred", figures.is_inferred())
        .field("busy_ns", report.busy_time())
        .field("unattributed_ns", figures.gpu.unattributed())
        .field("untraced_members_ns", figures.gpu.of_untraced_members);
    json.rows("models", figures.gpu.models, [&](const auto& share) {
      write_key(json, share.first).field("gpu_ns", share.second);
    });
  });
}

std::string explanation_json(const Explanation& story) {
  Json json;
  const auto id_of = [&](size_t step) { return story.steps[step].request.number; };
  json.object([&] {
    json.field("version", 1).field("abridged", story.is_abridged);
    json.rows("steps", story.steps,
              [&](const Explanation::Step& step) { write_step(json, step, story.info); });
    if (const auto& cause = story.cause) {
      json.key("cause").object([&] {
        json.field("step", id_of(cause->step))
            .field("phase", name_of(cause->phase))
            .field("length_ns", cause->length)
            .field("median_ns", cause->median);
      });
    }
    json.rows("batches", story.batches, [&](const Explanation::Served& served) {
      write_batch(json, served.batch, story.info)
          .field("step", id_of(served.step))
          .field("share_ns", served.share);
    });
    write_work(json, "gpu_ops", story.own_work);
    json.rows("waited_behind", story.ahead, [&](const Explanation::Ahead& ahead) {
      write_batch(json, ahead.batch, story.info)
          .field("step", id_of(ahead.step))
          .field("overlap_ns", ahead.overlap);
    });
    write_work(json, "other_gpu_ops", story.other_work);
    write_findings(json, story.findings);
  });
  return json.text();
}

}  // namespace skein::render
