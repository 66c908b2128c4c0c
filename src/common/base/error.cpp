#include "base/error.hpp"

#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace skein {
namespace {

std::string_view remedy_for(int error_number) {
  switch (error_number) {
    case ENOENT:
    case ENOTDIR:
      return "check the path, and that its folder exists";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions, or choose another place";
    case EISDIR:
      return "name a file, not a folder";
    case ENOSPC:
    case EDQUOT:
      return "free some space, or choose another disk";
    case EFBIG:
      return "raise the limit on file size (ulimit -f), or choose another disk";
    default:
      return "check the path and the disk that it is on";
  }
}

}  // namespace

Error::Error(std::string_view cause, std::string_view remedy)
    : std::runtime_error(std::string(cause) + "; " + std::string(remedy)) {}

Error file_error(std::string_view action, std::string_view path, int error_number) {
  return {"cannot " + std::string(action) + " " + in_quotes(path) + ": " +
              std::generic_category().message(error_number),
          remedy_for(error_number)};
}

std::string in_quotes(std::string_view text) {
  return "'" + printable(text) + "'";
}

}  // namespace skein
