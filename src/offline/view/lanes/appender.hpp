// Writes a file of lanes from front to back.
#pragma once

#include "base/output.hpp"
#include "base/text_buffer.hpp"
#include "base/text_map.hpp"
#include "index/image.hpp"
#include "model/row_codec.hpp"
#include "view/lanes/layout.hpp"

namespace skein::view {

class Appender {
 public:
  // `start` is the offset of its first byte.
  explicit Appender(std::unique_ptr<Output> output, uint64_t start = 0);

  [[nodiscard]] uint64_t offset() const { return written_ + buffer_.size(); }
  // Where the next bytes go.
  TextBuffer& buffer();

  Offset add_record(std::string_view bytes);
  template <class Plain>
  Offset add_array(const std::vector<Plain>& all) {
    return add_record({reinterpret_cast<const char*>(all.data()), all.size() * sizeof(Plain)});
  }
  template <class Value>
  Offset add_image(const Value& value) {
    TextBuffer image;
    index::ImageWriter(image).put(value);
    return add_record(image.text());
  }
  // One that was added lately is not added again.
  Offset add(const Label& label);
  Offset add(const Site& site) { return add(Label{site}); }
  Offset add(const Details& details);

  // With those bytes last.
  void finish(std::string_view ending);

 private:
  std::unique_ptr<Output> output_;
  uint64_t written_;
  TextBuffer buffer_;
  RowWriter row_;
  TextMap<Offset> labels_;
};

}  // namespace skein::view
