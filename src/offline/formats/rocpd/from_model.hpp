// Turns a timeline into rocpd's rows; docs/formats/rocpd.md says what becomes what.
#pragma once

#include <memory>

#include "formats/rocpd/rows.hpp"
#include "model/stream.hpp"

namespace skein::rocpd {

std::unique_ptr<Sink> from_model(Rows& rows);

}  // namespace skein::rocpd
