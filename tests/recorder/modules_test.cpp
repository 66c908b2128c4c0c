// The search for a module that glibc needs before 2.35, with the loader as its judge.
#include "recorder/modules.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/auxv.h>

#include <atomic>
#include <thread>

namespace skein::test {
namespace {

using recorder::Module;

void expect_found(const void* code, uint64_t era) {
  Dl_info loaded{};
  ASSERT_NE(dladdr(code, &loaded), 0);
  const Module found = Module::by_search(reinterpret_cast<uint64_t>(code), era);
  ASSERT_FALSE(found.segments.empty()) << loaded.dli_fname;
  EXPECT_EQ(found.bias, reinterpret_cast<uint64_t>(loaded.dli_fbase)) << loaded.dli_fname;
}

TEST(ModuleSearch, FindsTheProgramAndEachLibraryButNothingElse) {
  expect_found(reinterpret_cast<const void*>(&expect_found), 0);
  for (const char* name : {"getpid", "lgamma", "__cxa_demangle", "__tls_get_addr"})
    expect_found(dlsym(RTLD_DEFAULT, name), 0);
  const uint64_t vdso = getauxval(AT_SYSINFO_EHDR);
  EXPECT_EQ(Module::by_search(vdso + 64, 0).bias, vdso);
  const auto block = std::make_unique<int>();
  for (const void* data : {static_cast<const void*>(&vdso), static_cast<const void*>(block.get())})
    EXPECT_TRUE(Module::by_search(reinterpret_cast<uint64_t>(data), 0).segments.empty());
}

TEST(ModuleSearch, GoesOnWhileAnotherThreadLoadsAndUnloads) {
  std::atomic<int> unloadings = 0;
  const std::jthread loader([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++unloadings) dlclose(dlopen("libresolv.so.2", RTLD_NOW));
  });
  const void* code = dlsym(RTLD_DEFAULT, "getpid");
  for (uint64_t era = 1; unloadings < 300 && !HasFailure(); ++era) expect_found(code, era);
}

}  // namespace
}  // namespace skein::test
