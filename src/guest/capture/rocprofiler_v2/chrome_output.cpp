// In place of AMD's JSON plugin. JSON needs its events in order, so it is written at the end, and
// only then is the CTF folder removed.
#include <cstdlib>
#include <filesystem>

#include "capture/rocprofiler_v2/plugin.hpp"
#include "capture/rocprofiler_v2/settings.hpp"
#include "formats/chrome/writer.hpp"
#include "formats/flame/writer.hpp"
#include "formats/import/import.hpp"
#include "timeline/timeline.hpp"

namespace skein::plugin {
namespace {

struct FlameFile {
  const char* ending;
  FlameWeight weight;
};

struct Settings {
  Settings() {
    const auto offer = [&](const char* variable, FlameFile file) {
      if (is_on(variable, true)) flame_files.push_back(file);
    };
    if (!is_on("ROCPROFILER_ENABLE_FLAME_GRAPH", false)) return;
    offer("ROCPROFILER_FLAME_GRAPH_ENABLE_KERNELS", {"_kernels.txt", FlameWeight::kernels});
    offer("ROCPROFILER_FLAME_GRAPH_ENABLE_MEM_COPY", {"_mem_copies.txt", FlameWeight::copies});
    offer("ROCPROFILER_FLAME_GRAPH_ENABLE_API", {"_api.txt", FlameWeight::zones});
  }

  std::string stem = json_stem();
  std::string spool = stem + ".ctf";
  bool has_flows = !is_on("ROCPROFILER_DISABLE_JSON_DATA_FLOWS", false);
  bool has_period = std::getenv("ROCPROFILER_TRACE_PERIOD") != nullptr;
  std::vector<FlameFile> flame_files;
};

// Outside a trace period the host stops reporting calls, but not the work that they launch.
class Events final : public Feed {
 public:
  Events(Import& import, const Translator& translator, bool has_period)
      : import_(import), translator_(translator), has_period_(has_period) {}

  void read(Detail detail, const Receiver& receive) override {
    import_.read(detail, [&](Parcel& parcel, double done) {
      const size_t outside = std::erase_if(parcel.gpu_ops, [&](const GpuOp& op) {
        return has_period_ && op.launch_id == 0 && translator_.expects_launches(op.queue);
      });
      parcel.findings.push_back(
          {"outside_trace_period", outside,
           "GPU operations were launched outside ROCPROFILER_TRACE_PERIOD, and left out."});
      receive(parcel, done);
    });
  }

 private:
  Import& import_;
  const Translator& translator_;
  bool has_period_;
};

class ChromePlugin final : public Plugin {
 public:
  explicit ChromePlugin(Settings settings)
      : Plugin(settings.spool),
        settings_(std::move(settings)),
        events_(std::make_unique<Events>(import_, also_feed(import_), settings_.has_period)) {}

  void finish() override {
    Plugin::finish();
    const auto write = [&](const char* ending, auto make_writer, const WriteOptions& options) {
      timeline::replay({&events_, 1}, {},
                       *make_writer(open_output(settings_.stem + ending), options));
    };
    write(".json", chrome::make_writer, {.flows = settings_.has_flows});
    for (const FlameFile& file : settings_.flame_files) {
      write(file.ending, flame::make_folded_writer, {.weight = file.weight});
    }
    std::filesystem::remove_all(settings_.spool);
  }

 private:
  Settings settings_;
  Import import_;
  std::unique_ptr<Feed> events_;
};

}  // namespace

std::unique_ptr<Plugin> make_plugin() {
  return std::make_unique<ChromePlugin>(Settings());
}

}  // namespace skein::plugin
