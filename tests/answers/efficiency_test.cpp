// The work that shapes and sizes tell, and the rates that follow from it.
#include <fmt/core.h>

#include "answers/support.hpp"
#include "capture/pytorch/setup.hpp"
#include "model/operator_work.hpp"

namespace skein::test {
namespace {

using namespace testing;

int64_t flops_for(std::string_view name, std::string_view shapes, std::string_view values = "") {
  return flops_of_operator(name,
                           std::array{Arg{"Input Dims", shapes}, Arg{"Concrete Inputs", values}});
}

TEST(Efficiency, ShapesThatTellNothingGiveNoWork) {
  EXPECT_EQ(flops_for("aten::mm", "[[2, 3], [3, 5]]"), 60);
  for (const char* shapes : {"", "[", "[[]]", "[[2, 3]]", "[[2, 3], [3]]", "]]],[[",
                             "[[99999999999999999999, 3], [3, 99999999999]]"}) {
    for (const char* name : {"aten::mm", "aten::convolution", "aten::convolution_backward",
                             "aten::_scaled_dot_product_flash_attention"})
      EXPECT_EQ(flops_for(name, shapes), 0) << name << shapes;
  }
  const std::string_view image = "[[1, 3, 8, 8], [4, 3, 3, 3]]";
  EXPECT_EQ(flops_for("aten::convolution", image), 0) << "its stride is unknown";
  EXPECT_EQ(flops_for("aten::convolution", image, R"(["","","","[0]","[0]","[1]","False"])"), 0);
}

TEST(Efficiency, AnOperatorsWorkIsDividedAmongItsKernelsOnce) {
  Simulation program;
  Parcel& parcel = program.parcel();
  const Args shapes =
      parcel.keep(std::array{Arg{"Input Dims", std::string_view("[[1000,100],[100,500]]")}});
  program.begin(0, "aten::mm");
  parcel.sites.back().category = "cpu_op";
  program.launch("transpose", 50 * us);
  program.launch("sgemm_part", 30 * us);
  program.launch("sgemm_rest", 10 * us);
  program.end(program.now);
  program.launch("sgemm_unknown", 10 * us);
  program.next_parcel();
  parcel.zones.front().args = parcel.add_zone_args(shapes);

  const std::string exported = program.scratch / "t.json";
  convert(program.saved(), exported);
  for (const std::string& trace : {program.saved(), exported}) {
    EXPECT_THAT(ask_skein({trace}, "select flops from gpu_ops order by start_ns"),
                ElementsAre("", "75000000", "25000000", ""));
  }
  EXPECT_THAT(unwrapped(report_text({program.saved(), "--section", "efficiency"})),
              HasSubstr("gemm aten::mm 2 40.0 us 2.5 TFLOP/s"));
}

class EfficiencyOfPyTorch : public WithPyTorch {};

TEST_F(EfficiencyOfPyTorch, IsCountedAsItsOwnCounterDoes) {
  SKIP_IF_SANITIZED();
  constexpr std::string_view script = R"(
import sys, torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode, sdpa_flop_count, sdpa_backward_flop_count

layers = nn.Sequential(nn.Conv2d(4, 8, 3, stride=2, padding=1), nn.Conv2d(8, 6, (3, 1), dilation=2),
                       nn.ConvTranspose2d(6, 4, 2, stride=2), nn.Flatten(2), nn.LazyLinear(16))
def convolve():
    features = layers(torch.ones(2, 4, 21, 17))
    torch.bmm(features, features.transpose(1, 2)).sum().backward()
convolve()
with FlopCounterMode(display=False) as counter:
    convolve()
query, key = torch.ones(2, 3, 10, 8, requires_grad=True), torch.ones(2, 3, 14, 8)
with torch.profiler.profile(record_shapes=True) as profile:
    convolve()
    nn.functional.scaled_dot_product_attention(query, key, key).sum().backward()
profile.export_chrome_trace(sys.argv[1])
shapes = query.shape, key.shape, key.shape
print(counter.get_total_flops(), sdpa_flop_count(*shapes) + sdpa_backward_flop_count(query.shape, *shapes))
)";
  const Outcome outcome = run(Words{"env"} + python(script) + Words{scratch / "profile.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::array<double, 2> flops{};
  const nlohmann::json report = report_json({scratch / "profile.json"});
  for (const nlohmann::json& row : report["efficiency"])
    flops.at(row["family"] == "attention" ? 1 : 0) += row["flops"].get<double>();
  EXPECT_EQ(fmt::format("{:.0f} {:.0f}\n", flops[0], flops[1]), outcome.out);
}

}  // namespace
}  // namespace skein::test
