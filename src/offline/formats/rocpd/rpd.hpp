// Reads the .rpd files of rocmProfileData, whose tables share only their prefix with rocpd's.
#pragma once

#include "formats/intake.hpp"
#include "formats/rocpd/sqlite.hpp"

namespace skein::rocpd {

bool is_rpd(const Opened& file);
void read_rpd(const Opened& file, Intake& intake, const std::function<void(double done)>& progress);

}  // namespace skein::rocpd
