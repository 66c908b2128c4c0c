// The commands that act on a session from the side.
#include "collector/control.hpp"

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "collector/detached.hpp"

namespace skein::cli {

int run(const ControlCommand& command) {
  if (command.sampling) {
    collector::change_sampling(command.path, *command.sampling);
    return 0;
  }
  const std::string snapshot = collector::send_request(command.path, command.request);
  if (!snapshot.empty()) print_result(snapshot + "\n");
  return 0;
}

int run(const CollectCommand& command) {
  collector::collect_for(command.owner_pid, command.options, command.may_join);
  return 0;
}

}  // namespace skein::cli
