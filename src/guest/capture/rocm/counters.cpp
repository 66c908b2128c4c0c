#include "capture/rocm/counters.hpp"

#include <algorithm>
#include <cstdlib>

#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"

namespace skein::rocm {
namespace {

void report_uncounted(const std::string& why) {
  skein_source_finding("gpu_counters_missing", 1, why.c_str());
}

}  // namespace

void Counters::start(uint32_t version, sdk::Handle context, sdk::CounterChoice choose,
                     sdk::CounterCallback take) {
  const char* const names = std::getenv(counters_variable);
  for (std::string_view rest = names != nullptr ? names : ""; !rest.empty();) {
    const std::string name(rest.substr(0, rest.find(',')));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (!name.empty() && std::ranges::count(wanted_, name) == 0) wanted_.push_back(name);
  }
  if (wanted_.empty()) return;
  if (version < sdk::version_of_rocm_7) {
    return report_uncounted(
        "--gpu-counters needs ROCm 7. With ROCm 6, use Skein's plugin for rocprofv2.");
  }
  const std::string path = capture::loaded_library("librocprofiler-sdk.so");
  capture::Lookup find(path.empty() ? RTLD_DEFAULT : dlopen(path.c_str(), RTLD_NOLOAD | RTLD_LAZY));
#define SKEIN_FIND(name) find(functions_.name, "rocprofiler_" #name)
  SKEIN_FIND(configure_callback_dispatch_counting_service);
  SKEIN_FIND(iterate_agent_supported_counters);
  SKEIN_FIND(query_counter_info);
  SKEIN_FIND(create_counter_config);
  SKEIN_FIND(query_record_counter_id);
#undef SKEIN_FIND
  if (find.missing() != nullptr || functions_.configure_callback_dispatch_counting_service(
                                       context, choose, nullptr, take, nullptr) != sdk::success) {
    report_uncounted(
        "rocprofiler-sdk would not count for each kernel; see whether "
        "`rocprofv3 --pmc` does, and stop other profilers.");
  }
}

sdk::Handle Counters::configuration_for(sdk::Handle agent) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = configurations_.try_emplace(agent);
  if (is_new) known->second = configure(agent);
  return known->second;
}

sdk::Handle Counters::configure(sdk::Handle agent) {
  std::vector<sdk::Handle> supported;
  functions_.iterate_agent_supported_counters(
      agent,
      [](sdk::Handle /*agent*/, sdk::Handle* counters, size_t count, void* list) {
        capture::guarded([&] {
          static_cast<std::vector<sdk::Handle>*>(list)->assign(counters, counters + count);
        });
        return sdk::success;
      },
      &supported);

  std::vector<sdk::Handle> chosen;
  std::vector<std::string> missing = wanted_;
  for (const sdk::Handle counter : supported) {
    sdk::CounterInfo info{};
    functions_.query_counter_info(counter, sdk::counter_info_version, &info);
    if (info.name == nullptr || std::erase(missing, info.name) == 0) continue;
    chosen.push_back(counter);
    keys_[counter] = std::string("counter.") + info.name;
  }
  for (const std::string& name : missing)
    report_uncounted("A GPU has no counter '" + name + "'; `rocprofv3 --list-avail` lists them.");

  sdk::Handle configuration = 0;
  if (chosen.empty() || functions_.create_counter_config(agent, chosen.data(), chosen.size(),
                                                         &configuration) == sdk::success) {
    return configuration;
  }
  report_uncounted("A GPU cannot count all of --gpu-counters at once; ask for fewer in each run.");
  return 0;
}

CounterValues Counters::sums_of(std::span<const sdk::CounterReading> readings) {
  const std::scoped_lock lock(mutex_);
  CounterValues sums;
  for (const sdk::CounterReading& reading : readings) {
    sdk::Handle counter = 0;
    functions_.query_record_counter_id(reading.instance, &counter);
    if (const auto key = keys_.find(counter); key != keys_.end())
      sums[key->second] += reading.value;
  }
  return sums;
}

}  // namespace skein::rocm
