// What is charged to operators: GPU work and memory. And ranges that do not nest.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "capture/pytorch/setup.hpp"

namespace skein::test {
namespace {

using testing::Pair;
using testing::UnorderedElementsAre;

using PyTorchWork = WithPyTorch;

// No build of PyTorch for a GPU runs here, so an operator of the script's sends work to PoCL.
constexpr std::string_view training_on_opencl = R"(
import torch
from ctypes import CDLL, byref, c_size_t, c_uint64, c_void_p
cl = CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = c_void_p
platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(cl.clCreateCommandQueue(context, device, c_uint64(0), None))
buffer = c_void_p(cl.clCreateBuffer(context, c_uint64(1), c_size_t(4096), None, None))

def launch():
    cl.clEnqueueFillBuffer(queue, buffer, b"1234", c_size_t(4), c_size_t(0), c_size_t(4096), 0, None, None)
    cl.clFinish(queue)

class Fill(torch.autograd.Function):
    @staticmethod
    def forward(_, values):
        launch()
        return values.clone()
    @staticmethod
    def backward(_, gradient):
        launch()
        return gradient

class Layer(torch.nn.Module):
    def forward(self, values):
        once = Fill.apply(values)
        return Fill.apply(once)

layer = Layer()
for _ in range(3):
    layer(torch.ones(2, 5, requires_grad=True)).sum().backward()
)";

TEST_F(PyTorchWork, OnAGpuIsChargedToOperatorModuleAndLine) {
  REQUIRE_TOOL(std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd") &&
                   std::filesystem::exists(in_build("lib/skein/libskein-opencl.so")),
               "pocl-opencl-icd");
  SKIP_IF_SANITIZED();
  const std::string path = scratch / "trace.skein";
  const Outcome outcome =
      run(Words{skein_path(), "record", "-o", path, "--"} + python(training_on_opencl));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json report =
      nlohmann::json::parse(run({skein_path(), "report", path, "--json", "--section",
                                 "by-operator,by-module,by-line,by-shape"})
                                .out);
  const auto launches_by = [&](const std::string& noun) {
    std::map<std::string, int> counts;
    for (const nlohmann::json& row : report["gpu_by_" + noun]) counts[row["name"]] = row["count"];
    return counts;
  };
  const auto place_of = [](std::string_view text) {
    return testing::EndsWith(
        fmt::format("forward (train.py:{})", line_with(training_on_opencl, text)));
  };
  EXPECT_THAT(launches_by("operator"),
              UnorderedElementsAre(Pair("Fill", 6), Pair("FillBackward", 6)));
  EXPECT_THAT(launches_by("module"),
              UnorderedElementsAre(Pair("nn.Module: Layer_N", 6),
                                   Pair("nn.Module: Layer_N (backward)", 6)));
  EXPECT_THAT(launches_by("line"), UnorderedElementsAre(Pair(place_of("apply(values)"), 6),
                                                        Pair(place_of("apply(once)"), 6)));
  EXPECT_THAT(launches_by("shape"), UnorderedElementsAre(Pair("Fill [[2, 5]]", 6)));
}

// The last two calls are those that CUDA's caching allocator makes. A device is a type and an
// index.
TEST_F(PyTorchWork, HasAPoolForTheTensorsOfEachDevice) {
  const auto [outcome, trace] = record(python(R"(
import torch
from ctypes import CDLL, c_int64, c_size_t, c_void_p
first, second = torch.empty(1000), torch.empty(10, dtype=torch.uint8)
view = first[:10]
del first, second
del view
report = CDLL("libc10.so")._ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE
for size in (512, -512):
    report(c_void_p(0x7000), c_int64(size), c_size_t(0), c_size_t(0), 0x0301)
)"));
  EXPECT_EQ(allocation_lines(trace),
            (Words{"allocate 'tensors on CPU' 4000", "allocate 'tensors on CPU' 10",
                   "free 'tensors on CPU'", "free 'tensors on CPU'",
                   "allocate 'tensors on GPU 3' 512", "free 'tensors on GPU 3'"}))
      << outcome.err;
}

TEST_F(PyTorchWork, InRangesThatDoNotNestIsKept) {
  const auto [outcome, trace] = record(python(R"(
import threading, torch
first, second, third = map(torch.profiler.record_function, ("first", "second", "third"))
first.__enter__()
second.__enter__()
first.__exit__(None, None, None)
torch.empty(1)
second.__exit__(None, None, None)

third.__enter__()
other = threading.Thread(target=third.__exit__, args=(None, None, None))
other.start()
other.join()
torch.empty(1)
)"));
  EXPECT_EQ(zone_lines(trace),
            (Words{"user_annotation:first", ">user_annotation:second", "user_annotation:second",
                   ">cpu_op:aten::empty", "user_annotation:third", "cpu_op:aten::empty"}))
      << outcome.err;
  EXPECT_EQ(trace.count_of("range_split"), 1);
  EXPECT_EQ(trace.count_of("range_ended_elsewhere"), 1);
}

}  // namespace
}  // namespace skein::test
