// What preload.cpp opens, once a process has made its first call to ROCTx.
#include <skein/abi.h>

#include "capture/markers/roctx.hpp"

extern "C" SKEIN_API const skein::markers::RoctxCalls skein_extension_calls =
    skein::markers::roctx_calls();
