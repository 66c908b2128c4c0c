#include "capture/table/signs.hpp"
#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_mpi(const Loading& loading) {
  const bool is_a_rank = !inherited("PMIX_RANK").empty() || !inherited("PMI_RANK").empty();
  if (!loading.is_required && !is_a_rank &&
      !command_mentions(loading.command,
                        {"mpirun", "mpiexec", "libmpi.so", "libmpich.so", "mpi4py"}))
    return;
  loading.variables.preload(loading.library);
  load_on_import(loading, "mpi", "mpi4py.MPI");
}

}  // namespace

SourceInfo about_mpi() {
  return {.id = live::SourceId::mpi,
          .name = "mpi",
          .title = "MPI",
          .is_gpu = false,
          .tested_on = "Open MPI and MPICH, on one host",
          .telltales = "libmpi.so libmpich.so",
          .why_not_loaded =
              "nothing showed beforehand that it would use MPI, or it opened that library only "
              "later; add --require mpi, and link the program to the library",
          .is_missed_if_not_loaded = true,
          .load = load_mpi};
}

}  // namespace skein::sources
