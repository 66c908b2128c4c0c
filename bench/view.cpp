// What `skein view` takes to index a trace and to answer its page, at two sizes.
#include <random>

#include "harness.hpp"
#include "viewer.hpp"

namespace skein::bench {
namespace {

struct ViewFigures {
  Series report_s;
  Series indexing_s;
  Series summing_s;
  Series index_bytes;
  Series first_ms;
  Series zoom_ms;
  Series search_ms;
  Series needle_ns;
  Series mib;
};

// Halves the window down to a microsecond. A scale costs the median of five places.
double slowest_zoom(Viewer& viewer, int64_t duration) {
  std::mt19937_64 random(1);
  double slowest = 0;
  for (int64_t width = duration; width >= 1000; width /= 2) {
    Series places;
    for (int i = 0; i < 5; ++i) {
      const int64_t from = std::uniform_int_distribution<int64_t>(0, duration - width)(random);
      places.add(millis_of([&] { viewer.picture(from, from + width); }));
    }
    slowest = std::max(slowest, places.median());
  }
  return slowest;
}

// Searches for it, zooms in on it, and selects the box that is drawn there.
void find_needle(Viewer& viewer, ViewFigures& figures) {
  simdjson::dom::element found;
  figures.search_ms.add(
      millis_of([&] { found = viewer.ask("search?text=needle&start=0&lane=0&ordinal=0"); }));
  const int64_t lane = found["lane"];
  const int64_t start = found["start"];
  const int64_t end = found["end"];
  figures.needle_ns.add(static_cast<double>(end - start));
  for (const simdjson::dom::element row : viewer.picture(start + 1, end - 1)["lanes"]) {
    if (int64_t{row["id"]} != lane) continue;
    const int64_t ordinal = row["boxes"].at(4);
    const auto selected = viewer.ask(fmt::format("event?lane={}&ordinal={}", lane, ordinal));
    if (std::string_view{selected["name"]} == "needle") return;
    break;
  }
  throw std::runtime_error("the needle cannot be selected");
}

void measure_one(const Session& session, uint64_t zones, ViewFigures& figures) {
  const std::string trace = session.scratch("t.skein");
  const std::string cache = session.scratch("cache");
  run({skein_path(), "record", "-o", trace, "--", workload_path("needle"), std::to_string(zones)});
  figures.report_s.add(run({skein_path(), "report", trace}).wall_ns / 1e9);
  const Usage indexing = Viewer(trace, cache).stop();
  figures.indexing_s.add(indexing.wall_ns / 1e9);
  const auto index_size = std::filesystem::directory_iterator(cache + "/skein/index")->file_size();
  figures.index_bytes.add(static_cast<double>(index_size) / static_cast<double>(zones));

  std::optional<Viewer> opened;
  int64_t duration = 0;
  figures.first_ms.add(millis_of([&] {
    Viewer& viewer = opened.emplace(trace, cache);
    viewer.get("");
    duration = viewer.ask("trace")["duration"];
    viewer.picture(0, duration);
  }));
  // The server sums up the lanes once it is running, and this waits for that.
  figures.summing_s.add(millis_of([&] { opened.value().get("totals?from=0&to=1"); }) / 1000);
  figures.zoom_ms.add(slowest_zoom(opened.value(), duration));
  find_needle(opened.value(), figures);
  opened.value().get(fmt::format("totals?from=0&to={}", duration));
  opened.value().get("flame?weight=zones");
  figures.mib.add(std::max(indexing.peak_mib, opened.value().stop().peak_mib));
}

void measure_view(Session& session) {
  const uint64_t zones = session.scaled(100'000'000);
  Session::note(fmt::format("{} zones of the mix, and a hundredth of them", zones));
  ViewFigures large;
  ViewFigures small;
  session.interleave({[&] { measure_one(session, zones, large); },
                      [&] { measure_one(session, zones / 100, small); }});
  Session::show("The report", large.report_s, "s");
  Session::show("Indexing", large.indexing_s, "s");
  Session::show("Summing up the lanes, once the page is open", large.summing_s, "s");
  Session::show("The lanes, a zone", large.index_bytes, "bytes");
  Session::show("First picture, from the start of the server", large.first_ms, "ms");
  Session::show("  of the hundredth", small.first_ms, "ms");
  Session::show("Slowest zoom", large.zoom_ms, "ms");
  Session::show("  of the hundredth", small.zoom_ms, "ms");
  Session::show("The needle, which was selected", large.needle_ns, "ns");
  Session::show("The search for it", large.search_ms, "ms");
  session.judge("Indexing, over the report", large.indexing_s.median() / large.report_s.median(),
                "x", 2);
  session.judge("First picture, over that of the hundredth",
                large.first_ms.median() / small.first_ms.median(), "x", 2);
  session.judge("Slowest zoom, over that of the hundredth",
                large.zoom_ms.median() / small.zoom_ms.median(), "x", 2);
  session.judge("Memory of the server", large.mib.median(), "MiB", 512);
}

const Benchmark view_benchmark("view", measure_view);

}  // namespace
}  // namespace skein::bench
