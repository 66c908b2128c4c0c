// Programs allocate these, and the libraries read or write them whole. A program that is not built
// again has their first layout, so none can ever gain a member: add a function instead.
// A struct whose size is passed along with it, as skein_named_member's is, may grow at its end.
#include <skein/request.h>
#include <skein/vulkan_abi.h>

#include <skein/reader.hpp>
#include <skein/writer.hpp>

namespace skein {

static_assert(sizeof(skein_text) == 16);
static_assert(sizeof(skein_site) == 48);
static_assert(sizeof(skein_arg) == 32);
static_assert(sizeof(skein_tensor) == 64);
static_assert(sizeof(skein_request_callbacks) == 32);
static_assert(sizeof(skein_request_options) == 40);
static_assert(sizeof(skein_sampling) == 24);
static_assert(offsetof(skein_batch_member, weight) == 8);
static_assert(offsetof(skein_named_member, weight) == 8 &&
              offsetof(skein_named_member, caller_id) == 16);
static_assert(sizeof(skein_step) == 24);
static_assert(sizeof(skein_vulkan_device) == 56);
static_assert(sizeof(skein_vulkan_zone) == 16);
static_assert(sizeof(version_t) == 12);
static_assert(sizeof(finding_t) == 40);
static_assert(sizeof(storage_t) == 8);
static_assert(sizeof(reader_t) == 8);
static_assert(sizeof(writer_t) == 8);
static_assert(sizeof(shared_types::address_range_info_t) == 40);
static_assert(sizeof(shared_types::program_counter_info_t) == 80);
static_assert(sizeof(shared_types::stack_frame_t) == 152);
static_assert(sizeof(shared_types::source_code_info_t) == 104);
static_assert(sizeof(shared_types::line_info_entry_t) == 248);
static_assert(sizeof(writer_types::agent_unique_id_t) == 32);
static_assert(sizeof(writer_types::pmc_info_unique_id_t) == 56);
static_assert(sizeof(writer_types::trace_environment_t) == 144);
static_assert(sizeof(writer_types::node_info_t) == 176);
static_assert(sizeof(writer_types::process_info_t) == 112);
static_assert(sizeof(writer_types::agent_info_t) == 208);
static_assert(sizeof(writer_types::pmc_info_t) == 328);
static_assert(sizeof(writer_types::thread_info_t) == 88);
static_assert(sizeof(writer_types::stream_info_t) == 64);
static_assert(sizeof(writer_types::queue_info_t) == 64);
static_assert(sizeof(writer_types::code_object_info_t) == 152);
static_assert(sizeof(writer_types::kernel_symbol_info_t) == 160);
static_assert(sizeof(writer_types::track_info_t) == 80);
static_assert(sizeof(writer_types::arg_data_t) == 80);
static_assert(sizeof(writer_types::event_data_t) == 192);
static_assert(sizeof(writer_types::region_data_t) == 272);
static_assert(sizeof(writer_types::sample_data_t) == 104);
static_assert(sizeof(writer_types::mark_data_t) == 328);
static_assert(sizeof(writer_types::pmc_event_data_t) == 328);
static_assert(sizeof(writer_types::kernel_dispatch_data_t) == 384);
static_assert(sizeof(writer_types::memory_copy_data_t) == 416);
static_assert(sizeof(writer_types::memory_alloc_data_t) == 328);

}  // namespace skein
