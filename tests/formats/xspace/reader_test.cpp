#include <filesystem>

#include "formats/foreign_fixture.hpp"

namespace skein::test {
namespace {

using Xspace = ForeignFile;

TEST_F(Xspace, HasHostAndGpuOnOneClock) {
  save(gpu_xspace());
  EXPECT_THAT(ask("select name, depth, start_ns, dur_ns, file, line from zones order by depth"),
              ElementsAre("ProfilerStep#4|0|0|100||", "train|1|0|100||",
                          "model.py:12 forward|2|10|10|model.py|12", "cuLaunchKernel|3|12|3||"));
  EXPECT_THAT(
      ask("select device, kind, name, start_ns, dur_ns, bytes, launch_start_ns from gpu_ops"),
      ElementsAre("GPU 0|kernel|gemm()|30|20|0|12", "GPU 0|copy|MemcpyH2D|50|5|4096|"));
  EXPECT_THAT(ask("select queue, name from gpu_ranges"), ElementsAre("XLA Modules|jit_step"));
  EXPECT_THAT(ask("select pool, bytes from allocations"), ElementsAre("GPU_0_bfc|256"));
  EXPECT_THAT(findings(),
              ElementsAre("environment_removed|1", "launch_not_recorded|1", "not_read|1"));
}

TEST_F(Xspace, CountsATpusTimeOnce) {
  save(tpu_xspace());
  EXPECT_THAT(ask("select device, name, sum(dur_ns) from gpu_ops group by name"),
              ElementsAre("TPU 0|all-reduce.3|60", "TPU 0|bitcast.4|0", "TPU 0|fusion.2|80"));
  EXPECT_THAT(ask("select distinct name from gpu_ranges order by name"),
              ElementsAre("copy-start", "step", "while.1"));
  EXPECT_THAT(fields_of(report_json({path})["steps"], {"name", "count"}), ElementsAre("step|2"));
}

TEST_F(Xspace, AFolderIsItsNewestProfileWithAllHosts) {
  constexpr uint64_t date = 1'700'000'000'000'000'000;
  for (const char* folder : {"/plugins/profile/2025_01", "/plugins/profile/2025_02"})
    std::filesystem::create_directories(path + folder);
  write_file(path + "/plugins/profile/2025_01/a.xplane.pb", tpu_xspace());
  write_file(path + "/plugins/profile/2025_02/a.xplane.pb", gpu_xspace("a", date));
  write_file(path + "/plugins/profile/2025_02/b.xplane.pb", gpu_xspace("b", date + 500));
  EXPECT_THAT(ask("select device, start_ns, launch_start_ns from gpu_ops where kind = 'kernel'"),
              ElementsAre("a GPU 0|30|12", "b GPU 0|530|512"));
  EXPECT_THAT(ask("select detail from findings"),
              Contains(HasSubstr("other profiles than '2025_02'")));
}

TEST_F(Xspace, KeepsTheWholePlanesOfACutFile) {
  const std::string whole = gpu_xspace();
  save(whole.substr(0, whole.find("cuLaunchKernel")));
  EXPECT_THAT(ask("select count(*) from gpu_ops"), ElementsAre("2"));
  EXPECT_THAT(findings(), Contains("cut_short|1"));
  save(whole.substr(0, 40));
  EXPECT_THAT(refusal(), HasSubstr("it ends too early"));
}

TEST_F(Xspace, ARealProfileHasItsTrueTotal) {
  REQUIRE_CORPUS();
  path = in_corpus("xplane/jax-mi300-gemm.xplane.pb");
  EXPECT_THAT(ask("select count(*), sum(dur_ns), count(launch_id) from gpu_ops"),
              ElementsAre("54|3475484|54"));
}

}  // namespace
}  // namespace skein::test
