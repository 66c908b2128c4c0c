// The environment variables of AMD's JSON and CTF plugins.
#pragma once

#include <string>

namespace skein::plugin {

// 1, ON, TRUE or YES, and their opposites, in any case. Throws an Error for any other word.
bool is_on(const char* variable, bool if_unset);

// OUTPUT_PATH/[OUT_FILE_NAME_]PID_output
std::string json_stem();
// OUTPUT_PATH/OUTPUT_FILE, with {PID} and {PPID} filled in.
std::string ctf_folder();

}  // namespace skein::plugin
