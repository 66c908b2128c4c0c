// Turns rocpd's rows into events: the reverse of from_model.hpp, and also for AMD's own files.
#pragma once

#include <memory>

#include "formats/intake.hpp"
#include "formats/rocpd/rows.hpp"

namespace skein::rocpd {

std::unique_ptr<Rows> to_model(Intake& intake);

}  // namespace skein::rocpd
