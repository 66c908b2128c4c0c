#include "io/stored.hpp"

#include "io/formats.hpp"
#include "store/framing.hpp"
#include "store/sink.hpp"
#include "store/source.hpp"

namespace skein::io {

std::unique_ptr<Source> open_stored(Input input) {
  const bool is_stored = store::looks_like_store(input.head);
  const timeline::Progress progress = input.progress;
  std::unique_ptr<Source> source = open_trace(std::move(input));
  if (is_stored) return source;
  File file = File::temporary();
  timeline::replay({&source, 1}, {}, *store::make_sink(output_into(file)), progress);
  return store::open_source(std::move(file));
}

}  // namespace skein::io
