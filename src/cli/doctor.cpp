#include <fmt/format.h>
#include <unistd.h>
#include <utility>

#include "base/text.hpp"
#include "cli/checkup.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "render/fit.hpp"
#include "render/json.hpp"
#include "render/table.hpp"

namespace skein::cli {
namespace {

std::string as_text(const std::vector<Checkup>& checkups, size_t width) {
  using Kind = render::Table::Kind;
  render::Table table({{"Source", Kind::word},
                       {"Built", Kind::word},
                       {"Works here", Kind::word},
                       {"Tested on", Kind::word},
                       {"Devices", Kind::name}});
  size_t indent = 0;
  for (const Checkup& each : checkups) indent = std::max(indent, each.source.name.size() + 1);
  std::string remedies;
  for (const Checkup& each : checkups) {
    table.add_row({std::string(each.source.name), each.is_built ? "yes" : "no",
                   each.works ? "yes" : "no", std::string(each.source.tested_on),
                   fmt::format("{}", fmt::join(each.devices, "; "))});
    std::string_view heading = each.source.name;
    for (const std::string& line : render::wrap(printable(each.remedy), width - indent)) {
      if (!line.empty())
        remedies += fmt::format("{:{}}{}\n", std::exchange(heading, ""), indent, line);
    }
  }
  return table.render(width) + (remedies.empty() ? "" : "\n" + remedies);
}

std::string as_json(const std::vector<Checkup>& checkups) {
  render::Json json;
  json.object([&] {
    json.field("version", 1).rows("sources", checkups, [&](const Checkup& each) {
      json.field("name", each.source.name)
          .field("built", each.is_built)
          .field("works", each.works)
          .field("tested_on", each.source.tested_on)
          .field("tested_on_hardware", each.source.has_run_on_hardware)
          .field("remedy", each.remedy);
      json.key("devices").array([&] {
        for (const std::string& device : each.devices) json.value(device);
      });
    });
  });
  return json.text();
}

}  // namespace

int run(const DoctorCommand& command) {
  std::vector<Checkup> checkups;
  {
    ProgressBar progress("Trying each source");
    const auto all = sources::all_sources();
    for (const sources::SourceInfo& source : all) {
      progress.update(static_cast<double>(checkups.size()) / static_cast<double>(all.size()));
      checkups.push_back(check_up(source));
    }
  }
  print_result(command.json ? as_json(checkups) : as_text(checkups, width_of(STDOUT_FILENO)));
  return 0;
}

}  // namespace skein::cli
