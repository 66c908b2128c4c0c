// The names that programs and scripts rely on. The lists beside this file only ever grow; a name
// that is missing from one fails too, so that none is promised by accident or forgotten.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>
#include <sstream>

#include "formats/foreign_samples.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {
namespace {

using Names = std::set<std::string>;

Names first_cells(const std::string& text) {
  Names names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) names.insert(line.substr(0, line.find('\t')));
  return names;
}

void expect_listed(const std::string& list, const Names& present) {
  const Names promised = first_cells(read_file(in_source("tests/compat/" + list)));
  for (const std::string& name : promised) EXPECT_TRUE(present.contains(name)) << "gone: " << name;
  for (const std::string& name : present)
    EXPECT_TRUE(promised.contains(name)) << "add to " << list << ": " << name;
}

Names offered_after(const Words& words) {
  return first_cells(run(Words{skein_path(), "complete"} + words).out);
}

void add_paths(const nlohmann::json& value, const std::string& path, Names& paths) {
  if (!value.is_structured()) return void(paths.insert(path));
  for (const auto& [key, member] : value.items())
    add_paths(member, path + (value.is_array() ? "[]" : "." + key), paths);
}

std::string whole_trace() {
  return in_source("tests/compat/release-1/whole.skein");
}

// These two have what that trace lacks.
constexpr const char* streamed_request = R"([{"id": 1, "model_name": "m", "model_version": 1},
  {"id": 1, "timestamps": [{"name": "REQUEST_START", "ns": 10},
    {"name": "INFER_RESPONSE_COMPLETE", "ns": 20}, {"name": "INFER_RESPONSE_COMPLETE", "ns": 30},
    {"name": "REQUEST_END", "ns": 40}]},
  {"id": 1, "activity": "TENSOR_QUEUE_INPUT",
   "tensor": {"name": "in", "data": "1", "shape": "1", "dtype": "INT32"}}])";

std::string saved_rank(const Scratch& scratch, int rank) {
  Sketch trace;
  trace.info.host = "node" + std::to_string(rank);
  trace.properties = {{"rank", std::to_string(rank)}};
  for (Nanos start = 0; start < 24'000; start += 1000)
    trace.kernel(start + 10, start + 900, "ncclKernel_AllReduce",
                 trace.zone(start, start + 5, "launch"));
  trace.parcel().gpu_ranges.push_back({.id = trace.new_id(),
                                       .queue = 1,
                                       .kind = GpuRangeKind::label,
                                       .name = "step",
                                       .duration = 900});
  trace.begin(24'000, "never ends");
  const std::string path = scratch / ("rank" + std::to_string(rank) + ".skein");
  trace.save(path);
  return path;
}

std::string saved_growth(const Scratch& scratch) {
  Sketch trace;
  for (uint64_t block = 1; block <= 100; ++block) {
    const Nanos time = static_cast<Nanos>(block) * 10'000'000;
    trace.zone(time, time + 2, "keep");
    trace.parcel().allocations.push_back(
        {1, AllocationKind::allocate, heap_pool, time + 1, 0, block, 1 << 20});
  }
  trace.save(scratch / "growth.skein");
  return scratch / "growth.skein";
}

std::string saved_outlier(const Scratch& scratch) {
  Sketch trace;
  for (Nanos start = 0; start < 20'000; start += 1000) {
    trace.kernel(start, start == 19'000 ? 9'000'000 : start + 900, "gemm");
    trace.parcel().gpu_ops.back().args = trace.parcel().keep(std::array{Arg{"flops", int64_t{64}}});
  }
  trace.save(scratch / "outlier.skein");
  return scratch / "outlier.skein";
}

std::string saved_wait_and_failure(const Scratch& scratch) {
  Sketch trace;
  trace.kernel(20, 900, "produce", trace.zone(0, 10, "cudaLaunchKernel"));
  trace.parcel().queue_waits.push_back({2, 1, 35, 20});
  trace.kernel(904, 2000, "consume", trace.zone(40, 50, "cudaLaunchKernel"), 2);
  trace.zone(60, 70, "cudaMalloc");
  Parcel& parcel = trace.parcel();
  trace.next_parcel();
  parcel.zones.back().args =
      parcel.add_zone_args(parcel.keep(std::array{Arg{"error", int64_t{2}}}));
  trace.save(scratch / "wait.skein");
  return scratch / "wait.skein";
}

TEST(Interface, ExportedSymbols) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer adds its own";
  Names present;
  for (const char* library : {"lib/libskein.so.1", "lib/libskein-io.so.1"}) {
    const auto listed =
        run({"nm", "-D", "--defined-only", "--format=just-symbols", in_build(library)});
    EXPECT_EQ(listed.err, "");
    present.merge(first_cells(listed.out));
  }
  expect_listed("symbols.txt", present);
}

TEST(Interface, CommandsOptionsAndTheirWords) {
  Names present;
  for (const std::string& command : offered_after({""})) {
    for (const std::string& option : offered_after({command, "--"})) {
      const std::string start = (command + " ").append(option);
      present.insert(start);
      for (const std::string& word : offered_after({command, option, ""})) {
        if (!word.starts_with(':')) present.insert((start + " ").append(word));
      }
    }
  }
  for (const std::string& action : offered_after({"ctl", "trace.skein", ""}))
    present.insert("ctl FILE " + action);
  expect_listed("options.txt", present);
}

TEST(Interface, MembersOfJson) {
  const Scratch scratch;
  const std::string trace = whole_trace();
  const std::string gpu = in_source("tests/compat/release-2/gpu.skein");
  const std::string tokens = in_source("tests/compat/release-2/tokens.skein");
  const std::string stream = scratch / "stream.json";
  write_file(stream, streamed_request);
  const std::string snapshot = scratch / "snapshot.pickle";
  write_file(snapshot, memory_snapshot());
  const std::string killed = scratch / "killed.skein";
  run({skein_path(), "record", "-o", killed, "--", "sh", "-c", "kill -KILL $$"});
  Names present;
  for (const auto& [name, words] : std::vector<std::pair<std::string, Words>>{
           {"report ", {"report", trace}},
           {"report ", {"report", gpu}},
           {"report ", {"report", gpu, "--section", "by-shape"}},
           {"report ", {"report", tokens}},
           {"report ", {"report", in_source("tests/compat/release-2/python.skein")}},
           {"report ", {"report", in_source("tests/compat/release-2/mpi.skein")}},
           {"report ", {"report", stream}},
           {"report ", {"report", killed}},
           {"report ", {"report", snapshot}},
           {"report ", {"report", saved_growth(scratch)}},
           {"report ", {"report", saved_outlier(scratch)}},
           {"report ", {"report", saved_wait_and_failure(scratch)}},
           {"report ", {"report", saved_rank(scratch, 0), saved_rank(scratch, 1)}},
           {"request ", {"report", trace, "--request", "planted"}},
           {"request ", {"report", stream, "--request", "1"}},
           {"request ", {"report", tokens, "--request", "chat"}},
           {"diff ", {"diff", "--base", trace, "--new", trace}},
           {"doctor ", {"doctor"}}}) {
    add_paths(nlohmann::json::parse(run(Words{skein_path()} + words + Words{"--json"}).out), name,
              present);
  }
  expect_listed("json.txt", present);
}

TEST(Interface, ColumnsOfCsv) {
  Names present;
  for (const std::string& table : offered_after({"export", "--table", ""})) {
    const std::string text =
        run({skein_path(), "export", whole_trace(), "--format=csv", "--table", table, "-o", "-"})
            .out;
    std::istringstream header(text.substr(0, text.find('\n')));
    for (std::string column; std::getline(header, column, ',');)
      present.insert((table + " ").append(column));
  }
  expect_listed("csv.txt", present);
}

}  // namespace
}  // namespace skein::test
