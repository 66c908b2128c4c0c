// Requests for the formats that have none.
#pragma once

#include <functional>

#include "model/parcel.hpp"

namespace skein {

// Each is named after its model, has the category "request", and lasts for the call.
void for_each_request_zone(const Parcel& parcel,
                           const std::function<void(const AsyncZone&, const Request&)>& visit);

}  // namespace skein
