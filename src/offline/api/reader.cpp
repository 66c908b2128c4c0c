#include <skein/reader.hpp>

#include "api/records.hpp"
#include "api/settings.hpp"
#include "formats/rocpd/from_model.hpp"
#include "formats/rocpd/reader.hpp"
#include "io/formats.hpp"
#include "io/input.hpp"

namespace skein {

using namespace writer_types;

// rocpd's rows are passed on as they are, and any other format becomes such rows.
struct reader_t::State {
  std::optional<rocpd::Opened> database;
  std::unique_ptr<Feed> feed;
  api::Handlers handlers;

  template <class Handler>
  reader_t& set(reader_t& reader, Handler& handler) {
    std::get<Handler>(handlers) = std::move(handler);
    return reader;
  }
};

reader_t::reader_t(std::unique_ptr<storage_t> storage) : state_(std::make_unique<State>()) {
  if (!storage) throw std::invalid_argument("storage is null; give the reader a storage_t");
  Input input = io::open_input(storage->settings_->path, {});
  if (rocpd::is_sqlite(input.head) && rocpd::is_rocpd(state_->database.emplace(input))) return;
  state_->database.reset();
  state_->feed = io::open_trace(std::move(input));
}

reader_t::~reader_t() = default;

reader_t& reader_t::on_node(handler_t<node_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_process(handler_t<process_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_agent(handler_t<agent_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_pmc(handler_t<pmc_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_thread(handler_t<thread_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_stream(handler_t<stream_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_queue(handler_t<queue_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_code_object(handler_t<code_object_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_kernel_symbol(handler_t<kernel_symbol_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_track(handler_t<track_info_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_region(event_handler_t<region_data_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_pmc_event(pmc_handler_t handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_kernel_dispatch(event_handler_t<kernel_dispatch_data_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_memory_copy(event_handler_t<memory_copy_data_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_memory_alloc(event_handler_t<memory_alloc_data_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_mark(handler_t<mark_data_t> handler) {
  return state_->set(*this, handler);
}

reader_t& reader_t::on_finding(handler_t<finding_t> handler) {
  return state_->set(*this, handler);
}

void reader_t::read() {
  Findings findings;
  const std::unique_ptr<rocpd::Rows> rows = api::to_records(state_->handlers, findings);
  if (state_->database) {
    rocpd::read_rows(*state_->database, *rows, findings, [](double /*done*/) {});
  } else {
    timeline::replay({&state_->feed, 1}, {}, *rocpd::from_model(*rows));
  }
  const auto& on_finding = std::get<handler_t<finding_t>>(state_->handlers);
  if (!on_finding) return;
  for (const Finding& finding : findings.all())
    on_finding({finding.kind, finding.count, finding.detail});
}

}  // namespace skein
