#include "questions/requests/explanation_text.hpp"
#include "questions/requests/wording.hpp"

namespace skein::questions {
namespace {

void write_step(Page& page, const Explanation::Step& step, const TraceInfo& info) {
  const Request& request = step.request;
  write_request_fields(page, step.row, info);
  page.field("parent_id", request.parent_number)
      .field("trace_id", trace_id_of(request))
      .field("own_gpu_ns", request.own_gpu)
      .field("cancelled", request.cancelled)
      .field("incomplete", request.unfinished || request.clipped);
  page.each("activities", request.activities, [&](const RequestActivity& activity) {
    page.field("name", activity.name).field("time_ns", activity.time - info.start);
    if (activity.args.empty()) return;
    page.object("args", [&] {
      for (const Arg& arg : activity.args)
        std::visit([&](const auto& value) { page.field(arg.key, value); }, arg.value);
    });
  });
}

Page& write_batch(Page& page, const RequestBatch& batch, const TraceInfo& info) {
  page.field("name", batch.name)
      .field("inferred", batch.inferred)
      .field("start_ns", batch.start - info.start)
      .field("duration_ns", batch.duration)
      .field("gpu_ns", batch.gpu);
  page.each("members", batch.members, [&](const BatchMember& member) {
    if (member.number) page.field("id", *member.number);
    page.field("weight", member.weight).field("gpu_ns", member.gpu);
  });
  return page;
}

void write_work(Page& page, std::string_view name, const std::vector<Explanation::Work>& rows) {
  page.each(name, rows, [&](const Explanation::Work& row) {
    page.field("name", row.name)
        .field("kind", row.kind)
        .field("count", row.count)
        .field("time_ns", row.time);
  });
}

}  // namespace

std::string explanation_json(const Explanation& story) {
  const auto id_of = [&](size_t step) { return story.steps[step].request.number; };
  return render::script_page([&](Page& page) {
    page.field("abridged", story.is_abridged);
    page.each("steps", story.steps,
              [&](const Explanation::Step& step) { write_step(page, step, story.info); });
    if (const auto& cause = story.cause) {
      page.object("cause", [&] {
        page.field("step", id_of(cause->step))
            .field("phase", name_of(cause->phase))
            .field("length_ns", cause->length)
            .field("median_ns", cause->median);
      });
    }
    page.each("batches", story.batches, [&](const Explanation::Served& served) {
      write_batch(page, served.batch, story.info)
          .field("step", id_of(served.step))
          .field("share_ns", served.share);
    });
    write_work(page, "gpu_ops", story.own_work);
    page.each("waited_behind", story.ahead, [&](const Explanation::Ahead& ahead) {
      write_batch(page, ahead.batch, story.info)
          .field("step", id_of(ahead.step))
          .field("overlap_ns", ahead.overlap);
    });
    write_work(page, "other_gpu_ops", story.other_work);
    page.findings(story.findings);
  });
}

}  // namespace skein::questions
