// The program's MPI. MPICH, with its relatives, and Open MPI have the same functions, but other
// handles and constants. Each argument of either fits a word, so one set of hooks serves both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

namespace skein::mpi {

// An argument, whatever its type. Only the low half counts of an int, and of MPICH's handles.
using Word = uintptr_t;

inline int as_int(Word word) {
  return static_cast<int>(word);
}
template <class T>
T* as_pointer(Word word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

struct Library {
  // Empty if it is of a kind that we know, and otherwise a sentence that says why not.
  std::string open();
  // The one for tools, whose name has a P in front. Null if there is none.
  [[nodiscard]] void* function(const char* name) const;

  [[nodiscard]] Word handle(Word argument) const {
    return handle_size == sizeof(Word) ? argument : static_cast<uint32_t>(argument);
  }
  [[nodiscard]] Word handle_in(Word array, int place = 0) const {
    return handle_size == sizeof(Word) ? as_pointer<Word>(array)[place]
                                       : as_pointer<uint32_t>(array)[place];
  }
  [[nodiscard]] uint64_t bytes_of(int64_t count, Word type) const;
  [[nodiscard]] bool has_concurrent_calls() const;

  size_t handle_size = 0;
  size_t status_ints = 0;
  size_t status_source = 0;  // its place among those; the tag follows
  int any_source = 0;
  Word ignored_status = 0;
  Word in_place = 0;
  Word world = 0;
  Word null_communicator = 0;
  Word byte = 0;

  int (*initialized)(int* flag) = nullptr;
  int (*query_thread)(int* level) = nullptr;
  int (*type_size_x)(Word type, int64_t* size) = nullptr;
  int (*get_elements_x)(const int* status, Word type, int64_t* count) = nullptr;
  int (*test_cancelled)(const int* status, int* flag) = nullptr;
  int (*comm_rank)(Word communicator, int* rank) = nullptr;
  int (*comm_test_inter)(Word communicator, int* flag) = nullptr;
  int (*comm_group)(Word communicator, Word* group) = nullptr;
  int (*comm_remote_group)(Word communicator, Word* group) = nullptr;
  int (*group_size)(Word group, int* size) = nullptr;
  int (*group_translate_ranks)(Word from, int count, const int* ranks, Word to,
                               int* translated) = nullptr;
  int (*group_free)(Word* group) = nullptr;

 private:
  void* loaded_ = nullptr;
};

// It is opened before any hook can run, and never changes afterwards.
extern Library library;

// For what calls share. It does nothing unless several threads may be in MPI at once, since a lock
// waits for all that the thread has just recorded to reach memory, which costs more than the call.
class CallMutex {
 public:
  void lock() {
    std::call_once(has_asked_, [&] { is_needed_ = library.has_concurrent_calls(); });
    if (is_needed_) mutex_.lock();
  }
  void unlock() {
    if (is_needed_) mutex_.unlock();
  }

 private:
  std::once_flag has_asked_;
  bool is_needed_ = true;
  std::mutex mutex_;
};

}  // namespace skein::mpi
