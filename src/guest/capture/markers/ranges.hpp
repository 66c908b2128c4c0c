// The two kinds of range that NVTX and ROCTx both have. Thread-safe; nothing here throws. A range
// that is not wanted has its depth or its id, and is not recorded.
#pragma once

#include <skein/abi.h>

#include <cstdint>
#include <string_view>

namespace skein::markers {

// Ranges that nest on a thread are zones. Each site is a domain, with a stack of its own. Both
// return the range's depth there, counted from 0; pop() gives -1 if none is open.
int push(skein_site& domain, std::string_view name, const skein_arg* args, bool is_wanted = true);
int pop(const skein_site& domain, const skein_arg* more_args = nullptr);

// Ranges that any thread may stop are async zones. Ids count from 1, unless the caller has its own.
uint64_t start(skein_site& domain, std::string_view name, const skein_arg* args, uint64_t id = 0,
               bool is_wanted = true);
void stop(uint64_t id);

}  // namespace skein::markers
