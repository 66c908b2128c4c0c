// The parts of formats/sqlite/ that this folder is written in.
#pragma once

#include "formats/rocpd/rows.hpp"
#include "formats/sqlite/opened.hpp"

namespace skein::rocpd {

using sqlite::Connection;
using sqlite::is_sqlite;
using sqlite::Opened;
using sqlite::quoted_name;
using sqlite::Statement;

static_assert(null == sqlite::null);

}  // namespace skein::rocpd
