#include "formats/parquet/helper.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/installation.hpp"

namespace skein::parquet {
namespace {

Error failure() {
  return {"skein-parquet could not write the data set", "see its message above"};
}

std::string helper_path() {
  return installation() / "lib/skein/skein-parquet";
}

}  // namespace

bool has_helper() {
  return access(helper_path().c_str(), X_OK) == 0;
}

Helper::Helper() {
  std::string path = helper_path();
  if (!has_helper()) {
    throw Error("this Skein was built without Parquet",
                "use Skein's tarball, or build it with Arrow as docs/analysing/parquet.md says");
  }
  // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw file_error("run", path, errno);
  socket_ = File(ends[0], path);
  const File its_end(ends[1], path);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_end.descriptor(), STDIN_FILENO);
  const std::array<char*, 2> words = {path.data(), nullptr};
  const int error = posix_spawn(&pid_, path.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw file_error("run", path, error);
}

Helper::~Helper() {
  if (pid_ != 0) wait();
}

void Helper::send(std::string_view head, std::string_view cells) {
  const uint64_t size = head.size() + cells.size();
  for (std::string_view rest : {bytes_of(size), head, cells}) {
    while (!rest.empty()) {
      const ssize_t sent = ::send(socket_.descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) throw failure();
      if (sent > 0) rest.remove_prefix(sent);
    }
  }
}

void Helper::finish() {
  if (!wait()) throw failure();
}

bool Helper::wait() {
  socket_ = File();
  int status = -1;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status == 0;
}

}  // namespace skein::parquet
