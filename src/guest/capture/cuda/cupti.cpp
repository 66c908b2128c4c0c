#include "capture/cuda/cupti.hpp"

#include "capture/common/libraries.hpp"

namespace skein::cuda {

std::string Cupti::open(const std::string& path) {
  version = 0;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return dlerror();
  capture::Lookup find(library);
#define SKEIN_CUPTI_FIND(Name) find(Name, "cupti" #Name);
  SKEIN_CUPTI_CALLS(SKEIN_CUPTI_FIND)
#undef SKEIN_CUPTI_FIND
  if (find.missing() != nullptr) return path + " lacks " + find.missing();
  find(sharing.subscribe, "cuptiSubscribe_v2");
  find(sharing.register_buffers, "cuptiActivityRegisterCallbacks_v2");
  find(sharing.enable, "cuptiActivityEnable_v2");
  find(sharing.disable, "cuptiActivityDisable_v2");
  find(sharing.next_record, "cuptiActivityGetNextRecord_v2");
  find(sharing.dropped, "cuptiActivityGetNumDroppedRecords_v2");
  find(sharing.timestamp, "cuptiGetTimestamp_v2");
  find(begin_counting, "cuptiProfilerInitialize");
  find(end_counting, "cuptiProfilerDeInitialize");

  // NVIDIA's notes on 13.0 Update 1 name both faults. No recording can do without those calls.
  constexpr uint32_t first_of_13 = 130'000;
  GetVersion(&version);
  if (version != first_of_13) return "";
  return path +
         " is CUPTI 13.0.48, which can crash when it is flushed and hang when it is turned " +
         "off; 13.0.85 does neither";
}

std::string Cupti::name_of(CUptiResult result) const {
  const char* name = nullptr;
  if (GetResultString(result, &name) == CUPTI_SUCCESS && name != nullptr) return name;
  return "error " + std::to_string(result);
}

}  // namespace skein::cuda
