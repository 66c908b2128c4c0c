// One request, read from the stretch of the trace in which it lies.
#include "questions/report.hpp"
#include "questions/requests/explanation_text.hpp"
#include "render/json_page.hpp"
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

using questions::Explanation;

// All that the key may mean. The Explainer picks among them.
std::vector<Found> candidates_for(const LaneFile& file, std::string_view key) {
  constexpr size_t most = 5000;
  std::vector<Found> candidates;
  for (const std::string_view name : {key, key.substr(key.find(':') + 1)}) {
    for (const ArrowRecord& record : file.arrows_of(ArrowRecord::id_of_name(name), most)) {
      if (record.kind != ArrowRecord::Kind::is_named) continue;
      if (const std::optional<Item> item = file.item_at(record.place))
        candidates.push_back({*item, record.place});
    }
  }
  return candidates;
}

void write_tokens(render::Json& json, const Explanation& story) {
  const Request& request = story.steps[0].request;
  const Nanos origin = story.info.start;
  std::vector<Burst> bursts;
  for_each_burst(request, [&](const Burst& burst) { bursts.push_back(burst); });
  json.rows("bursts", bursts, [&](const Burst& burst) {
    json.field("start", (burst.gap ? burst.time - *burst.gap : request.start) - origin)
        .field("end", burst.time - origin)
        .field("tokens", burst.tokens)
        .field("averaged", burst.is_averaged);
  });
  if (bursts.empty()) return json.key("steps").array([] {});

  const auto write_step = [&](const RequestBatch& batch, std::string_view work) {
    const bool has_other_prompt = std::ranges::any_of(batch.members, [&](const BatchMember& each) {
      return each.work == BatchMember::Work::prefill && each.request_id != request.id;
    });
    json.object([&] {
      json.field("start", batch.start - origin)
          .field("end", batch.end() - origin)
          .field("work", work)
          .field("size", batch.members.size())
          .field("otherPrompt", has_other_prompt);
    });
  };
  json.key("steps").array([&] {
    for (const Explanation::Served& served : story.batches) {
      const auto own =
          std::ranges::find(served.batch.members, request.id, &BatchMember::request_id);
      const bool is_prefill =
          own != served.batch.members.end() && own->work == BatchMember::Work::prefill;
      write_step(served.batch, is_prefill ? "prefill" : "decode");
    }
    for (const Explanation::Ahead& ahead : story.ahead) write_step(ahead.batch, "others");
  });
}

}  // namespace

std::string story_json(const Asking& ask) {
  const std::string key = ask.text("key");
  const std::vector<Found> candidates = candidates_for(ask.file, key);
  const std::string image = ask.file.image_of_requests();
  ByteReader in(image);
  Arena arena;
  questions::Explainer explainer(
      key, image.empty() ? questions::report_on(ask.trace.index, {.investigates = false}).requests
                         : index::ImageReader(in, arena).get<questions::RequestFigures>());
  const Nanos origin = ask.file.origin();
  const auto is_of_use = [&](TimeRange stretch) {
    return explainer.is_of_use(stretch) || std::ranges::any_of(candidates, [&](const Found& each) {
             return stretch.touches({origin + each.item.start, origin + each.item.end()});
           });
  };
  ask.trace.index.derived().replay(explainer, index::kinds<Request, RequestBatch, GpuOp>,
                                   is_of_use);

  const Explanation& story = explainer.explanation();
  const Explanation::Step& root = story.steps[0];
  const std::string own_key = render::request_key(root.row.pid, root.request.number);
  Records records(ask.file);
  const auto own = std::ranges::find(candidates, own_key, [&](const Found& each) {
    return records.details(each.item.details).request;
  });
  render::Json json;
  json.object([&] {
    json.field("key", own_key)
        .field("track", own == candidates.end() ? 0 : ask.file.lane(own->place.lane)->track)
        .field("start", root.request.start - origin)
        .field("end", root.request.end() - origin);
    write_tokens(json, story);
    json.key("parts").literal(render::json_page(origin, [&](render::Page& page) {
      questions::write_explanation(page, story, !ask.is_for_export);
    }));
  });
  return json.text();
}

}  // namespace skein::view
