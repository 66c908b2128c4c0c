#include "index/part.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <atomic>

#include "base/bytes.hpp"
#include "base/drafts.hpp"
#include "base/error.hpp"

namespace skein::index {
namespace {

// The file is a row of blocks, each of which ends with its hash, and then a Footer.
struct Block {
  std::array<char, 4088> bytes;
  uint64_t hash;

  [[nodiscard]] uint64_t hash_at(uint64_t number) const {
    return XXH3_64bits(bytes.data(), bytes.size()) + number;
  }
};
constexpr size_t block_bytes = sizeof(Block::bytes);

struct Footer {
  uint64_t size;
  uint64_t digest;  // of all blocks
  uint64_t hash;

  [[nodiscard]] uint64_t true_hash() const { return XXH3_64bits(this, offsetof(Footer, hash)); }
};

class BlockOutput final : public Output {
 public:
  BlockOutput(const File& file, Part::Content& content, std::atomic<bool>& has_failed)
      : file_(file), content_(content), has_failed_(has_failed) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const size_t used = content_.size % block_bytes;
      if (used == 0 && blocks_.size() == most_pending) flush();
      if (used == 0) blocks_.emplace_back();
      const size_t taken = bytes.copy(blocks_.back().bytes.data() + used, block_bytes - used);
      content_.size += taken;
      bytes.remove_prefix(taken);
    }
  }

  void commit() override {
    flush();
    Footer footer = {content_.size, content_.digest};
    footer.hash = footer.true_hash();
    put(bytes_of(footer));
  }

 private:
  static constexpr size_t most_pending = 64;

  void flush() {
    for (Block& block : blocks_) {
      block.hash = block.hash_at(written_++);
      content_.digest = XXH3_64bits_withSeed(&block.hash, sizeof block.hash, content_.digest);
    }
    put({reinterpret_cast<const char*>(blocks_.data()), blocks_.size() * sizeof(Block)});
    blocks_.clear();
  }

  void put(std::string_view bytes) {
    has_failed_ = true;
    file_.write(bytes);
    has_failed_ = false;
  }

  const File& file_;
  Part::Content& content_;
  std::atomic<bool>& has_failed_;
  std::vector<Block> blocks_;
  uint64_t written_ = 0;
};

Part::Content write_to(const File& file, const Part::Make& make, std::atomic<bool>& has_failed) {
  Part::Content content = {.start = file.size()};
  make(in_background(std::make_unique<BlockOutput>(file, content, has_failed)));
  return content;
}

// None if the cache does not take it, as when its disk is full.
std::optional<Part::Content> write_to_cache(const Part::Path& path, const Part::Make& make) {
  if (!path) return std::nullopt;
  // Whether an Error is about the cache, and not about the trace.
  std::atomic<bool> is_of_cache = true;
  try {
    DraftFile draft(*path, 0600);
    is_of_cache = false;
    Part::Content content = write_to(draft.file(), make, is_of_cache);
    is_of_cache = true;
    draft.commit();
    content.file = std::make_shared<File>(std::move(draft.file()));
    content.is_kept = true;
    return content;
  } catch (const Error&) {
    if (!is_of_cache) throw;
    return std::nullopt;
  }
}

Part::Content write_content(const Part::Path& path, const Part::Make& make,
                            std::shared_ptr<File> shelf) {
  if (std::optional<Part::Content> kept = write_to_cache(path, make)) return *std::move(kept);
  if (!shelf) shelf = std::make_shared<File>();
  if (!shelf->is_open()) *shelf = File::temporary();
  std::atomic<bool> unused;
  Part::Content content = write_to(*shelf, make, unused);
  content.file = std::move(shelf);
  return content;
}

bool read_checked(const Part::Content& content, uint64_t offset, std::span<char> into) {
  std::array<Block, 16> room;
  while (!into.empty()) {
    uint64_t number = offset / block_bytes;
    const size_t needed = (offset + into.size() - 1) / block_bytes - number + 1;
    const std::span blocks = std::span(room).first(std::min(needed, room.size()));
    const std::span bytes(reinterpret_cast<char*>(blocks.data()), blocks.size_bytes());
    if (content.file->read_at(content.start + number * sizeof(Block), bytes) != bytes.size())
      return false;
    for (const Block& block : blocks) {
      if (block.hash != block.hash_at(number++)) return false;
      const size_t taken = std::string_view(block.bytes.data(), block_bytes)
                               .copy(into.data(), into.size(), offset % block_bytes);
      offset += taken;
      into = into.subspan(taken);
    }
  }
  return true;
}

}  // namespace

std::shared_ptr<Part> Part::find(const Path& path, const Make& make) {
  if (!path) return nullptr;
  const auto file = std::make_shared<File>(open(path->c_str(), O_RDONLY | O_CLOEXEC), *path);
  Footer footer{};
  struct stat status {};
  if (fstat(file->descriptor(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size % sizeof(Block) != sizeof footer)
    return nullptr;
  file->read_at(status.st_size - sizeof footer, {reinterpret_cast<char*>(&footer), sizeof footer});
  if (footer.hash != footer.true_hash()) return nullptr;
  // The cache removes first what has gone unused for longest.
  futimens(file->descriptor(), nullptr);
  return std::make_shared<Part>(path, make, Content{file, 0, footer.size, footer.digest, true});
}

std::shared_ptr<Part> Part::build(const Path& path, const Make& make,
                                  const std::shared_ptr<File>& shelf) {
  return std::make_shared<Part>(path, make, write_content(path, make, shelf));
}

bool Part::keep(const Path& path, const Make& make) {
  return write_to_cache(path, make).has_value();
}

void Part::read(uint64_t offset, std::span<char> into) {
  if (offset >= largest && has_stretches())
    return stretches_.at(offset / largest - 1)->read(offset, into);
  offset %= largest;
  if (offset > size() || into.size() > size() - offset)
    throw Malformed("the index points past its end");
  std::unique_lock lock(mutex_);
  const Content tried = content_;
  lock.unlock();
  if (read_checked(tried, offset, into)) return;

  lock.lock();
  if (content_.file == tried.file) content_ = write_content(path_, make_, nullptr);
  // What has been read so far must fit what is read from now on.
  if (content_.digest == first_.digest && read_checked(content_, offset, into)) return;
  content_ = tried;
  throw Error("the trace's index has changed while it was being read", "start again");
}

std::string Part::read(uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  read(offset, bytes);
  return bytes;
}

std::string_view PartReader::read(uint64_t offset, size_t size) {
  const uint64_t in_file = offset % Part::largest;
  const uint64_t in_block = in_file % block_bytes;
  const bool is_adopted = offset >= Part::largest && part_.has_stretches();
  const Part& owner = is_adopted ? *part_.stretches_.at(offset / Part::largest - 1) : part_;
  if (in_block + size > block_bytes || in_file + size > owner.size())
    return across_blocks_ = part_.read(offset, size);
  Kept& kept = kept_[offset / block_bytes % kept_.size()];
  if (kept.start != offset - in_block || kept.bytes.empty()) {
    kept.bytes =
        part_.read(offset - in_block, std::min(block_bytes, owner.size() - in_file + in_block));
    kept.start = offset - in_block;
  }
  return std::string_view(kept.bytes).substr(in_block, size);
}

}  // namespace skein::index
