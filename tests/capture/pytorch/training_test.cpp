// Real training on the CPU, under two releases of PyTorch that are far apart.
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "capture/pytorch/setup.hpp"
#include "model/vocabulary.hpp"

namespace skein::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Training : public WithPyTorch, public testing::WithParamInterface<const char*> {
 protected:
  [[nodiscard]] std::string prefix() const override {
    const char* folder = std::getenv(GetParam());
    return folder != nullptr ? folder : "";
  }
};
INSTANTIATE_TEST_SUITE_P(PyTorch, Training,
                         testing::Values("SKEIN_VENDOR_FILES", "SKEIN_OLD_PYTORCH"),
                         [](const auto& each) { return each.index == 0 ? "New" : "Old"; });

// It prints its losses, and how often its profiler saw each operator with each list of shapes.
constexpr std::string_view profiled_training = R"(
import collections, json, sys, torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten())
        self.left, self.right = nn.Linear(144, 5, bias=False), nn.Linear(144, 5)

    def forward(self, images):
        features = self.features(images)
        halves = [self.left(features), self.right(features)]
        return torch.cat(halves, 1).view(1, 1, 1, 1, 6, 10).flatten(0, 4)

torch.manual_seed(1)
net = Net()
optimizer = torch.optim.Adam(net.parameters())
losses = []

def train(name):
    with torch.profiler.record_function(name):
        for _ in range(3):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(net(torch.randn(6, 1, 8, 8)), torch.arange(6))
            loss.backward()
            optimizer.step()
            losses.append(loss.item())

train("warm-up")
with torch.profiler.profile(record_shapes=True, profile_memory=True) as profiler:
    train("profiled")
train("afterwards")

profiler.export_chrome_trace(sys.argv[0] + ".json")
counts = collections.Counter()
for event in json.load(open(sys.argv[0] + ".json"))["traceEvents"]:
    name, args = event["name"], event.get("args", {})
    if event.get("cat") in ("cpu_op", "user_annotation") and name != "profiled":
        shapes = json.dumps(args.get("Input Dims"))
        is_node = "Backward" in name or "AccumulateGrad" in name
        has_shapes = not is_node and any(map(str.isdigit, shapes))
        counts[event["cat"] + " " + name + " " + (shapes if has_shapes else "")] += 1
    elif name == "[memory]" and args["Bytes"] > 0:
        counts["%d bytes" % args["Bytes"]] += 1
print(json.dumps({"losses": losses, "counts": counts}, sort_keys=True))
)";

using Counts = std::map<std::string, int>;

// In the script's terms.
Counts counts_within(const Trace& trace, std::string_view range) {
  const ZoneRow outer = trace.zones_named(range).at(0);
  const auto is_inside = [&](Nanos time) { return time > outer.start && time < outer.end(); };
  Counts counts;
  for (const ZoneRow& zone : trace.zones) {
    if (!is_inside(zone.start) || role_of(zone.where) == Role::module) continue;
    ++counts[fmt::format("{} {} {}", zone.where.category, zone.where.name,
                         shapes_in(zone.arguments))];
  }
  for (const Allocation& call : trace.events.allocations) {
    if (is_inside(call.start) && call.kind == AllocationKind::allocate)
      ++counts[fmt::format("{} bytes", call.bytes)];
  }
  return counts;
}

// How many more of each there are, where that is not zero.
Counts surplus(Counts counts, const Counts& expected) {
  for (const auto& [what, count] : expected) counts[what] -= count;
  std::erase_if(counts, [](const auto& each) { return each.second == 0; });
  return counts;
}

// The innermost module around each zone of that name, and the zone's line.
std::set<std::string> origins_of(const Trace& trace, std::string_view name) {
  std::set<std::string> origins;
  for (const ZoneRow& zone : trace.zones_named(name)) {
    std::string_view module;
    for (const ZoneRow& outer : trace.zones) {
      if (role_of(outer.where) == Role::module && outer.start <= zone.start &&
          outer.end() >= zone.end())
        module = outer.where.name;
    }
    EXPECT_TRUE(zone.where.file.ends_with("/train.py")) << zone.where.file;
    origins.insert(fmt::format("{} at {}", module, zone.where.line));
  }
  return origins;
}

TEST_P(Training, HasWhatTheScriptsOwnProfilerHas) {
  const Words program = python(profiled_training);
  const auto [outcome, trace] = record(program, {"--require", "pytorch"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  if (!is_sanitized()) {
    EXPECT_EQ(outcome.out, run(program).out);
  }
  EXPECT_THAT(trace.finding_lines(), IsEmpty());

  const auto profilers = nlohmann::json::parse(outcome.out)["counts"].get<Counts>();
  EXPECT_EQ(profilers.at("cpu_op aten::addmm [[5], [6, 144], [144, 5], [], []]"), 3);
  EXPECT_EQ(profilers.at("user_annotation Optimizer.step#Adam.step "), 3);
  EXPECT_THAT(surplus(counts_within(trace, "profiled"), profilers), IsEmpty());
  EXPECT_THAT(surplus(counts_within(trace, "afterwards"), profilers), IsEmpty());

  const std::string at = fmt::format(" at {}", line_with(profiled_training, "halves = "));
  EXPECT_THAT(origins_of(trace, "aten::linear"),
              ElementsAre("nn.Module: Linear_0" + at, "nn.Module: Linear_1" + at));
  EXPECT_THAT(origins_of(trace, "AddmmBackward0"),
              ElementsAre("nn.Module: Linear_1 (backward)" + at));
  EXPECT_EQ(trace.zones_named("nn.Module: Net_0").size(), 9);

  const std::string step =
      fmt::format("training step (train.py:{})", line_with(profiled_training, "optimizer.step"));
  EXPECT_EQ(
      std::ranges::count(trace.events.marks, step, [](const Mark& mark) { return mark.site.name; }),
      9);
}

TEST_P(Training, KeepsTheLastStepOfAKilledRunAndWhatItsWorkersDid) {
  SKIP_IF_SANITIZED();
  const auto [outcome, trace] = record(python(R"(
import multiprocessing, os, signal, torch

class Flipped(torch.utils.data.Dataset):
    def __len__(self):
        return 20
    def __getitem__(self, index):
        return torch.ones(8).flip(0)

model = torch.nn.Linear(8, 2)
optimizers = [torch.optim.SGD([each], lr=0.1) for each in model.parameters()]
loader = torch.utils.data.DataLoader(Flipped(), batch_size=4, num_workers=2, multiprocessing_context="fork")
for step, batch in enumerate(list(loader) * 2):
    model(batch).sum().backward()
    for optimizer in optimizers:
        optimizer.step()
    if step == 6:
        model.register_forward_hook(lambda *_: os.kill(os.getpid(), signal.SIGKILL))
)"));
  EXPECT_TRUE(outcome.signal == SIGKILL || outcome.status == 128 + SIGKILL) << outcome.err;
  const std::vector<ZoneRow> steps = trace.zones_named("Optimizer.step#SGD.step");
  ASSERT_EQ(steps.size(), 14);
  EXPECT_FALSE(steps.back().unfinished);
  EXPECT_EQ(std::ranges::count(trace.events.marks, MarkKind::frame, &Mark::kind), 7);
  EXPECT_EQ(trace.zones_named("aten::addmm").size(), 8);
  EXPECT_TRUE(trace.zones_named("nn.Module: Linear_0").at(7).unfinished);

  std::map<Key, int> flips;
  for (const ZoneRow& zone : trace.zones_named("aten::flip"))
    ++flips[trace.catalog.threads.at(zone.thread).process];
  EXPECT_THAT(flips, testing::UnorderedElementsAre(testing::Pair(testing::_, 12),
                                                   testing::Pair(testing::_, 8)));
}

}  // namespace
}  // namespace skein::test
