// Call stacks and source contexts as the JSON that rocpd keeps them in.
#pragma once

#include <skein/shared_types.hpp>

#include "base/arena.hpp"

namespace skein::api {

std::string_view to_json(const shared_types::call_stack_t& stack, Arena& arena);
std::string_view to_json(const shared_types::source_context_list_t& entries, Arena& arena);

// What does not have the expected shape is left out.
void from_json(std::string_view json, shared_types::call_stack_t& stack, Arena& arena);
void from_json(std::string_view json, shared_types::source_context_list_t& entries, Arena& arena);

}  // namespace skein::api
