// `skein doctor`, and what `skein record` says of sources that gave nothing.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

namespace skein::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

// The drivers leak.
Words with(const Words& variables) {
  return Words{"env", "LSAN_OPTIONS=detect_leaks=0"} + variables;
}

class Doctor : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd") &&
                     std::filesystem::exists(in_build("lib/skein/libskein-opencl.so")),
                 "pocl-opencl-icd");
  }
};

TEST_F(Doctor, NamesTheDevicesThatItRecorded) {
  const Outcome outcome = run(with({skein_path(), "doctor"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("vulkan +yes +yes +an NVIDIA H200 +[^\n]*llvmpipe"));
  EXPECT_THAT(outcome.out, ContainsRegex("opencl +yes +yes"));
  EXPECT_THAT(outcome.out, ContainsRegex("opengl +yes +yes +an NVIDIA H200"));
  EXPECT_THAT(outcome.out, ContainsRegex("roctx +yes +yes +a stand-in"));
}

TEST_F(Doctor, GivesARemedyForEachSourceThatDoesNotWork) {
  const Scratch empty;
  const std::string json =
      run(with({"VK_DRIVER_FILES=/none.json", "OCL_ICD_VENDORS=" + empty.path(), skein_path(),
                "doctor", "--json"}))
          .out;
  EXPECT_THAT(json, ContainsRegex("\"vulkan\"[^\n]*\"works\": false[^\n]*mesa-vulkan-drivers"));
  EXPECT_THAT(json, ContainsRegex("\"opencl\"[^\n]*\"works\": false[^\n]*OpenCL has no device"));
}

TEST_F(Doctor, NoticesALayerThatDoesNotLoad) {
  const std::string json =
      run(with({"SKEIN_VULKAN_DISABLE=1", skein_path(), "doctor", "--json"})).out;
  EXPECT_THAT(json, ContainsRegex("\"vulkan\"[^\n]*\"works\": false[^\n]*SKEIN_VULKAN_DISABLE"));
}

TEST_F(Doctor, TellsWhatWasNotBuilt) {
  const Scratch prefix;
  std::filesystem::create_directory(prefix / "bin");
  std::filesystem::copy_file(skein_path(), prefix / "bin/skein");
  const Outcome outcome = run({prefix / "bin/skein", "doctor"});
  EXPECT_THAT(outcome.out, ContainsRegex("opencl +no +no"));
  EXPECT_THAT(outcome.out, HasSubstr("Install opencl-c-headers"));
  EXPECT_THAT(run({prefix / "bin/skein", "record", "--require", "cuda", "--", "true"}).err,
              HasSubstr("built without the source cuda"));
}

TEST_F(Doctor, TheHardwareCheckPassesOnSoftwareDrivers) {
  REQUIRE_TOOL(on_path("jq") && std::filesystem::exists(program_path("vulkan_workload")), "jq");
  const Words script = with({in_source("scripts/hardware-check")});
  const Outcome outcome = run(script + Words{"--software", in_build("")});
  EXPECT_THAT(outcome.out, ContainsRegex("ok +opencl opencl_workload threads: 1000 kernels"));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Require, FailsARunThatGaveNothingButKeepsItsTrace) {
  const auto [outcome, trace] = record({"true"}, {"--require", "roctx"});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("required_source: No use of ROCTx")));
}

TEST(Require, LeavesTheProgramsOwnFailure) {
  EXPECT_EQ(record({"sh", "-c", "exit 3"}, {"--require", "roctx"}).outcome.status, 3);
}

TEST(Require, KnowsTheSources) {
  const Outcome outcome = run({skein_path(), "record", "--require", "metal", "--", "true"});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("the sources are vulkan, opencl"));
}

TEST(EmptyGpuTrack, IsExplainedForAProgramWithoutAGpuApi) {
  EXPECT_THAT(record({"true"}).outcome.err, HasSubstr("No GPU work: no use of Vulkan"));
}

}  // namespace
}  // namespace skein::test
