// What the index gains and costs, beside the last release that had none. bench/run builds that one,
// and names it in SKEIN_WITHOUT_INDEX.
#include <fmt/core.h>

#include <array>
#include <iterator>
#include <sstream>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw Error(fmt::format("{} is not set", name), "use bench/run");
  return value;
}

// With the cache that the step's earlier commands have left.
Usage warm(const Session& session, const Words& arguments) {
  Words command = {"env", "SKEIN_CACHE_HOME=" + session.scratch("cache")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run(command);
}

struct Question {
  const char* what;
  const char* query;
  Series large;  // in milliseconds
  Series small;
  double without_index = 0;
};

class Queries {
 public:
  explicit Queries(Session& session) : session_(session), zones_(session.scaled(20'000'000)) {}

  void measure() {
    Session::note(fmt::format("{} zones of the mix, and a tenth of them", zones_));
    session_.interleave({[&] { measure_large(); },
                         [&] { measure_narrow(zones_ / 10, &Question::small); },
                         [&] { measure_heap(); }});
    Session::note(fmt::format("Without an index, once: a count {:.0f} ms", count_.without_index));
    for (const Question& question : narrow_) {
      Session::show(question.what, question.large, "ms");
      session_.judge("  over that count", question.large.median() / count_.without_index, "x", 0.1);
      session_.judge("  over the same in a tenth",
                     question.large.median() / question.small.median(), "x", 2);
    }
    Session::show("The first block of memory, of 5 million", first_block_, "ms");
    session_.judge("  over that count", first_block_.median() / count_.without_index, "x", 0.1);
    for (const Question& question : wide_) {
      Session::show(question.what, question.large, "ms");
      session_.judge_at_least("  speed, over that without an index",
                              question.without_index / question.large.median(), "x", 4);
    }
    Session::show("DuckDB groups by name over Arrow", arrow_, "s");
    Session::show("  over Parquet", parquet_, "s");
    session_.judge("  the one over the other", arrow_.median() / parquet_.median(), "x", 3);
  }

 private:
  [[nodiscard]] Usage ask(const std::string& skein, const std::string& query) const {
    return warm(session_, {skein, "sql", trace_, "-q", query});
  }

  void measure_narrow(uint64_t zones, Series Question::*series) {
    record({"mix", zones}, trace_);
    // The id and the thousandth of the time are those of the middle zone.
    std::istringstream middle(
        ask(skein_path(), fmt::format("select id, start_ns, (select dur_ns / 1000 from trace) from "
                                      "zones limit 1 offset {}",
                                      zones / 2))
            .out);
    std::string id;
    int64_t start = 0;
    int64_t length = 0;
    std::getline(middle, id);
    middle >> id >> start >> length;
    for (Question& question : narrow_) {
      const std::string query =
          fmt::format(fmt::runtime(question.query), id, start, start + length);
      (question.*series).add(ask(skein_path(), query).wall_ns / 1e6);
    }
  }

  void measure_large() {
    measure_narrow(zones_, &Question::large);
    const std::string old = variable("SKEIN_WITHOUT_INDEX");
    if (count_.without_index == 0) count_.without_index = ask(old, count_.query).wall_ns / 1e6;
    for (Question& question : wide_) {
      const Usage usage = ask(skein_path(), question.query);
      question.large.add(usage.wall_ns / 1e6);
      if (question.without_index != 0) continue;
      const Usage slow = ask(old, question.query);
      if (slow.out != usage.out)
        throw Error("the two builds differ on " + in_quotes(question.query), "run the tests");
      question.without_index = slow.wall_ns / 1e6;
    }

    const std::string folder = session_.scratch("parquet");
    run({skein_path(), "export", trace_, "--format", "parquet", "-o", folder});
    const std::string source = SKEIN_SOURCE_DIR;
    std::istringstream seconds(
        warm(session_, {"PYTHONPATH=" + source + "/examples", variable("SKEIN_DUCKDB_PYTHON"), "-B",
                        source + "/bench/peers/duckdb_grouping.py",
                        std::string(SKEIN_BUILD_DIR) + "/lib/libskein-io.so", trace_, folder})
            .out);
    for (Series* series : {&arrow_, &parquet_})
      series->add(*std::istream_iterator<double>(seconds));
  }

  void measure_heap() {
    run({skein_path(), "record", "-o", trace_, "--heap", "--", workload_path("heap"),
         std::to_string(session_.scaled(5'000'000))});
    static_cast<void>(ask(skein_path(), "select 1"));
    first_block_.add(ask(skein_path(), "select * from allocations limit 1").wall_ns / 1e6);
  }

  Session& session_;
  uint64_t zones_;
  std::string trace_ = session_.scratch("t.skein");
  Question count_ = {"", "select count(*) from zones"};
  std::array<Question, 4> narrow_ = {{
      {"One id", "select * from zones where id = {0}"},
      {"A thousandth of the time",
       "select count(*), sum(dur_ns) from zones where start_ns between {1} and {2}"},
      {"The ten longest zones", "select * from zones order by dur_ns desc limit 10"},
      {"The first zone", "select * from zones limit 1"},
  }};
  std::array<Question, 2> wide_ = {{
      {"Grouping by name", "select name, count(*), sum(dur_ns) from zones group by name"},
      {"The join to parents",
       "select count(*), sum(p.dur_ns - c.dur_ns) from zones c join zones p on c.parent_id = p.id"},
  }};
  Series first_block_;
  Series arrow_;
  Series parquet_;
};

void measure_building(Session& session) {
  const uint64_t zones = session.scaled(100'000'000);
  Session::note(fmt::format("{} zones of the mix", zones));
  Series old_report;
  Series first;
  Series second;
  Series building;
  Series mib;
  Series bytes;
  const std::string trace = session.scratch("t.skein");
  session.interleave({[&] {
    record({"mix", zones}, trace);
    const Usage built = warm(session, {skein_path(), "sql", trace, "-q", "select 1"});
    building.add(built.wall_ns / 1e9);
    mib.add(built.peak_mib);
    const auto size =
        std::filesystem::directory_iterator(session.scratch("cache/skein/index"))->file_size();
    bytes.add(static_cast<double>(size) / static_cast<double>(zones));
    std::filesystem::remove_all(session.scratch("cache"));
    old_report.add(run({variable("SKEIN_WITHOUT_INDEX"), "report", trace}).wall_ns / 1e9);
    for (Series* series : {&first, &second})
      series->add(warm(session, {skein_path(), "report", trace}).wall_ns / 1e9);
  }});
  Session::show("A report without an index", old_report, "s");
  Session::show("A first report", first, "s");
  session.judge("  over that", first.median() / old_report.median(), "x", 1);
  Session::show("A second report", second, "s");
  session.judge_at_least("  speed, over that without an index",
                         old_report.median() / second.median(), "x", 5);
  Session::show("Building the index", building, "s");
  session.judge("  over a first report", building.median() / first.median(), "x", 2);
  session.judge("  memory", mib.median(), "MiB", 128);
  Session::show("  on disk, a zone", bytes, "bytes");
}

void measure_many_files(Session& session) {
  Session::note("200 ranks of JSON, and 2,000 small files with 1,024 descriptors");
  Series mib;
  session.interleave({[&] {
    const auto files = [&](int count, uint64_t size) {
      Words command = {"sh", "-c", R"(ulimit -n 1024; exec "$0" "$@")", skein_path(), "report"};
      for (int i = 0; i < count; ++i) {
        command.push_back(session.scratch(fmt::format("{}.json", i)));
        run({workload_path("kineto"), command.back(), std::to_string(size), std::to_string(i)});
      }
      return command;
    };
    mib.add(run(files(200, session.scaled(5'000'000))).peak_mib);
    run(files(2000, 1000));
  }});
  session.judge("Memory for the ranks", mib.median(), "MiB", 128);
}

const Benchmark of_queries("queries", [](Session& session) { Queries(session).measure(); });
const Benchmark of_building("index", measure_building);
const Benchmark of_files("files", measure_many_files);

}  // namespace
}  // namespace skein::bench
