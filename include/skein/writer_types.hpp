// The records of <skein/writer.hpp> and <skein/reader.hpp>. Names and order are those of AMD's
// profiler-hub; what Skein adds comes last. Texts need last only for the call. Times are
// nanoseconds on one clock of the caller's choice, and sizes are bytes.
#pragma once

#include <skein/shared_types.hpp>

namespace skein::writer_types {

using node_id_t = size_t;
using process_id_t = size_t;  // counts within its node
// These count within their process.
using thread_id_t = size_t;
using stream_id_t = size_t;
using queue_id_t = size_t;
using code_object_id_t = size_t;
using kernel_symbol_id_t = size_t;

using pmc_description_name_t = std::string_view;
using track_name_t = std::string_view;
using timestamp_ns_t = size_t;
using optional_text_t = std::optional<std::string_view>;

constexpr std::string_view empty_json = "{}";

struct agent_unique_id_t {
  optional_text_t agent_type{};  // "CPU", "GPU" or "NIC"
  size_t type_index{};

  bool operator==(const agent_unique_id_t& other) const noexcept {
    return type_index == other.type_index && agent_type == other.agent_type;
  }
};

struct pmc_info_unique_id_t {
  pmc_description_name_t name{};
  std::optional<agent_unique_id_t> agent_id{};

  // One without an agent equals any of its name.
  bool operator==(const pmc_info_unique_id_t& other) const noexcept {
    return name == other.name && (!agent_id || !other.agent_id || *agent_id == *other.agent_id);
  }
};

// Where an event happened.
struct trace_environment_t {
  std::optional<node_id_t> node_id{};
  std::optional<process_id_t> process_id{};
  std::optional<thread_id_t> thread_id{};
  std::optional<agent_unique_id_t> agent_id{};
  std::optional<stream_id_t> stream_id{};
  std::optional<queue_id_t> queue_id{};
  std::optional<track_name_t> track_name{};  // the event also gets a sample there, at its start
};

struct node_info_t {
  node_id_t node_id{};
  size_t hash{};  // this and the machine id must differ between nodes
  std::string_view machine_id{};
  optional_text_t system_name{};
  optional_text_t hostname{};
  optional_text_t release{};
  optional_text_t version{};
  optional_text_t hardware_name{};
  optional_text_t domain_name{};
};

struct process_info_t {
  size_t ppid{};
  process_id_t pid{};
  size_t init{};  // when the profiler started, and `fini` when it finished
  size_t fini{};
  size_t start{};
  size_t end{};
  optional_text_t command{};
  std::string_view environment = empty_json;  // stored only in rocpd, and never read back
  std::string_view extdata = empty_json;
  node_id_t node_id{};
};

struct agent_info_t {
  agent_unique_id_t unique_id{};
  size_t absolute_index{};
  size_t logical_index{};
  size_t uuid{};
  optional_text_t name{};
  optional_text_t model_name{};
  optional_text_t vendor_name{};
  optional_text_t product_name{};
  optional_text_t user_name{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
};

// A counter.
struct pmc_info_t {
  pmc_info_unique_id_t unique_id{};
  optional_text_t target_arch{};  // "CPU", "GPU" or "NIC"
  size_t event_code{};
  size_t instance_id{};
  std::string_view symbol{};
  optional_text_t description{};
  optional_text_t long_description{};
  optional_text_t component{};
  optional_text_t units{};
  optional_text_t value_type{};  // "ABS", "ACCUM" or "RELATIVE"
  optional_text_t block{};
  optional_text_t expression{};
  size_t is_constant{};
  size_t is_derived{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
};

struct thread_info_t {
  size_t parent_process_id{};
  thread_id_t thread_id{};
  optional_text_t name{};
  size_t start{};
  size_t end{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
};

struct stream_info_t {
  stream_id_t stream_id{};
  optional_text_t name{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
};

struct queue_info_t {
  queue_id_t queue_id{};
  optional_text_t name{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
};

struct code_object_info_t {
  code_object_id_t id{};
  optional_text_t uri{};
  size_t load_base{};
  size_t load_size{};
  size_t load_delta{};
  optional_text_t storage_type{};  // "FILE" or "MEMORY"
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
  std::optional<agent_unique_id_t> agent_id{};
};

struct kernel_symbol_info_t {
  kernel_symbol_id_t id{};
  optional_text_t name{};  // mangled
  optional_text_t display_name{};
  size_t kernel_object{};
  size_t kernarg_segment_size{};
  size_t kernarg_segment_alignment{};
  size_t group_segment_size{};
  size_t private_segment_size{};
  size_t sgpr_count{};
  size_t arch_vgpr_count{};
  size_t accum_vgpr_count{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  process_id_t process_id{};
  code_object_id_t code_obj_id{};
};

// A row for samples.
struct track_info_t {
  std::optional<track_name_t> name{};
  std::string_view extdata = empty_json;
  node_id_t node_id{};
  std::optional<process_id_t> process_id{};
  std::optional<thread_id_t> thread_id{};

  bool operator==(const track_info_t& other) const noexcept {
    return node_id == other.node_id && process_id == other.process_id &&
           thread_id == other.thread_id && name == other.name;
  }
};

struct arg_data_t {
  size_t position{};
  std::string_view type{};
  std::string_view name{};
  optional_text_t value{};
  std::string_view extdata = empty_json;
};

struct event_data_t {
  std::optional<size_t> stack_id{};  // of a call; GPU work has that of the call that launched it
  std::optional<size_t> parent_stack_id{};
  std::optional<size_t> correlation_id{};  // the caller's own; it links nothing
  shared_types::call_stack_t call_stack{};
  shared_types::source_context_list_t line_info_list{};
  optional_text_t event_category{};
  std::string_view extdata = empty_json;
};

struct region_data_t {
  std::optional<event_data_t> event{};
  timestamp_ns_t start_timestamp{};
  timestamp_ns_t end_timestamp{};
  std::string_view name{};
  std::string_view extdata = empty_json;
  std::vector<arg_data_t> args{};
};

struct sample_data_t {
  timestamp_ns_t timestamp{};
  track_info_t track{};
  std::string_view extdata = empty_json;
};

// An instant, named by its track.
struct mark_data_t {
  std::optional<event_data_t> event{};
  sample_data_t sample{};
  std::vector<arg_data_t> args{};
};

struct pmc_event_data_t {
  std::optional<event_data_t> event{};
  double value{};
  std::string_view extdata = empty_json;
  sample_data_t sample{};
};

struct kernel_dispatch_data_t {
  std::optional<event_data_t> event{};
  size_t dispatch_id{};
  timestamp_ns_t start_timestamp{};
  timestamp_ns_t end_timestamp{};
  kernel_symbol_id_t kernel_symbol_id{};
  code_object_id_t code_object_id{};  // follows from the symbol, so the writer ignores it
  size_t private_segment_size{};
  size_t group_segment_size{};
  size_t workgroup_size_x{};
  size_t workgroup_size_y{};
  size_t workgroup_size_z{};
  size_t grid_size_x{};  // in work-items, not in workgroups
  size_t grid_size_y{};
  size_t grid_size_z{};
  optional_text_t name{};  // of the enclosing region; the kernel's is its symbol's
  std::string_view extdata = empty_json;
  std::vector<arg_data_t> args{};
  std::string_view symbol_name{};  // the reader gives it, and the writer ignores it
};

struct memory_copy_data_t {
  std::optional<event_data_t> event{};
  timestamp_ns_t start_timestamp{};
  timestamp_ns_t end_timestamp{};
  std::optional<agent_unique_id_t> dst_agent_id{};
  std::optional<size_t> dst_address{};
  std::optional<agent_unique_id_t> src_agent_id{};
  std::optional<size_t> src_address{};
  size_t size{};
  std::string_view name{};
  optional_text_t region_name{};
  std::string_view extdata = empty_json;
  std::vector<arg_data_t> args{};
};

struct memory_alloc_data_t {
  std::optional<event_data_t> event{};
  optional_text_t type{};   // "ALLOC", "FREE", "REALLOC" or "RECLAIM"
  optional_text_t level{};  // "REAL", "VIRTUAL" or "SCRATCH"
  timestamp_ns_t start_timestamp{};
  timestamp_ns_t end_timestamp{};
  std::optional<size_t> address{};
  size_t size{};
  std::string_view extdata = empty_json;
  std::vector<arg_data_t> args{};
};

}  // namespace skein::writer_types
