#pragma once

#include "view/session.hpp"

namespace skein::view {

// For a page without a server: a JSON object with the answers that it can give, by their questions.
std::string answers_for_export(Snapshot& trace);

}  // namespace skein::view
