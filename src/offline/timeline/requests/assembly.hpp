// Makes whole requests of the statements and activities that one feed gives in any order.
#pragma once

#include <functional>

#include "base/spill_sort.hpp"
#include "model/catalog.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"
#include "model/row_codec.hpp"
#include "timeline/window.hpp"

namespace skein::timeline {

class Assembly {
 public:
  Assembly(const Catalog& catalog, Findings& findings) : catalog_(catalog), findings_(findings) {}

  // Moves them out of the batch.
  void take_from(Parcel& parcel);
  // In order of id. With `is_partial`, events have been cut away, so a missing one is no fault.
  void drain(Window window, bool is_partial, const std::function<void(const Request&)>& receive);

 private:
  void note(const Request& statement);
  void note(const RequestActivity& activity);
  void find_extent();
  bool clip_to(Window window);

  const Catalog& catalog_;
  Findings& findings_;
  SpillSort parts_;
  RowWriter row_;

  // Of the request in hand.
  Arena arena_;
  Request request_;
  std::vector<RequestActivity> activities_;
  std::optional<Nanos> release_;
};

}  // namespace skein::timeline
