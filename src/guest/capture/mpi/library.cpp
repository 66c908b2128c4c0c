#include "capture/mpi/library.hpp"

#include "capture/common/libraries.hpp"

namespace skein::mpi {

constinit Library library;

std::string Library::open() {
  for (const std::string& path : capture::loaded_libraries()) {
    if (path.find("/libmpi") == std::string::npos) continue;
    loaded_ = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (loaded_ != nullptr && function("MPI_Send") != nullptr) break;
    loaded_ = nullptr;
  }
  if (loaded_ == nullptr) return "";

  // A program may have its own copy of a library's variable, which is then the one that counts.
  const auto variable = [&](const char* name) {
    void* const shared = dlsym(RTLD_DEFAULT, name);
    return reinterpret_cast<Word>(shared != nullptr ? shared : dlsym(loaded_, name));
  };
  // From their mpi.h. MPICH's relatives have promised to keep its values.
  if (dlsym(loaded_, "ompi_mpi_comm_world") != nullptr) {
    handle_size = sizeof(void*);
    status_ints = 6;
    any_source = -1;
    in_place = 1;
    world = variable("ompi_mpi_comm_world");
    null_communicator = variable("ompi_mpi_comm_null");
    byte = variable("ompi_mpi_byte");
  } else if (dlsym(loaded_, "MPIR_Dup_fn") != nullptr &&
             capture::loaded_library("libmpi_abi").empty()) {
    handle_size = sizeof(int);
    status_ints = 5;
    status_source = 2;
    any_source = -2;
    ignored_status = 1;
    in_place = UINTPTR_MAX;
    world = 0x44000000;
    null_communicator = 0x04000000;
    byte = 0x4c00010d;
  } else {
    return "The program's MPI has the interface of neither Open MPI nor MPICH, so its calls are "
           "not recorded.";
  }

  capture::Lookup find(loaded_);
  find(initialized, "PMPI_Initialized");
  find(query_thread, "PMPI_Query_thread");
  find(type_size_x, "PMPI_Type_size_x");
  find(get_elements_x, "PMPI_Get_elements_x");
  find(test_cancelled, "PMPI_Test_cancelled");
  find(comm_rank, "PMPI_Comm_rank");
  find(comm_test_inter, "PMPI_Comm_test_inter");
  find(comm_group, "PMPI_Comm_group");
  find(comm_remote_group, "PMPI_Comm_remote_group");
  find(group_size, "PMPI_Group_size");
  find(group_translate_ranks, "PMPI_Group_translate_ranks");
  find(group_free, "PMPI_Group_free");
  if (find.missing() == nullptr) return "";
  return std::string("The program's MPI lacks ") + find.missing() + "; use one for MPI 3 or later.";
}

void* Library::function(const char* name) const {
  return loaded_ != nullptr ? dlsym(loaded_, (std::string("P") + name).c_str()) : nullptr;
}

bool Library::has_concurrent_calls() const {
  constexpr int thread_multiple = 3;
  int has_begun = 0;
  int level = thread_multiple;
  if (initialized(&has_begun) == 0 && has_begun != 0) query_thread(&level);
  return level == thread_multiple;
}

// With a count of zero the type need not be valid.
uint64_t Library::bytes_of(int64_t count, Word type) const {
  int64_t size = 0;
  if (count <= 0 || type_size_x(type, &size) != 0 || size < 0) return 0;
  return static_cast<uint64_t>(count) * size;
}

}  // namespace skein::mpi
