// What each answer of `skein view` takes once the index is built, and an update of a live trace.
#include <cmath>
#include <thread>

#include "harness.hpp"
#include "viewer.hpp"

namespace skein::bench {
namespace {

using Questions = std::vector<std::pair<std::string, std::string>>;  // a title, and a path

Words recording(const std::string& trace, const std::string& kinds, uint64_t events) {
  return {skein_path(),          "record", "-o", trace, "--", workload_path("game"), kinds,
          std::to_string(events)};
}

Questions questions_for(Viewer& viewer) {
  const int64_t duration = viewer.ask("trace")["duration"];
  const std::string whole = fmt::format("from=0&to={}", duration);
  const std::string part = fmt::format("from={}&to={}", duration / 7, duration / 7 * 5);
  const std::string zone = viewer.place_of("longest?role=zones&name=site 190");
  const std::string frame = viewer.place_of("longest?role=frames");
  const std::string request(viewer.ask("longest?role=requests")["request"]);
  const int64_t model = viewer.ask("request?key=" + request)["track"];
  const std::string search = "search?start=0&lane=0&ordinal=0&text=";
  return {
      {"The report", "report"},
      {"A picture of all", "picture?cells=1000&" + whole},
      {"  with the matches of a name", "picture?cells=1000&search=site 19&" + part},
      {"  with those of an argument", "picture?cells=1000&search=boss&" + part},
      {"The bars of the frames", "bars?cells=1000&role=frames&name=frame&" + whole},
      {"The slowest frame", "slowest?role=frames&" + part},
      {"That frame against a typical one", "contrast?" + frame},
      {"A zone", "event?" + zone},
      {"All of its name", "instances?" + zone},
      {"The longest of a name", "longest?name=site 190&" + part},
      {"A search for a rare argument", search + "boss"},
      {"A search that finds nothing", search + "nowhere"},
      {"The totals of a range", "totals?" + part},
      {"A flame graph of zones", "flame?weight=zones"},
      {"  of a range, inverted", "flame?weight=zones&shape=inverted&" + part},
      {"  of a function's callers", "flame?weight=zones&shape=callers&function=site 190"},
      {"  of kernels", "flame?weight=kernels&" + part},
      {"  of wall time", "flame?weight=wall&" + part},
      {"  of allocations in a range", "flame?weight=allocated&" + part},
      {"  of leaks", "flame?weight=leaked"},
      {"Memory over time", "memory"},
      {"  at a moment", fmt::format("live?time={}", duration / 7 * 5)},
      {"  at its peak", "live?at=peak&pool=0"},
      {"  at the end", "live?at=end"},
      {"The latencies of a model", fmt::format("latencies?track={}", model)},
      {"The story of a request", "request?key=" + request},
  };
}

void measure_answers(Session& session) {
  const uint64_t events = session.scaled(100'000'000);
  Session::note(fmt::format("{} events: zones, allocations, kernels, frames and requests", events));
  const std::string trace = session.scratch("t.skein");
  run(recording(trace, "all", events));
  const double report_ms = run({skein_path(), "report", trace}).wall_ns / 1e6;

  std::optional<Viewer> opened;
  const auto show_once = [](std::string_view what, double millis) {
    Series once;
    once.add(millis / 1000);
    Session::show(what, once, "s");
  };
  show_once("The report", report_ms);
  show_once("Indexing", millis_of([&] { opened.emplace(trace, session.scratch("cache")); }));
  Viewer& viewer = opened.value();
  show_once("  and the chapters", millis_of([&] { viewer.get("totals?from=0&to=1"); }));
  show_once("  and the tables and the ledger", millis_of([&] { viewer.get("memory"); }));

  double slowest = 0;
  for (const auto& question : questions_for(viewer)) {
    Series millis;
    for (int i = 0; i < 3; ++i) millis.add(millis_of([&] { viewer.get(question.second); }));
    Session::show(question.first, millis, "ms");
    slowest = std::max(slowest, millis.median());
  }
  session.judge("The slowest answer", slowest, "ms", std::max(300., std::floor(report_ms / 10)));
  session.judge("Memory of the server", viewer.stop().peak_mib, "MiB", 512);
}

// With a zone selected, while the program goes on at a hundred frames a second.
Series update_millis(const Session& session, const std::string& kinds, uint64_t events) {
  const std::string trace = session.scratch(kinds + std::to_string(events) + ".skein");
  Words command = recording(trace, kinds, events);
  command.emplace_back("linger");
  Running recorder(command);
  (void)recorder.first_line();
  // An update reads the last second again, and the program has made its events in about that time.
  std::this_thread::sleep_for(std::chrono::seconds(2));
  Series millis;
  {
    Viewer viewer(trace, session.scratch("cache"));
    const std::string zone = viewer.place_of("longest?role=zones&name=site 190");
    // The first ones settle what has been recorded so far.
    for (int64_t known = 0; known < 7;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      int64_t generation = 0;
      const double indexing = millis_of([&] { generation = viewer.ask("status")["generation"]; });
      if (std::exchange(known, generation) == generation) continue;
      const double answering = millis_of([&] {
        viewer.picture(0, viewer.ask("trace")["duration"]);
        viewer.get("event?" + zone);
        viewer.get("instances?" + zone);
      });
      if (generation > 2) millis.add(indexing + answering);
    }
  }
  recorder.stop();
  return millis;
}

void measure_updates(Session& session) {
  const uint64_t events = session.scaled(20'000'000);
  for (const auto& [kinds, title] : {std::pair("frames", "zones and frames"),
                                     {"all", "also kernels, allocations and requests"}}) {
    Session::note(fmt::format("{} events so far: {}", events, title));
    const Series large = update_millis(session, kinds, events);
    const Series small = update_millis(session, kinds, events / 10);
    Session::show("An update", large, "ms");
    Session::show("  after a tenth of them", small, "ms");
    session.judge("An update, over that after a tenth", large.median() / small.median(), "x", 2);
  }
}

const Benchmark of_answers("view-answers", measure_answers);
const Benchmark of_updates("view-live", measure_updates);

}  // namespace
}  // namespace skein::bench
