#include "store/live/mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace skein::store {

LiveMapping::LiveMapping(const File& file) {
  if (file.size() < live::chunk_offset(0)) {
    throw Error(in_quotes(file.path()) + " is cut short",
                "copy it again, or remove it to read the trace without its last moments");
  }
  const bool writable = (fcntl(file.descriptor(), F_GETFL) & O_ACCMODE) == O_RDWR;
  void* mapping = mmap(nullptr, live::mapping_size, PROT_READ | (writable ? PROT_WRITE : 0),
                       MAP_SHARED, file.descriptor(), 0);
  if (mapping == MAP_FAILED) {
    throw Error(
        "cannot map " + in_quotes(file.path()) + ": " + std::generic_category().message(errno),
        "allow 1 GiB more address space (ulimit -v), or use another file system");
  }
  // Otherwise the first touch of each table reads ahead, and zeroes megabytes that stay unused.
  madvise(mapping, live::mapping_size, MADV_RANDOM);
  buffers_ = static_cast<live::Buffers*>(mapping);
}

LiveMapping::~LiveMapping() {
  munmap(buffers_, live::mapping_size);
}

}  // namespace skein::store
