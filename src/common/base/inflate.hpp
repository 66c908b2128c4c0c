// Reads gzip, zlib and zstd.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace skein {

class Inflater {
 public:
  using Receiver = std::function<void(std::string_view bytes)>;

  // For gzip or zstd, by how the data begins. Null for anything else.
  static std::unique_ptr<Inflater> for_file(std::string_view head);
  static std::unique_ptr<Inflater> for_zlib();
  static std::unique_ptr<Inflater> for_zstd();

  virtual ~Inflater() = default;

  // Takes the next piece. Members or frames may follow one another. Throws Malformed, after it has
  // passed on all that came before the damage.
  virtual void add(std::string_view piece, const Receiver& receive) = 0;
  // Whether the data so far ends where a member or frame does.
  [[nodiscard]] virtual bool is_whole() const = 0;
};

}  // namespace skein
