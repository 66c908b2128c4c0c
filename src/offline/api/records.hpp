// Turns rocpd's rows into the records of the public reader.
#pragma once

#include <memory>
#include <skein/reader.hpp>
#include <tuple>

#include "api/columns.hpp"
#include "formats/rocpd/rows.hpp"
#include "model/findings.hpp"

namespace skein::api {

template <class Record>
using Handler = reader_t::handler_t<Record>;
template <class Record>
using EventHandler = reader_t::event_handler_t<Record>;

// Any may be empty.
using Handlers =
    std::tuple<Handler<types::node_info_t>, Handler<types::process_info_t>,
               Handler<types::agent_info_t>, Handler<types::pmc_info_t>,
               Handler<types::thread_info_t>, Handler<types::stream_info_t>,
               Handler<types::queue_info_t>, Handler<types::code_object_info_t>,
               Handler<types::kernel_symbol_info_t>, Handler<types::track_info_t>,
               EventHandler<types::region_data_t>, EventHandler<types::kernel_dispatch_data_t>,
               EventHandler<types::memory_copy_data_t>, EventHandler<types::memory_alloc_data_t>,
               reader_t::pmc_handler_t, Handler<types::mark_data_t>, Handler<finding_t>>;

// Findings that the rows hold as notes go to `findings`.
std::unique_ptr<rocpd::Rows> to_records(const Handlers& handlers, Findings& findings);

}  // namespace skein::api
