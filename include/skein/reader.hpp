// Reads any trace that Skein can, as the records that <skein/writer.hpp> takes. Link with
// skein::io; docs/reference/library.md is the manual.
#pragma once

#include <functional>
#include <skein/storage.hpp>
#include <skein/writer_types.hpp>

namespace skein {

struct finding_t {
  std::string_view kind{};
  uint64_t count{};
  std::string_view detail{};
};

class SKEIN_IO_API reader_t {
 public:
  // A record and its texts last only for the call.
  template <class Record>
  using handler_t = std::function<void(const Record&)>;
  template <class Record>
  using event_handler_t =
      std::function<void(const Record&, const writer_types::trace_environment_t&)>;
  using pmc_handler_t = std::function<void(const writer_types::pmc_event_data_t&,
                                           const writer_types::pmc_info_unique_id_t&)>;

  // Tells the format by content. Throws a std::runtime_error if the trace cannot be read.
  explicit reader_t(std::unique_ptr<storage_t> storage);
  reader_t(const reader_t&) = delete;
  reader_t& operator=(const reader_t&) = delete;
  ~reader_t();

  reader_t& on_node(handler_t<writer_types::node_info_t> handler);
  reader_t& on_process(handler_t<writer_types::process_info_t> handler);
  reader_t& on_agent(handler_t<writer_types::agent_info_t> handler);
  reader_t& on_pmc(handler_t<writer_types::pmc_info_t> handler);
  reader_t& on_thread(handler_t<writer_types::thread_info_t> handler);
  reader_t& on_stream(handler_t<writer_types::stream_info_t> handler);
  reader_t& on_queue(handler_t<writer_types::queue_info_t> handler);
  reader_t& on_code_object(handler_t<writer_types::code_object_info_t> handler);
  reader_t& on_kernel_symbol(handler_t<writer_types::kernel_symbol_info_t> handler);
  reader_t& on_track(handler_t<writer_types::track_info_t> handler);

  reader_t& on_region(event_handler_t<writer_types::region_data_t> handler);
  reader_t& on_pmc_event(pmc_handler_t handler);
  reader_t& on_kernel_dispatch(event_handler_t<writer_types::kernel_dispatch_data_t> handler);
  reader_t& on_memory_copy(event_handler_t<writer_types::memory_copy_data_t> handler);
  reader_t& on_memory_alloc(event_handler_t<writer_types::memory_alloc_data_t> handler);
  reader_t& on_mark(handler_t<writer_types::mark_data_t> handler);
  reader_t& on_finding(handler_t<finding_t> handler);

  // Calls the handlers for the whole trace: an entity before the records that name it, events in
  // no promised order, and findings last. An exception from a handler ends it. It can be repeated.
  void read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skein
