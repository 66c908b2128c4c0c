// One file of an index. Every byte that is read from it is checked, and if it is damaged it is made
// again, so its readers never meet damage.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/output.hpp"

namespace skein::index {

// For any number of threads.
class Part {
 public:
  // Writes the content and commits it. It must write the same bytes each time.
  using Make = std::function<void(std::unique_ptr<Output> output)>;
  // In the cache. Without one the part is temporary.
  using Path = std::optional<std::string>;

  // Null if it is not there, or not whole.
  static std::shared_ptr<Part> find(const Path& path, const Make& make);
  // If it cannot be kept at the path, it goes to the end of `shelf`, or to a temporary file of its
  // own if that is null. A shelf that is not open is opened.
  static std::shared_ptr<Part> build(const Path& path, const Make& make,
                                     const std::shared_ptr<File>& shelf = nullptr);
  // The same for one that is not to be read now. False if it could not be kept.
  static bool keep(const Path& path, const Make& make);

  struct Content {
    std::shared_ptr<const File> file;
    uint64_t start = 0;
    uint64_t size = 0;
    uint64_t digest = 0;
    bool is_kept = false;
  };
  Part(Path path, Make make, Content content)
      : path_(std::move(path)),
        make_(std::move(make)),
        first_(content),
        content_(std::move(content)) {}

  [[nodiscard]] uint64_t size() const { return first_.size; }
  [[nodiscard]] bool is_kept() const { return first_.is_kept; }

  // In place of a maker that is about to end. Call it before the part is shared.
  void make_with(Make make) { make_ = std::move(make); }

  // A part about a live trace goes on in its settled stretches; see growth.hpp. Each of those has
  // its bytes at these offsets too, whether it is read alone or through a part that has adopted it.
  static uint64_t start_of_stretch(size_t place) { return (place + 1) * largest; }
  // Call it before the part is shared.
  void adopt(std::vector<std::shared_ptr<Part>> stretches) { stretches_ = std::move(stretches); }
  [[nodiscard]] bool has_stretches() const { return !stretches_.empty(); }

  // These throw Malformed for bytes past the end.
  void read(uint64_t offset, std::span<char> into);
  std::string read(uint64_t offset, size_t size);
  template <class Plain>
  Plain plain_at(uint64_t offset) {
    Plain value{};
    read(offset, {reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }

 private:
  friend class PartReader;

  static constexpr uint64_t largest = uint64_t{1} << 44;

  std::vector<std::shared_ptr<Part>> stretches_;
  const Path path_;
  Make make_;
  const Content first_;
  std::mutex mutex_;
  Content content_;
};

// For many small reads by one thread. It keeps the blocks that it has read lately.
class PartReader {
 public:
  explicit PartReader(Part& part) : part_(part) {}

  // They last until the next call. Throws Malformed for bytes past the end.
  std::string_view read(uint64_t offset, size_t size);

 private:
  struct Kept {
    uint64_t start = 0;
    std::string bytes;
  };

  Part& part_;
  std::vector<Kept> kept_ = std::vector<Kept>(509);
  std::string across_blocks_;
};

}  // namespace skein::index
