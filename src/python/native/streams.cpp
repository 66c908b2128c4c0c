// A consumer may call a stream on any thread and without the GIL, so streams use no Python.
#include "python/native/streams.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include "python/native/python.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "python/piped_columns.hpp"

namespace skein::python {
namespace {

template <class T>
T* zeroed(size_t count = 1) {
  return static_cast<T*>(std::calloc(count, sizeof(T)));
}

// A consumer may move a child out and release it later, so each node owns only what is its own.
template <class Node>
void release_node(Node* node) {
  for (int64_t i = 0; i < node->n_children; ++i) {
    if (node->children[i]->release != nullptr) node->children[i]->release(node->children[i]);
  }
  std::free(static_cast<void*>(node->children));
  std::free(node->private_data);
  node->release = nullptr;
}

// They are all released at first. False without memory.
template <class Node>
bool give_children(Node& parent, size_t count) {
  auto* const nodes = zeroed<Node>(count);
  parent.private_data = nodes;
  parent.children = zeroed<Node*>(count);
  parent.release = release_node<Node>;
  if (nodes == nullptr || parent.children == nullptr) return false;
  for (size_t i = 0; i < count; ++i) parent.children[i] = nodes + i;
  parent.n_children = static_cast<int64_t>(count);
  return true;
}

struct StreamColumn {
  ColumnType type;
  char* name;
};

// Reads a file, or the output of a process of its own.
struct Stream {
  int input = -1;
  off_t offset = -1;  // in a file, whose position other streams share
  pid_t child = 0;
  int complaints = -1;  // that child's standard error
  uint64_t column_count = 0;
  StreamColumn* columns = nullptr;
  bool has_ended = false;
  std::array<char, 2048> error{};

  bool fail(const char* cause) {
    if (error[0] == '\0') std::snprintf(error.data(), error.size(), "%s", cause);
    return false;
  }

  bool read_exactly(void* into, size_t size) {
    for (char* at = static_cast<char*>(into); size > 0;) {
      const ssize_t count = offset < 0 ? read(input, at, size) : pread(input, at, size, offset);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) {
        if (pread(complaints, error.data(), error.size() - 1, 0) <= 0) error[0] = '\0';
        return fail("the `skein` command ended before the last row; read the table again");
      }
      if (offset >= 0) offset += count;
      at += count;
      size -= count;
    }
    return true;
  }

  bool read_columns() {
    if (columns != nullptr || error[0] != '\0') return error[0] == '\0';
    uint64_t count = 0;
    if (!read_exactly(&count, sizeof count)) return false;
    columns = zeroed<StreamColumn>(count);
    if (columns == nullptr) return fail("out of memory");
    column_count = count;
    for (StreamColumn* column = columns; column < columns + count; ++column) {
      ColumnHead head{};
      if (!read_exactly(&head, sizeof head)) return false;
      *column = {head.type, zeroed<char>(head.name_size + 1)};
      if (column->name == nullptr) return fail("out of memory");
      if (!read_exactly(column->name, head.name_size)) return false;
    }
    return true;
  }

  bool describe(ArrowSchema& whole) {
    constexpr int64_t nullable = 2;
    constexpr std::array formats = {"n", "l", "g", "u"};
    whole = {.format = "+s", .name = ""};
    if (!give_children(whole, column_count)) return fail("out of memory");
    for (size_t i = 0; i < column_count; ++i) {
      char* const name = strdup(columns[i].name);
      if (name == nullptr) return fail("out of memory");
      *whole.children[i] = {
          .format = formats[static_cast<size_t>(columns[i].type) % formats.size()],
          .name = name,
          .flags = nullable,
          .release = release_node<ArrowSchema>,
          .private_data = name};
    }
    return true;
  }

  // The list of buffers and the buffers are one block.
  bool read_cells(ColumnType type, ArrowArray& cells) {
    constexpr size_t alignment = 64;
    constexpr std::array<int64_t, 4> buffer_counts = {0, 2, 2, 3};
    const auto padded = [](uint64_t size) { return (size / alignment + 1) * alignment; };
    CellsHead head{};
    if (!read_exactly(&head, sizeof head)) return false;
    has_ended = head.rows == 0;
    if (has_ended) return false;
    size_t size = alignment;
    for (const uint64_t each : head.sizes) size += padded(each);
    void* const block = std::aligned_alloc(alignment, size);
    if (block == nullptr) return fail("out of memory");
    cells = {.length = head.rows,
             .null_count = head.nulls,
             .n_buffers = buffer_counts[static_cast<size_t>(type) % buffer_counts.size()],
             .buffers = static_cast<const void**>(block),
             .release = release_node<ArrowArray>,
             .private_data = block};
    char* at = static_cast<char*>(block) + alignment;
    for (size_t i = 0; i < head.sizes.size(); at += padded(head.sizes[i++])) {
      cells.buffers[i] = at;
      if (!read_exactly(at, head.sizes[i])) return false;
    }
    return true;
  }

  bool read_batch(ArrowArray& batch) {
    static const void* no_nulls = nullptr;
    batch = {.n_buffers = 1, .buffers = &no_nulls};
    if (!give_children(batch, column_count)) return fail("out of memory");
    for (size_t i = 0; i < column_count; ++i) {
      if (!read_cells(columns[i].type, *batch.children[i])) return false;
      batch.length = batch.children[i]->length;
    }
    return true;
  }

  void close_all() const {
    // The id is still ours only if nobody has waited for it, and this is not a forked copy.
    if (child > 0 && waitpid(child, nullptr, WNOHANG) == 0) {
      kill(child, SIGKILL);
      while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
      }
    }
    for (const int descriptor : {input, complaints}) {
      if (descriptor >= 0) close(descriptor);
    }
    for (size_t i = 0; i < column_count; ++i) std::free(columns[i].name);
    std::free(columns);
  }
};

Stream& stream_of(ArrowArrayStream* stream) {
  return *static_cast<Stream*>(stream->private_data);
}

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  Stream& self = stream_of(stream);
  if (!self.read_columns()) return EIO;
  if (self.describe(*out)) return 0;
  out->release(out);
  return ENOMEM;
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) {
  Stream& self = stream_of(stream);
  *out = {};
  if (!self.read_columns()) return EIO;
  if (self.has_ended || self.read_batch(*out)) return 0;
  out->release(out);
  return self.has_ended ? 0 : EIO;
}

void release_stream(ArrowArrayStream* stream) {
  stream_of(stream).close_all();
  std::free(stream->private_data);
  stream->release = nullptr;
}

void destroy_capsule(PyObject* capsule) {
  auto* const stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, stream_capsule));
  if (stream->release != nullptr) stream->release(stream);
  std::free(stream);
}

// It takes over what the stream has open, even if it fails.
PyObject* capsule_of(const Stream& opened) {
  auto* const own = zeroed<Stream>();
  auto* const stream = zeroed<ArrowArrayStream>();
  if (own != nullptr && stream != nullptr) {
    *own = opened;
    *stream = {get_schema, get_next,
               [](ArrowArrayStream* self) -> const char* { return stream_of(self).error.data(); },
               release_stream, own};
    if (PyObject* const capsule = PyCapsule_New(stream, stream_capsule, destroy_capsule))
      return capsule;
  }
  opened.close_all();
  std::free(own);
  std::free(stream);
  return PyErr_NoMemory();
}

PyObject* stream_of_file(PyObject* /*module*/, PyObject* file) {
  const int descriptor = PyObject_AsFileDescriptor(file);
  if (descriptor < 0) return nullptr;
  const Stream stream = {.input = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                         .offset = 0};
  return stream.input < 0 ? PyErr_SetFromErrno(PyExc_OSError) : capsule_of(stream);
}

// Returns 0 or an errno value.
int spawn(Stream& stream, char* const* words) {
  constexpr int pipe_size = 1 << 20;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  stream.input = ends[0];
  fcntl(stream.input, F_SETPIPE_SZ, pipe_size);
  stream.complaints = memfd_create("skein", MFD_CLOEXEC);
  int error = errno;
  if (stream.complaints >= 0) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, stream.complaints, STDERR_FILENO);
    error = posix_spawn(&stream.child, words[0], &actions, nullptr, words, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  close(ends[1]);
  return error;
}

// The words are bytes.
PyObject* stream_of_command(PyObject* /*module*/, PyObject* const* words, Py_ssize_t count) {
  char** const list = zeroed<char*>(count + 1);
  if (list == nullptr) return PyErr_NoMemory();
  Py_ssize_t taken = 0;
  while (taken < count && PyBytes_AsStringAndSize(words[taken], list + taken, nullptr) == 0)
    ++taken;
  Stream stream;
  const int error = taken == count && count > 0 ? spawn(stream, list) : EINVAL;
  std::free(static_cast<void*>(list));
  if (error == 0) return capsule_of(stream);
  stream.child = 0;
  stream.close_all();
  errno = error;
  return taken == count ? PyErr_SetFromErrno(PyExc_OSError) : nullptr;
}

}  // namespace

bool add_streams(PyObject* module) {
  static std::array<PyMethodDef, 3> functions = {{
      {"stream_of_file", stream_of_file, METH_O},
      {"stream_of_command", as_method(stream_of_command), METH_FASTCALL},
  }};
  return PyModule_AddFunctions(module, functions.data()) == 0;
}

}  // namespace skein::python
