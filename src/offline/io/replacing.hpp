// Keeps an output from destroying a file that has nothing to do with Skein.
#pragma once

#include <string>
#include <string_view>

namespace skein::io {

// Throws an Error with that remedy, unless the path is free or holds an empty file, a finished
// trace in any format, or an earlier export. The writers of folders look into those themselves.
void refuse_to_replace_other_files(const std::string& path, std::string_view remedy);

}  // namespace skein::io
