// How the layer's functions take the place of the driver's. A hook makes the program's call exactly
// once and returns its result, whatever else fails.
#pragma once

#include <CL/cl_icd.h>
#include <skein/skein.hpp>

#include <algorithm>
#include <string>
#include <tuple>

#include "capture/common/errors.hpp"
#include "capture/common/guard.hpp"

#undef SKEIN_CATEGORY
#define SKEIN_CATEGORY "opencl"

// The type that stands for a function of the dispatch table.
#define SKEIN_CL_CALL(name) ::skein::opencl::Call<&cl_icd_dispatch::name, #name>

namespace skein::opencl {

using capture::guarded;

// The next layer's functions, or the loader's. Calls made through this are not recorded.
inline cl_icd_dispatch next{};

// NOLINTBEGIN(modernize-avoid-c-arrays): that is what a literal is
template <size_t size>
struct Literal {
  constexpr Literal(const char (&from)[size]) { std::copy_n(from, size, text); }
  char text[size]{};
};
// NOLINTEND(modernize-avoid-c-arrays)

template <auto own_member, Literal own_name>
struct Call {
  static constexpr auto member = own_member;
  static constexpr const char* name = own_name.text;
};

// A hook stands in only for a function that exists. The type of the table's member checks its
// signature, and deduces the parameters of a template.
template <class Call>
void install(cl_icd_dispatch& table, std::remove_cvref_t<decltype(next.*Call::member)> hook) {
  if (next.*Call::member != nullptr) table.*Call::member = hook;
}

inline void note_status(const ScopedZone& zone, cl_int status) {
  static constexpr auto names = std::to_array<capture::ErrorName>({
#include "generated/opencl_errors.inc"
  });
  if (status == CL_SUCCESS) return;
  SKEIN_ZONE_ARGS(zone.id(), arg("result", status));
  capture::note_error(zone.id(), capture::name_of_error(names, status));
}

// Makes the program's call, and adds any error to its zone. A call that returns an object gives
// its status through its last argument, which the program may have left null.
template <class Call, class... Args>
auto call_in(const ScopedZone& zone, Args... args) {
  if constexpr (std::is_pointer_v<decltype((next.*Call::member)(args...))>) {
    cl_int own = CL_SUCCESS;
    cl_int*& status = std::get<sizeof...(Args) - 1>(std::tie(args...));
    if (status == nullptr) status = &own;
    const auto object = (next.*Call::member)(args...);
    note_status(zone, *status);
    return object;
  } else {
    const cl_int status = (next.*Call::member)(args...);
    note_status(zone, status);
    return status;
  }
}

// From one of the clGet...Info functions; zero or empty if that fails.
template <class Value>
Value info_of(auto get, auto object, cl_uint key) {
  Value value{};
  return get(object, key, sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

std::string text_of(auto get, auto object, cl_uint key) {
  size_t size = 0;
  if (get(object, key, 0, nullptr, &size) != CL_SUCCESS || size == 0) return "";
  std::string text(size, '\0');
  get(object, key, size, text.data(), nullptr);
  text.resize(std::min(text.find('\0'), size));
  return text;
}

void install_enqueue_hooks(cl_icd_dispatch& table);
void install_memory_hooks(cl_icd_dispatch& table);
void install_queue_hooks(cl_icd_dispatch& table);

}  // namespace skein::opencl
