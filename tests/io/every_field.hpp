// Calls every method of the writer, with a value of its own in every field.
#pragma once

#include <skein/writer.hpp>

namespace skein::test {

constexpr writer_types::agent_unique_id_t cpu = {"CPU", 0};
constexpr writer_types::agent_unique_id_t gpu = {"GPU", 2};
constexpr writer_types::trace_environment_t everywhere = {7, 100, 101, gpu, 40, 30};
constexpr writer_types::track_info_t lane = {"lane", R"({"of":"track"})", 7, 100, 101};

void register_everything(writer_t& writer);
void insert_everything(writer_t& writer);

}  // namespace skein::test
