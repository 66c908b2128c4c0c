// A page for a terminal: printable, and no wider than its style allows.
#pragma once

#include "render/page.hpp"

namespace skein::render {

class TextPage final : public Page {
 public:
  explicit TextPage(TextStyle style) : Page(style) {}

  void heading(std::string_view title) override;
  void line_with_end(std::string_view start, std::string_view end) override;
  void paragraph(std::string_view text) override { hang("", text); }
  void note(std::string_view text) override { hang("  ", text); }
  void hint(std::string_view text) override { note(text); }
  void item(size_t number, std::string_view text, std::string_view section,
            const Lead& lead) override;
  void table(const Table& table) override { text_ += table.render(style().width); }
  void findings(std::span<const Finding> findings) override;
  void note_left_out(size_t rows) override;

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void hang(std::string label, std::string_view text);

  std::string text_;
};

// Each with its kind and count, and its detail wrapped below.
std::string findings_text(std::span<const Finding> findings, size_t width);

}  // namespace skein::render
