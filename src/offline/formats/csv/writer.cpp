#include "formats/csv/writer.hpp"

#include "formats/csv/table.hpp"
#include "formats/request_zones.hpp"

namespace skein::csv {
namespace {

class Writer final : public tables::PortionSink {
 public:
  Writer(std::unique_ptr<Output> output, const WriteOptions& options)
      : output_(std::move(output)), export_(options.table), out_(export_.header) {}

  [[nodiscard]] Wishes wishes() const override {
    return {.blocks = !export_.is_of_events, .drops_stacks = export_.is_of_events};
  }

 private:
  void open(const Catalog& catalog) override { context_.emplace(catalog); }

  void take(const Parcel& parcel) override {
    write_rows(parcel);
    Parcel requests;
    for_each_request_zone(parcel, [&](AsyncZone zone, const Request& /*request*/) {
      zone.args = requests.keep(zone.args);
      requests.async_zones.push_back(zone);
    });
    if (export_.is_of_events) write_rows(requests);
  }

  void close(const Findings& /*findings*/) override {
    output_->write(out_);
    output_->commit();
  }

  void write_rows(const Parcel& parcel) {
    for (const tables::Portion& portion : tables::portions_of(parcel)) {
      for (const Share& share : export_.shares) {
        const size_t count = share.table->fill(portion, *context_, share.columns, cells_);
        for (size_t row = 0; row < count; ++row) {
          share.append(out_, cells_, row);
          if (out_.size() < size_t{256} << 10) continue;
          output_->write(out_);
          out_.clear();
        }
      }
    }
  }

  std::unique_ptr<Output> output_;
  Export export_;
  std::string out_;
  std::optional<tables::Context> context_;
  tables::Cells cells_;
};

}  // namespace

std::unique_ptr<Sink> make_writer(std::unique_ptr<Output> output, const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(output), options);
}

}  // namespace skein::csv
