// Decides who gets an answer, and to what. It knows no sockets.
#pragma once

#include <atomic>

#include "view/api.hpp"

namespace skein::view {

struct Visit {
  std::string host;   // the header
  Question question;  // its name is the whole path
};

struct Reply {
  int status = 200;
  std::string type;
  std::string body;
  std::string location;
};

class Gate {
 public:
  explicit Gate(Api api);

  // "/TOKEN/"
  [[nodiscard]] const std::string& path() const { return path_; }
  // Leads to path() once. Other users can read the command line on which a browser is given it.
  [[nodiscard]] const std::string& invitation() const { return invitation_; }

  Reply reply_to(Visit visit);

 private:
  [[nodiscard]] Reply answer(const Question& question) const;

  Api api_;
  std::string path_;
  std::string invitation_;
  std::atomic<bool> is_invitation_used_ = false;
};

}  // namespace skein::view
