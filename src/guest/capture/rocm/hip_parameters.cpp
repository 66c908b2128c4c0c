#include "capture/rocm/hip_parameters.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace skein::rocm {
namespace {

struct Signature {
  std::string_view functions;  // without "hip"
  // Each word is a type and a name: z is 8 bytes, s a stream, u and i 4 bytes, k the kind of a
  // copy, and d a dim3. A * is a pointer to a pointer, and a - another number that is passed over.
  std::string_view parameters;
};

constexpr auto signatures = std::to_array<Signature>({
    {"LaunchKernel ExtLaunchKernel",
     "z:function_address d:numBlocks d:dimBlocks * z:sharedMemBytes s:stream"},
    {"LaunchCooperativeKernel", "z:func d:gridDim d:blockDim * u:sharedMemBytes s:stream"},
    {"ModuleLaunchKernel ModuleLaunchCooperativeKernel",
     "z:func u:gridDimX u:gridDimY u:gridDimZ u:blockDimX u:blockDimY u:blockDimZ u:sharedMemBytes "
     "s:stream"},
    {"ExtModuleLaunchKernel HccModuleLaunchKernel",
     "z:func u:globalWorkSizeX u:globalWorkSizeY u:globalWorkSizeZ u:localWorkSizeX "
     "u:localWorkSizeY u:localWorkSizeZ z:sharedMemBytes s:stream"},
    {"GraphLaunch", "z:graphExec s:stream"},

    {"Memcpy", "z:dst z:src z:sizeBytes k:kind"},
    {"MemcpyAsync MemcpyWithStream", "z:dst z:src z:sizeBytes k:kind s:stream"},
    {"MemcpyHtoD MemcpyDtoH MemcpyDtoD", "z:dst z:src z:sizeBytes"},
    {"MemcpyHtoDAsync MemcpyDtoHAsync MemcpyDtoDAsync", "z:dst z:src z:sizeBytes s:stream"},
    {"MemcpyPeer", "z:dst i:dstDeviceId z:src i:srcDeviceId z:sizeBytes"},
    {"MemcpyPeerAsync", "z:dst i:dstDeviceId z:src i:srcDevice z:sizeBytes s:stream"},
    {"Memcpy2D", "z:dst z:dpitch z:src z:spitch z:width z:height k:kind"},
    {"Memcpy2DAsync", "z:dst z:dpitch z:src z:spitch z:width z:height k:kind s:stream"},
    {"MemcpyToSymbol", "z:symbol z:src z:sizeBytes z:offset k:kind"},
    {"MemcpyToSymbolAsync", "z:symbol z:src z:sizeBytes z:offset k:kind s:stream"},
    {"MemcpyFromSymbol", "z:dst z:symbol z:sizeBytes z:offset k:kind"},
    {"MemcpyFromSymbolAsync", "z:dst z:symbol z:sizeBytes z:offset k:kind s:stream"},
    {"MemPrefetchAsync", "z:dev_ptr z:count i:device s:stream"},

    {"Memset", "z:dst i:value z:sizeBytes"},
    {"MemsetAsync", "z:dst i:value z:sizeBytes s:stream"},
    {"MemsetD8 MemsetD16 MemsetD32", "z:dest - z:count"},
    {"MemsetD8Async MemsetD16Async MemsetD32Async", "z:dest - z:count s:stream"},
    {"Memset2D", "z:dst z:pitch i:value z:width z:height"},
    {"Memset2DAsync", "z:dst z:pitch i:value z:width z:height s:stream"},

    {"Malloc MallocHost", "* z:size"},
    {"HostMalloc MallocManaged", "* z:size u:flags"},
    {"ExtMallocWithFlags", "* z:sizeBytes u:flags"},
    {"MallocAsync", "* z:size s:stream"},
    {"MallocFromPoolAsync", "* z:size z:mem_pool s:stream"},
    {"HostRegister", "z:hostPtr z:sizeBytes u:flags"},
    {"Free HostFree FreeHost", "z:ptr"},
    {"FreeAsync", "z:dev_ptr s:stream"},

    {"SetDevice", "i:deviceId"},
    {"StreamCreateWithFlags", "* u:flags"},
    {"StreamCreateWithPriority", "* u:flags i:priority"},
    {"StreamSynchronize StreamQuery StreamDestroy", "s:stream"},
    {"StreamWaitEvent", "s:stream z:event u:flags"},
    {"EventRecord", "z:event s:stream"},
    {"EventSynchronize EventQuery EventDestroy", "z:event"},
});

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

size_t size_of_type(char type, Layout layout) {
  if (type == '*') return layout == Layout::of_v2 ? 16 : 8;
  if (type == 'd') return 12;
  return type == 'z' || type == 's' ? 8 : 4;
}

template <class T>
T read_as(const std::byte* place) {
  T value{};
  std::memcpy(&value, place, sizeof value);
  return value;
}

}  // namespace

Parameter::Value Parameter::value_in(const std::byte* parameters) const {
  const std::byte* const place = parameters + offset;
  if (type == 'z' || type == 's') return read_as<uint64_t>(place);
  if (type == 'u') return uint64_t{read_as<uint32_t>(place)};
  if (type == 'd') {
    const auto [x, y, z] = read_as<std::array<uint32_t, 3>>(place);
    return std::to_string(x) + "x" + std::to_string(y) + "x" + std::to_string(z);
  }
  constexpr std::array kinds = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice",
                                "Default"};
  const int64_t number = read_as<int32_t>(place);
  if (type == 'k' && number >= 0 && number < std::ssize(kinds)) return kinds[number];
  return number;
}

std::vector<Parameter> parameters_of(std::string_view function, Layout layout) {
  if (!function.starts_with("hip")) return {};
  // These differ only in which stream is the default.
  function = function.substr(3, function.substr(3).find("_spt"));
  const auto* const signature = std::ranges::find_if(signatures, [&](const Signature& each) {
    return std::ranges::count(words_in(each.functions), function) != 0;
  });
  if (signature == signatures.end()) return {};

  std::vector<Parameter> parameters;
  size_t offset = 0;
  for (const std::string_view word : words_in(signature->parameters)) {
    const size_t size = size_of_type(word[0], layout);
    if (size % 8 == 0) offset += offset % 8;
    if (word.size() > 2) parameters.push_back({std::string(word.substr(2)), word[0], offset});
    offset += size;
  }
  return parameters;
}

}  // namespace skein::rocm
