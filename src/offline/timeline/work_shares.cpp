#include "timeline/work_shares.hpp"

#include "base/bytes.hpp"
#include "model/values.hpp"

namespace skein::timeline {

void WorkShares::add_zones(const Parcel& parcel) {
  std::vector<Family> of_sites;
  of_sites.reserve(parcel.sites.size());
  for (const Site& site : parcel.sites) of_sites.push_back(family_of_operator(site));
  if (std::ranges::count(of_sites, Family::other) == std::ssize(of_sites)) return;
  parcel.for_each_run([&](Key /*thread*/, std::span<const Zone> zones) {
    const Zone* outer = nullptr;
    for (const Zone& zone : zones) {
      if (outer != nullptr && zone.depth <= outer->depth) outer = nullptr;
      if (outer == nullptr && of_sites[zone.site] != Family::other) outer = &zone;
      if (outer != nullptr && zone.referenced)
        add_launch(parcel, zone.id, *outer, of_sites[outer->site]);
    }
  });
}

void WorkShares::add_launch(const Parcel& parcel, EventId launch, const Zone& outer,
                            Family family) {
  const Args args = parcel.args_of(outer);
  const int64_t amount = family == Family::collective
                             ? bytes_of_collective(args)
                             : flops_of_operator(parcel.sites[outer.site].name, args);
  if (amount == 0) return;
  launches_.add(static_cast<int64_t>(launch),
                bytes_of(Work{outer.id, amount, static_cast<int64_t>(family)}));
}

Family WorkShares::family_of(std::string_view kernel) {
  if (const Family* family = families_.find(kernel)) return *family;
  if (families_.is_full()) families_.clear();
  return families_.add(kernel, skein::family_of(GpuOpKind::kernel, kernel));
}

void WorkShares::survey(const GpuOp& op) {
  const int64_t number = surveyed_++;
  if (op.kind != GpuOpKind::kernel || op.launch_id == 0) return;
  kernels_.add(static_cast<int64_t>(op.launch_id),
               bytes_of(Kernel{number, op.duration, static_cast<int64_t>(family_of(op.name))}));
}

void WorkShares::divide() {
  struct Both {
    Work work;
    Kernel kernel;
  };
  SpillSort by_operator{size_t{2} << 20};
  SpillSort::Reader launch(launches_);
  bool has_launch = launch.next();
  kernels_.drain([&](int64_t id, std::string_view record) {
    while (has_launch && launch.key.first < id) has_launch = launch.next();
    if (!has_launch || launch.key.first != id) return;
    const Both both = {ByteReader(launch.record).plain<Work>(), ByteReader(record).plain<Kernel>()};
    by_operator.add(static_cast<int64_t>(both.work.zone), bytes_of(both));
  });

  // No real operator launches as many; one that does is left unknown.
  constexpr size_t max_kernels = 100'000;
  Work work{};
  std::vector<Kernel> kernels;
  const auto end_operator = [&] {
    if (kernels.size() < max_kernels) divide(work, kernels);
    kernels.clear();
  };
  by_operator.drain([&](int64_t /*zone*/, std::string_view record) {
    const auto both = ByteReader(record).plain<Both>();
    if (both.work.zone != work.zone) end_operator();
    work = both.work;
    if (kernels.size() < max_kernels) kernels.push_back(both.kernel);
  });
  end_operator();
}

void WorkShares::divide(const Work& work, std::vector<Kernel>& kernels) {
  // A convolution's passes may run as GEMMs.
  const auto is_helper = [&](const Kernel& kernel) {
    return kernel.family != work.family && kernel.family != static_cast<int64_t>(Family::gemm);
  };
  if (!std::ranges::all_of(kernels, is_helper)) std::erase_if(kernels, is_helper);
  const auto weight = [](const Kernel& kernel) {
    return static_cast<double>(std::max<Nanos>(kernel.duration, 1));
  };
  double all = 0;
  for (const Kernel& kernel : kernels) all += weight(kernel);
  int64_t left = work.amount;
  for (const Kernel& kernel : kernels) {
    const auto part = static_cast<int64_t>(static_cast<double>(work.amount) * weight(kernel) / all);
    const int64_t amount = &kernel == &kernels.back() ? left : std::min(part, left);
    left -= amount;
    shares_.add(kernel.number, bytes_of(Work{work.zone, amount, work.family}));
  }
}

void WorkShares::complete(GpuOp& op, Arena& arena) {
  const int64_t number = completed_++;
  if (op.kind == GpuOpKind::kernel && op.bytes == 0) op.bytes = bytes_of_collective(op.args);
  if (number == 0 && is_needed()) {
    divide();
    has_share_ = next_share_.emplace(shares_).next();
  }
  if (!has_share_ || next_share_->key.first != number) return;
  const auto share = ByteReader(next_share_->record).plain<Work>();
  has_share_ = next_share_->next();
  if (share.family == static_cast<int64_t>(Family::collective)) {
    if (op.bytes == 0) op.bytes = share.amount;
  } else if (find_arg(op.args, flops_argument) == nullptr) {
    const std::span<Arg> args = arena.make<Arg>(op.args.size() + 1);
    std::ranges::copy(op.args, args.begin());
    args.back() = {flops_argument, share.amount};
    op.args = args;
  }
}

}  // namespace skein::timeline
