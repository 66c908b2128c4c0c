// What the user can ask of a writer. A format ignores what does not apply to it.
#pragma once

namespace skein {

struct WriteOptions {
  bool flows = true;  // arrows from launches to GPU operations, and for links
};

}  // namespace skein
