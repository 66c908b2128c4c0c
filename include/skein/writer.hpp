// Writes a trace in any of Skein's formats, for programs that collect events themselves. The names
// are those of AMD's profiler-hub. Link with skein::io; docs/reference/library.md is the manual.
#pragma once

#include <skein/storage.hpp>
#include <skein/writer_types.hpp>

namespace skein {

// Any thread may call it. Events may come in any order, but after the entities that they name.
// A call with a mistake throws a std::runtime_error that names the field, and adds nothing.
class SKEIN_IO_API writer_t {
 public:
  // Makes missing folders, and replaces an earlier trace.
  explicit writer_t(std::unique_ptr<storage_t> storage);
  writer_t(const writer_t&) = delete;
  writer_t& operator=(const writer_t&) = delete;
  // Flushes, but can only print a failure.
  ~writer_t();

  // Of two registrations with one identity, the first counts.
  void register_node_info(const writer_types::node_info_t& node);
  void register_process_info(const writer_types::process_info_t& process);
  void register_agent_info(const writer_types::agent_info_t& agent);
  void register_pmc_info(const writer_types::pmc_info_t& pmc);
  void register_thread_info(const writer_types::thread_info_t& thread);
  void register_stream_info(const writer_types::stream_info_t& stream);
  void register_queue_info(const writer_types::queue_info_t& queue);
  void register_code_object_info(const writer_types::code_object_info_t& code_object);
  void register_kernel_symbol_info(const writer_types::kernel_symbol_info_t& symbol);
  void register_track_info(const writer_types::track_info_t& track);
  // Never needed: names are stored as they are used.
  void register_string(std::string_view text);

  void insert_region_data(const writer_types::region_data_t& region,
                          const writer_types::trace_environment_t& environment);
  void insert_pmc_event_data(const writer_types::pmc_event_data_t& value,
                             const writer_types::pmc_info_unique_id_t& pmc);
  void insert_kernel_dispatch_data(const writer_types::kernel_dispatch_data_t& dispatch,
                                   const writer_types::trace_environment_t& environment);
  void insert_memory_copy_data(const writer_types::memory_copy_data_t& copy,
                               const writer_types::trace_environment_t& environment);
  void insert_memory_alloc_data(const writer_types::memory_alloc_data_t& call,
                                const writer_types::trace_environment_t& environment);
  void insert_mark_data(const writer_types::mark_data_t& mark);

  // Afterwards the path holds a whole trace with everything so far, and more can be added.
  void flush_in_memory_data_to_disk();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skein
