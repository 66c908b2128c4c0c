// How the layer's functions take the place of the driver's. A hook makes the program's call exactly
// once and returns its result, whatever else fails.
#pragma once

#include <CL/cl_icd.h>
#include <skein/skein.hpp>

#include <algorithm>
#include <string>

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

// Adds an error to the zone of its call, and returns the result.
template <class Result>
Result note_result(const ScopedZone& zone, Result result) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    if (result != CL_SUCCESS) SKEIN_ZONE_ARGS(zone.id(), arg("result", result));
  }
  return result;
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
