// The CUDA source with what loads without a GPU: NVIDIA's driver and CUPTI, Python and PyTorch.
#include <unistd.h>

#include <filesystem>

#include "capture/cuda/setup.hpp"

namespace skein::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;

// A virtual environment with CUPTI where pip puts it.
class CudaFromPip : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(on_path("python3"), "python3");
    if (fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "the real CUPTI would work here";
    ASSERT_EQ(run({"/usr/bin/python3", "-m", "venv", "--without-pip", scratch / "venv"}).status, 0);
    const fs::path python = fs::directory_iterator(scratch / "venv/lib")->path();
    cupti = python / "site-packages/nvidia/cu13/lib/libcupti.so.13";
    fs::create_directories(cupti.parent_path());
    fs::copy_file(REAL_CUPTI, cupti);
  }

  Scratch scratch;
  fs::path cupti;
};

// The loader would give a toolkit's copy to PyTorch too, which may need a newer one.
TEST_F(CudaFromPip, IsLoadedInPlaceOfTheToolkits) {
  const char* script = R"(
import ctypes, os
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libcupti" in line}, end="")
)";
  const std::string toolkit = fs::path(REAL_CUPTI).parent_path();
  const Recording recorded =
      record(for_preloading() +
             Words{"LD_LIBRARY_PATH=" + toolkit, scratch / "venv/bin/python", "-c", script});
  EXPECT_EQ(recorded.outcome.out, cupti.string()) << recorded.outcome.err;
}

// As for `skein doctor`, whose probe has no Python in it.
TEST_F(CudaFromPip, ServesOtherProgramsToo) {
  const Words command = {"env", "LSAN_OPTIONS=detect_leaks=0", "VIRTUAL_ENV=" + scratch / "venv",
                         program_path("cuda_bare_host")};
  EXPECT_THAT(record(command).trace.finding_lines(), Contains(HasSubstr(cupti.string())));
}

TEST(Cuda, NvidiasDriverLoadsTheSourceAndAnswersAsItDoesAlone) {
  const std::string compat = vendor_files();
  REQUIRE_TOOL(!compat.empty(), "conda-forge's cuda-compat");
  if (fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "this machine has a driver of its own";
  // As root the driver would make device nodes, and another user may not reach these folders.
  const Scratch scratch;
  const char* copy = R"(cd "$0" && mkdir bin lib && cp "$1"/bin/skein bin &&
    cp -a "$1"/lib/libskein.so* "$1"/lib/skein "$2"/cuda-compat/libcuda.so* lib &&
    cp "$3" lib/libcupti.so.13 && chmod -R a+rwX .)";
  ASSERT_EQ(run({"sh", "-c", copy, scratch.path(), in_build(""), compat, REAL_CUPTI}).status, 0);
  const Words as_nobody = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
  const Words user = (geteuid() == 0 ? as_nobody : Words{}) +
                     Words{"env", "-iC", scratch.path(), "LD_LIBRARY_PATH=" + scratch / "lib"};
  const Words program =
      for_preloading() + Words{"/usr/bin/python3", "-c",
                               "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"};

  const Outcome alone = run(user + program);
  const Outcome recorded = run(user + Words{"bin/skein", "record", "--"} + program);
  EXPECT_EQ(alone.out, "100\n") << alone.err;  // CUDA_ERROR_NO_DEVICE
  EXPECT_EQ(recorded.out, alone.out) << recorded.err;
  EXPECT_THAT(load_trace(scratch / "trace.skein").finding_lines(),
              Contains(HasSubstr("libcupti.so.13 answered CUPTI_ERROR")));
}

TEST(Cuda, PyTorchPrintsAndProfilesAsItDoesAlone) {
  const std::string torch = vendor_files();
  REQUIRE_TOOL(!torch.empty(), "PyTorch");
  const char* script = R"(
import ctypes, os
if "CUDA_INJECTION64_PATH" in os.environ:
    ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
import torch
torch.manual_seed(1)
model = torch.nn.Linear(8, 8)
with torch.profiler.profile() as profile:
    loss = model(torch.ones(4, 8)).sum()
    loss.backward()
print(loss.item(), sorted((event.key, event.count) for event in profile.key_averages()))
)";
  const Words program = for_preloading() + Words{torch + "/bin/python", "-c", script};
  const Outcome alone = run(program);
  EXPECT_THAT(alone.out, HasSubstr("('aten::addmm', 1)")) << alone.err;
  EXPECT_EQ(record(program).outcome.out, alone.out);
}

}  // namespace
}  // namespace skein::test
