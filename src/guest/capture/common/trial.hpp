// For a source whose real use needs more than `skein doctor` can set up, such as a model or a job.
#pragma once

namespace skein::capture {

// While this variable is set, such a source counts as working as soon as it has attached.
constexpr const char* trial_variable = "SKEIN_TRIAL";

}  // namespace skein::capture
