#include "base/spool.hpp"

namespace skein {

void Spool::write_newest() {
  if (!file_.is_open()) file_ = File::temporary();
  file_.write(newest_);
  written_ += newest_.size();
  newest_.clear();
}

void Spool::overwrite(uint64_t offset, std::string_view bytes) {
  if (offset < written_) return file_.write_at(offset, bytes);
  newest_.replace(offset - written_, bytes.size(), bytes);
}

void Spool::read(uint64_t offset, std::span<char> into) const {
  const size_t older = offset < written_ ? file_.read_at(offset, into) : 0;
  if (older < into.size())
    newest_.copy(into.data() + older, into.size() - older, offset + older - written_);
}

std::string Spool::read(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  read(offset, bytes);
  return bytes;
}

}  // namespace skein
