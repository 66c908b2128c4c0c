// What comes out of the index is what the timeline gives without one.
#include <fmt/core.h>
#include <filesystem>
#include <random>

#include "index/support.hpp"
#include "io/formats.hpp"
#include "support/scripted.hpp"

namespace skein::test {
namespace {

// Makes the tables of whole parcels, as they come from the timeline.
class PlainTables final : public tables::PortionSink {
 public:
  std::map<std::string_view, Rows> rows;

 private:
  void open(const Catalog& catalog) override { context_.emplace(catalog); }
  void close(const Findings& /*findings*/) override {}

  void take(const Parcel& parcel) override {
    add(tables::whole_portion(parcel, kind_of<Zone>()));
    for (size_t kind = 0; kind < kind_count; ++kind) {
      if (kind != kind_of<Zone>()) add(tables::whole_portion(parcel, kind));
    }
  }

  void add(const tables::Portion& portion) {
    for (const tables::Table& table : tables::all_tables()) {
      tables::Cells cells;
      const size_t count = table.fill(portion, *context_, table.all_columns(), cells);
      for (size_t row = 0; row < count; ++row)
        rows[table.name].push_back(line_of(cells, table.columns.size(), row));
    }
  }

  std::optional<tables::Context> context_;
};

// Returns the tables that had rows.
std::set<std::string_view> expect_same_tables(const index::Subject& subject) {
  Feeds feeds;
  for (const std::string& path : subject.paths) feeds.push_back(io::open_trace(path));
  PlainTables plain;
  timeline::replay(feeds, subject.selection, plain);
  std::set<std::string_view> filled;
  for (const char* state : {"as it is built", "from the cache"}) {
    index::Index index(subject);
    for (const tables::Table& table : tables::all_tables()) {
      const Rows rows = scanned(index, table);
      EXPECT_TRUE(rows == plain.rows[table.name]) << table.name << " differs " << state;
      if (!rows.empty()) filled.insert(table.name);
    }
  }
  return filled;
}

TEST(IndexTables, EveryTableIsTheSameWithAndWithoutItUnderCutsAndMerges) {
  const Scratch scratch;
  Scene scene = ensemble_scene();
  scene.parcel().frames = {{.key = 1, .function = "main"}};
  scene.parcel().stacks = {{1, 1}};
  scene.parcel().cpu_samples = {{1, 11, "main", 5, 1000, StackId{1}}};
  scene.parcel().cpu_waits = {{1, 11, "main", 6, 3}};
  scene.save(scratch / "requests.skein");

  std::set<std::string_view> filled;
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    index::Subject subject = {{scratch / "first.skein"}};
    random_sketch(seed).save(subject.paths[0]);
    if (seed % 2 == 0) subject.paths.push_back(scratch / "requests.skein");
    if (seed % 3 == 0) {
      random_sketch(seed + 100).save(scratch / "other.skein");
      subject.paths.push_back(scratch / (seed % 2 == 0 ? "other.json" : "other.pftrace"));
      convert(scratch / "other.skein", subject.paths.back());
    }
    if (seed % 4 == 1) subject.selection.within = "zone " + std::to_string(random() % 8);
    if (seed % 4 == 2) subject.selection.process = "sketch";
    if (seed > 6) subject.selection.from = static_cast<Nanos>(random() % 2'000'000);
    if (seed > 9) subject.selection.to = static_cast<Nanos>(3'000'000 + random() % 2'000'000);
    filled.merge(expect_same_tables(subject));
  }
  EXPECT_EQ(filled.size(), tables::all_tables().size());
}

TEST(IndexTables, RunsThatFillSeveralPortionsAreWhole) {
  const Scratch scratch;
  long_sketch(1, 12'000).save(scratch / "t.skein");
  expect_same_tables({{scratch / "t.skein"}});
}

// The runs of each parcel, with all members of their zones.
class ZoneLines final : public Sink {
 public:
  void begin(const Catalog& /*catalog*/) override {}
  void finish(Findings& /*findings*/) override {}
  void write(const Parcel& parcel) override {
    parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
      lines.push_back(fmt::format("run {} {}", thread, zones.size()));
      for (const Zone& z : zones) {
        lines.push_back(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {}", z.id, z.start,
                                    z.duration, z.elided, z.self, z.parent,
                                    parcel.sites[z.site].name, describe(parcel.args_of(z)), z.depth,
                                    z.began_earlier, z.continues, z.unfinished, z.referenced));
      }
    });
  }

  Rows lines;
};

TEST(IndexTables, AReplayGivesZonesWithTheirAncestors) {
  const Scratch scratch;
  long_sketch(1, 12'000).save(scratch / "t.skein");
  for (const timeline::Selection& selection : {timeline::Selection(), {.within = "ab"}}) {
    index::Index index({{scratch / "t.skein"}, selection});
    ZoneLines direct;
    ZoneLines indexed;
    index.replay(direct, "Reading");
    index.derived().replay(indexed, index::kinds<Zone>);
    EXPECT_GT(direct.lines.size(), 2000);
    EXPECT_TRUE(direct.lines == indexed.lines);
  }
}

TEST(IndexTables, AReportOfARealTraceIsTheSameWithAndWithoutIt) {
  REQUIRE_CORPUS();
  size_t compared = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(in_corpus(""))) {
    if (!entry.is_regular_file() || entry.file_size() > 100'000) continue;
    const Words report = {skein_path(), "report", "--json", entry.path()};
    const Outcome plain = run(report + Words{"--no-cache"});
    if (plain.status != 0) continue;
    EXPECT_TRUE(run(report).out == plain.out) << "when it is first read: " << entry.path();
    EXPECT_TRUE(run(report).out == plain.out) << "from the cache: " << entry.path();
    ++compared;
  }
  EXPECT_GE(compared, 10);
}

}  // namespace
}  // namespace skein::test
