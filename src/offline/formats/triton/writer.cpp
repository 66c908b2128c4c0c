#include "formats/triton/writer.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/tokens.hpp"
#include "model/values.hpp"

namespace skein::triton {
namespace {

// Each process counts from 1, and the format has only one.
constexpr uint64_t ids_of_a_process = 1'000'000'000'000;

class Writer final : public Sink {
 public:
  explicit Writer(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  void begin(const Catalog& catalog) override { catalog_ = &catalog; }

  void write(const Parcel& parcel) override {
    for (const Request& request : parcel.requests) write_request(request);
    if (!out_.empty()) output_->write(out_);
    out_.clear();
  }

  void finish(Findings& findings) override {
    if (offsets_.empty())
      throw Error("the trace has no requests, and Triton's format holds nothing else",
                  "choose another --format");
    findings.add("not_exported", cancelled_,
                 "Triton's format cannot say that a request was cancelled.");
    output_->write("\n]\n");
    output_->commit();
  }

 private:
  void open_record(uint64_t id) {
    out_ += fmt::format("{}\n{{\"id\":{}", std::exchange(separator_, ','), id);
  }

  void member(std::string_view before, std::string_view text) {
    append_json_string(out_ += before, text);
  }

  void write_request(const Request& request) {
    const Key process = catalog_->threads.at(request.thread).process;
    const uint64_t offset =
        offsets_.try_emplace(process, offsets_.size() * ids_of_a_process).first->second;
    cancelled_ += request.cancelled ? 1 : 0;

    open_record(offset + request.number);
    member(R"(,"model_name":)", request.model);
    out_ += fmt::format(R"(,"model_version":{})", request.version);
    if (!request.caller_id.empty()) member(R"(,"request_id":)", request.caller_id);
    if (request.parent_number != 0)
      out_ += fmt::format(R"(,"parent_id":{})", offset + request.parent_number);
    out_ += '}';

    for (const RequestActivity& activity : request.activities) {
      open_record(offset + request.number);
      if (activity.kind == ActivityKind::tensor) {
        write_tensor(activity);
      } else {
        member(R"(,"timestamps":[{"name":)", activity.name);
        // These two are our own additions, without which a count would read back as one token.
        if (const std::optional<uint64_t> tokens = tokens_in(activity); tokens && tokens != 1)
          out_ += fmt::format(R"(,"{}":{})", tokens_key, *tokens);
        if (find_arg(activity.args, averaged_key) != nullptr)
          out_ += fmt::format(R"(,"{}":1)", averaged_key);
        out_ += fmt::format(R"(,"ns":{}}}]}})", activity.time);
      }
    }
  }

  void write_tensor(const RequestActivity& activity) {
    member(R"(,"activity":)", activity.name);
    member(R"(,"tensor":{"name":)", text_of(activity.args, "name"));
    member(R"(,"data":)", text_of(activity.args, "data"));
    member(R"(,"shape":)", text_of(activity.args, "shape"));
    member(R"(,"dtype":)", text_of(activity.args, "dtype"));
    out_ += "}}";
  }

  std::unique_ptr<Output> output_;
  const Catalog* catalog_ = nullptr;
  std::map<Key, uint64_t> offsets_;
  std::string out_;
  char separator_ = '[';
  uint64_t cancelled_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& /*options*/) {
  return std::make_unique<Writer>(std::move(output));
}

}  // namespace skein::triton
