#include "view/lanes/appender.hpp"

namespace skein::view {

Appender::Appender(std::unique_ptr<Output> output, uint64_t start)
    : output_(std::move(output)), written_(start) {
  buffer_ += '\0';  // so that no record has the offset zero
}

TextBuffer& Appender::buffer() {
  constexpr size_t piece = size_t{1} << 20;
  if (buffer_.size() >= piece) {
    output_->write(buffer_.text());
    written_ += buffer_.size();
    buffer_.clear();
  }
  return buffer_;
}

Offset Appender::add_record(std::string_view bytes) {
  const Offset start = offset();
  buffer() += bytes_of(static_cast<uint32_t>(bytes.size()));
  buffer_ += bytes;
  return start;
}

Offset Appender::add(const Label& label) {
  row_.clear();
  row_.event(label);
  if (const Offset* known = labels_.find(row_.bytes())) return *known;
  if (labels_.is_full()) labels_.clear();
  return labels_.add(row_.bytes(), add_record(row_.bytes()));
}

Offset Appender::add(const Details& details) {
  row_.clear();
  row_.event(details);
  return add_record(row_.bytes());
}

void Appender::finish(std::string_view ending) {
  buffer_ += ending;
  output_->write(buffer_.text());
  output_->commit();
}

}  // namespace skein::view
