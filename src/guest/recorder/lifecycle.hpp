#pragma once

namespace skein::recorder {

// Enters the session that the environment names or asks for. Only the first call does anything.
void join_as_environment_says();

}  // namespace skein::recorder
