// The failures that a user can do something about.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace skein {

// what() is one line: "cause; remedy".
class Error : public std::runtime_error {
 public:
  Error(std::string_view cause, std::string_view remedy);
};

// "cannot ACTION 'PATH': reason; remedy", with the usual remedy for that errno.
Error file_error(std::string_view action, std::string_view path, int error_number);

// A path or name for a message: quoted, on one line, and harmless to a terminal.
std::string in_quotes(std::string_view text);

}  // namespace skein
