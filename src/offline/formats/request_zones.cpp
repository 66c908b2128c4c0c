#include "formats/request_zones.hpp"

#include "model/phases.hpp"

namespace skein {

void for_each_request_zone(const Parcel& parcel,
                           const std::function<void(const AsyncZone&, const Request&)>& visit) {
  std::vector<Arg> args;
  for (const Request& request : parcel.requests) {
    const std::string trace_id = trace_id_of(request);
    args = {{"id", request.number}, {"version", request.version}, {"trace_id", trace_id}};
    if (request.parent_number != 0) args.push_back({"parent_id", request.parent_number});
    if (!request.caller_id.empty()) args.push_back({"caller_id", request.caller_id});
    if (request.gpu != 0) args.push_back({"gpu_ns", request.gpu});
    if (request.cpu != 0) args.push_back({"cpu_ns", request.cpu});
    if (const Tokens tokens = Tokens::of(request); tokens.generates()) {
      if (tokens.prompt) args.push_back({"prompt_tokens", *tokens.prompt});
      args.push_back({"output_tokens", tokens.output});
    }
    if (request.cancelled) args.push_back({"cancelled", true});
    const Site site = {request.model.empty() ? "request" : request.model, "request"};
    visit({request.id, request.thread, site, request.start, request.duration, request.unfinished,
           args},
          request);
  }
}

}  // namespace skein
