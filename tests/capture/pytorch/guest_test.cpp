// The program behaves as it does alone, and where the source cannot serve it, the trace says so.
#include "capture/pytorch/setup.hpp"

namespace skein::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using PyTorch = WithPyTorch;

TEST(PyTorchSource, LeavesPythonsPathAndTheUsersSitecustomize) {
  REQUIRE_TOOL(on_path("python3"), "python3");
  const Scratch own;
  write_file(own / "sitecustomize.py", "print('customized as', __name__)\n");
  const Scratch broken;
  write_file(broken / "sitecustomize.py", "import no_such_module\n");
  const char* script = R"(
import sys
print(sys.path, sorted(name for name in sys.modules if "skein" not in name))
print(getattr(sys.modules.get("sitecustomize"), "__file__", None))
print("libskein-pytorch" in open("/proc/self/maps").read())
)";
  for (const std::string& path : {own.path(), broken.path(), std::string()}) {
    const Words variables = {"env", "PYTHONPATH=" + path};
    const Words program = {"python3", "-c", script};
    const Outcome alone = run(variables + program);
    const Outcome recorded =
        run(variables + Words{skein_path(), "record", "-o", own / "trace.skein", "--"} + program);
    EXPECT_EQ(alone.out.starts_with("customized as sitecustomize"), path == own.path());
    EXPECT_EQ(recorded.out, alone.out);
    EXPECT_THAT(recorded.err, HasSubstr(alone.err));
    EXPECT_EQ(recorded.err.find("sitecustomize") != std::string::npos, path == broken.path());
  }
}

// Skein's loader is the innermost frame that is not a library's.
TEST_F(PyTorch, TakesTimeToImportOnTheScriptsLine) {
  SKIP_IF_SANITIZED();
  const std::string path = scratch / "trace.skein";
  ASSERT_EQ(run(Words{skein_path(), "record", "-o", path, "--"} + python("\nimport torch")).status,
            0);
  EXPECT_THAT(run({skein_path(), "report", path}).out, testing::Not(HasSubstr("(_skein_")));
}

TEST(PyTorchSource, IsLeftOutOnRequest) {
  const Words program = {"sh", "-c", "echo $PYTHONPATH"};
  EXPECT_THAT(record(program).outcome.out, HasSubstr("lib/skein/python"));
  EXPECT_EQ(record(program, {"--without", "pytorch,transformers,vllm,sglang"}).outcome.out,
            run(program).out);
}

TEST_F(PyTorch, IsLeftOutThoughOtherSourcesArePythons) {
  write_file(scratch / "torch.py", "print('imported')\n");
  const auto [outcome, trace] = record(python("\nimport torch"), {"--without", "pytorch"});
  EXPECT_EQ(outcome.out, "imported\n") << outcome.err;
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_F(PyTorch, CompilesPicklesAndFailsAsItDoesAlone) {
  SKIP_IF_SANITIZED();
  const Words program = python(R"(
import pickle, traceback, torch
from torch import nn
torch.manual_seed(1)
model = nn.Sequential(nn.Linear(4, 4), nn.ReLU())
print(pickle.loads(pickle.dumps(model))(torch.ones(4)), sorted(vars(model)))
print(torch.fx.symbolic_trace(model).code)

compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
for rows in (2, 3):
    compiled(torch.ones(rows, 4)).sum().backward()
print(model[0].weight.grad, torch._dynamo.utils.counters["stats"])

with torch.no_grad():
    print(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval()(torch.ones(1, 2, 4)))

for failing in (lambda: model(torch.ones(5)), lambda: torch.empty(2**60, dtype=torch.uint8)):
    try:
        failing()
    except RuntimeError:
        print(traceback.format_exc())
torch.ones(3).cumsum(0)
)");
  const auto [outcome, trace] = record(program);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, run(program).out);
  EXPECT_EQ(trace.zones_named("CompiledFunctionBackward").size(), 2);
  // This path is taken only by a layer without hooks.
  EXPECT_EQ(trace.zones_named("aten::_transformer_encoder_layer_fwd").size(), 1);
  EXPECT_EQ(trace.zones_named("aten::cumsum").at(0).depth, 0);
  EXPECT_THAT(trace.finding_lines(), IsEmpty());
}

TEST_F(PyTorch, OfAnUnknownVersionIsLeftAlone) {
  SKIP_IF_SANITIZED();
  const auto [outcome, trace] = record(python(R"(
import importlib.util, os, sys, types
version = sys.modules["torch.version"] = types.ModuleType("torch.version")
exec(open(os.path.dirname(importlib.util.find_spec("torch").origin) + "/version.py").read(), vars(version))
version.__version__ = "3.0.0"
import torch
print(torch.nn.ReLU()(torch.ones(2)).sum().item())
)"));
  EXPECT_EQ(outcome.out, "2.0\n") << outcome.err;
  EXPECT_THAT(trace.zones, IsEmpty());
  EXPECT_THAT(trace.events.allocations, IsEmpty());
  EXPECT_THAT(trace.finding_lines(),
              ElementsAre(AllOf(HasSubstr("source_not_started"), HasSubstr("PyTorch 3.0.0"))));
}

TEST_F(PyTorch, ThatOnlyLooksLikeItIsLeftAlone) {
  write_file(scratch / "torch.py", "print('imported')\n");
  const auto [outcome, trace] = record(python("\nimport torch"));
  EXPECT_EQ(outcome.out, "imported\n") << outcome.err;
  EXPECT_THAT(trace.finding_lines(), ElementsAre(HasSubstr("a trial of it raised AttributeError")));
}

// The time between the collector's looks at a process's libraries is at most half of the run so
// far.
TEST_F(PyTorch, WithoutSkeinsPathIsAFinding) {
  SKIP_IF_SANITIZED();
  const Recording recorded = record(python(R"(
import time
started = time.monotonic()
import torch
time.sleep(min(time.monotonic() - started + 1, 7))
)",
                                           {"-I"}));
  EXPECT_THAT(recorded.trace.finding_lines(),
              ElementsAre(AllOf(HasSubstr("source_not_loaded"), HasSubstr("PYTHONPATH"))));
}

TEST_F(PyTorch, IsTriedByTheDoctor) {
  SKIP_IF_SANITIZED();
  EXPECT_THAT(run({"env", "PATH=" + prefix() + "/bin:/usr/bin", skein_path(), "doctor"}).out,
              testing::ContainsRegex("pytorch +yes +yes"));
}

}  // namespace
}  // namespace skein::test
