#include "capture/table/rocm_signs.hpp"
#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// Every process gets a preloaded library, so none is preloaded without cause.
void load_roctx(const Loading& loading) {
  if (loading.is_required || may_use_roctx(loading.command))
    loading.variables.preload(loading.library);
}

}  // namespace

SourceInfo about_roctx() {
  return {
      .id = live::SourceId::roctx,
      .name = "roctx",
      .title = "ROCTx",
      .is_gpu = false,
      .tested_on = "a stand-in",
      .telltales = "libroctx64 librocprofiler-sdk-roctx",
      .why_not_loaded = "nothing showed beforehand that it would use ROCTx; add --require roctx",
      .load = load_roctx};
}

}  // namespace skein::sources
