#include "sql/csv_result.hpp"

#include "formats/csv/table.hpp"

namespace skein::sql {
namespace {

class CsvResult final : public Result {
 public:
  explicit CsvResult(Print print) : print_(std::move(print)) {}

  void begin(std::span<const std::string> names) override {
    out_.clear();
    for (const std::string& name : names) {
      const bool is_plain = std::ranges::all_of(name, [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
      });
      is_plain ? void(out_ += name) : csv::append_text(out_, name);
      out_ += ',';
    }
    out_.back() = '\n';
  }

  void add(std::span<const tables::Cell> row) override {
    for (const tables::Cell& cell : row) {
      const auto* text = std::get_if<std::string_view>(&cell);
      text != nullptr ? csv::append_text(out_, *text) : void(out_ += tables::text_of(cell));
      out_ += ',';
    }
    out_.back() = '\n';
    constexpr size_t print_size = size_t{64} << 10;
    if (out_.size() >= print_size) end();
  }

  void end() override { print_(std::exchange(out_, {})); }

 private:
  Print print_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Result> csv_result(Print print) {
  return std::make_unique<CsvResult>(std::move(print));
}

}  // namespace skein::sql
