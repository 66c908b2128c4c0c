#include "formats/chrome/entry.hpp"

#include "base/numbers.hpp"
#include "formats/secrets.hpp"
#include "model/operator_work.hpp"
#include "model/vocabulary.hpp"

namespace skein::chrome {
namespace {

// A word in place of a number is the best name that there is, until metadata gives another.
void identify(std::string_view id, int64_t& number, std::string& name) {
  const std::optional<int64_t> parsed = parse_number<int64_t>(id);
  number = parsed.value_or(0);
  if (!parsed && name.empty()) name = id;
}

}  // namespace

Key Context::group_of(std::string_view pid) {
  const Key key = mix(scope, pid);
  Tracks::Group& group = events.tracks.group(key);
  identify(pid, group.pid, group.name);
  return key;
}

Key Context::row_of(std::string_view pid, std::string_view tid) {
  if (last_row_ != 0 && pid == last_pid_ && tid == last_tid_) return last_row_;
  last_pid_ = pid;
  last_tid_ = tid;
  last_row_ = mix(mix(scope, pid), tid);
  if (Tracks::Row& row = events.tracks.row(last_row_); row.group == 0) {
    row.group = group_of(pid);
    identify(tid, row.tid, row.name);
  }
  return last_row_;
}

Args Context::args_of(const json::Node& args, std::initializer_list<std::string_view> left_out) {
  args_.clear();
  if (arena_.bytes_used() > 4096) arena_.clear();
  for (const json::Node& arg : args) {
    if (std::ranges::find(left_out, arg.key) != left_out.end()) continue;
    if (arg.kind != json::Node::Kind::scalar && is_environment_dump(arg.key, arg.text)) {
      ++environment_dumps_;
    } else if (wants_args_ || arg.key == "unfinished" || arg.key == level_argument ||
               arg.key == lock_argument || tells_of_work(arg.key)) {
      args_.push_back({arg.key, arg.value(arena_)});
    }
  }
  return args_;
}

}  // namespace skein::chrome
