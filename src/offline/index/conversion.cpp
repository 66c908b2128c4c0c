#include "index/conversion.hpp"

#include "base/bytes.hpp"
#include "index/portion_codec.hpp"
#include "model/read_ahead.hpp"

namespace skein::index {
namespace {

// Stands before a parcel, which is the sized bytes of each kind. The outline's parcels come first.
struct Preamble {
  uint64_t size;
  uint64_t is_outline;
  double done;
};

class ConvertedFeed final : public Feed {
 public:
  explicit ConvertedFeed(std::function<std::shared_ptr<Part>()> open) : open_(std::move(open)) {}

  void read(Detail detail, const Receiver& receive) override {
    const std::shared_ptr<Part> part = open_();
    read_ahead([&](const Receiver& pass_on) { decode(*part, detail, pass_on); }, receive);
  }

 private:
  static void decode(Part& part, Detail detail, const Receiver& receive) {
    Parcel parcel;
    for (uint64_t offset = 0; offset < part.size();) {
      const auto preamble = ByteReader(part.read(offset, sizeof(Preamble))).plain<Preamble>();
      if (detail == Detail::outline && preamble.is_outline == 0) return;
      offset += sizeof preamble + preamble.size;
      if (detail == Detail::all && preamble.is_outline != 0) continue;
      parcel.clear();
      const std::span<char> bytes = parcel.arena.make<char>(preamble.size);
      part.read(offset - preamble.size, bytes);
      ByteReader in({bytes.data(), bytes.size()});
      for (size_t kind = 0; kind < kind_count; ++kind) decode_portion(kind, in.sized(), parcel);
      receive(parcel, preamble.done);
    }
  }

  std::function<std::shared_ptr<Part>()> open_;
};

}  // namespace

void convert(Feed& feed, Output& output, const std::function<void(double)>& progress) {
  TextBuffer rows;
  std::string bytes;
  for (const Feed::Detail detail : {Feed::Detail::outline, Feed::Detail::all}) {
    feed.read(detail, [&](const Parcel& parcel, double done) {
      bytes.clear();
      for (size_t kind = 0; kind < kind_count; ++kind) {
        rows.clear();
        encode_portion(tables::whole_portion(parcel, kind), rows);
        append_sized(bytes, rows.text());
      }
      const bool is_outline = detail == Feed::Detail::outline;
      output.write(bytes_of(Preamble{bytes.size(), is_outline ? 1U : 0U, done}));
      output.write(bytes);
      progress(is_outline ? 0 : done);
    });
  }
  output.commit();
}

std::unique_ptr<Feed> converted_feed(std::function<std::shared_ptr<Part>()> open) {
  return std::make_unique<ConvertedFeed>(std::move(open));
}

}  // namespace skein::index
