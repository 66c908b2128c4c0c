#include "io/filters.hpp"

#include <set>

#include "base/tuple.hpp"
#include "masking/scanner.hpp"
#include "model/commands.hpp"
#include "model/values.hpp"

namespace skein::io {
namespace {

// Serves one reading of a source.
class Sanitiser {
 public:
  explicit Sanitiser(bool is_foreign) : is_foreign_(is_foreign) {}

  void apply(Batch& batch) {
    // Entities are stated many times, and count once.
    for (TraceInfo& info : batch.info) mask_command(info.command);
    for (Process& process : batch.processes) {
      if (mask_command(process.command) + mask_command(process.name) > 0)
        masked_processes_.insert(process.key);
    }
    if (!is_foreign_) return;
    for (Site& site : batch.sites) sanitise(site, batch);
    for (Thread& thread : batch.threads) thread.name = std::string(masked(thread.name, batch));
    for (CounterSample& sample : batch.counters) sample.name = masked(sample.name, batch);
    for (GpuRange& range : batch.gpu_ranges) range.name = masked(range.name, batch);
    for (Args& args : batch.zone_args) sanitise(args, batch);
    for_each(Batch::tables(batch), [&](auto& table) {
      for (auto& row : table) sanitise_row(row, batch);
    });
  }

  [[nodiscard]] Findings findings() const {
    Findings findings;
    findings.add("secrets_masked", count_ + masked_processes_.size(),
                 "The file holds what look like passwords or access tokens. They read as ***, here "
                 "and in exports; the file itself still has them.",
                 true);
    return findings;
  }

 private:
  void sanitise_row(auto& row, Batch& batch) {
    if constexpr (requires { row.args; }) sanitise(row.args, batch);
    if constexpr (requires { row.site.name; }) sanitise(row.site, batch);
    if constexpr (requires { row.model; }) row.model = masked(row.model, batch);
    if constexpr (requires { row.properties; }) {
      for (auto& [key, text] : row.properties) text = std::string(masked_value(key, text, batch));
    }
  }

  void sanitise(Site& site, Batch& batch) {
    site.name = masked(site.name, batch);
    site.category = masked(site.category, batch);
  }

  void sanitise(Args& args, Batch& batch) {
    list_.assign(args.begin(), args.end());
    const uint64_t before = count_;
    merge_repeated_keys(list_);
    for (Arg& arg : list_) {
      if (auto* text = std::get_if<std::string_view>(&arg.value)) {
        *text = masked_value(arg.key, *text, batch);
      } else if (arg.key.ends_with("assword") || arg.key.ends_with("ASSWORD")) {
        // One of digits may have been read as a number.
        const std::string digits = as_text(arg.value);
        if (masked_value(arg.key, digits, batch) == masking::mask_text)
          arg.value = masking::mask_text;
      }
    }
    if (count_ != before || list_.size() != args.size()) args = batch.keep(Args(list_));
  }

  std::string_view masked_value(std::string_view key, std::string_view text, Batch& batch) {
    if (text == masking::mask_text) return text;
    if (masking::is_credential(key, text, masking::Text::other)) {
      ++count_;
      return masking::mask_text;
    }
    return masked(text, batch);
  }

  std::string_view masked(std::string_view text, Batch& batch) {
    if (!masking::Scanner(text, masking::Text::other).next_secret()) return text;
    std::string clean;
    count_ += masking::mask(text, masking::Text::other, [&](auto piece) { clean += piece; });
    return batch.keep(std::string_view(clean));
  }

  bool is_foreign_;
  uint64_t count_ = 0;
  std::set<Key> masked_processes_;
  std::vector<Arg> list_;
};

void pass_on(const Findings& findings, const Source::Receiver& receive) {
  Batch batch;
  batch.findings = findings.all();
  if (!batch.findings.empty()) receive(batch, 1);
}

// Gives each reading of a source to `filter`, with the receiver that is to get the result.
class Filtered final : public Source {
 public:
  using Reading = std::function<void(const Receiver&)>;
  using Filter = std::function<void(const Reading& read, const Receiver& receive)>;

  Filtered(std::unique_ptr<Source> source, Filter filter)
      : source_(std::move(source)), filter_(std::move(filter)) {}

  void read(Detail detail, const Receiver& receive) override {
    filter_([&](const Receiver& inner) { source_->read(detail, inner); }, receive);
  }
  void read_some(const Need& needs_zones, const Receiver& receive) override {
    filter_([&](const Receiver& inner) { source_->read_some(needs_zones, inner); }, receive);
  }
  [[nodiscard]] bool is_live() const override { return source_->is_live(); }

 private:
  std::unique_ptr<Source> source_;
  Filter filter_;
};

}  // namespace

std::unique_ptr<Source> sanitised(std::unique_ptr<Source> source, bool is_foreign) {
  return std::make_unique<Filtered>(
      std::move(source),
      [is_foreign](const Filtered::Reading& read, const Source::Receiver& receive) {
        Sanitiser sanitiser(is_foreign);
        read([&](Batch& batch, double done) {
          sanitiser.apply(batch);
          receive(batch, done);
        });
        pass_on(sanitiser.findings(), receive);
      });
}

std::unique_ptr<Source> with_findings(std::unique_ptr<Source> source, Findings findings) {
  return std::make_unique<Filtered>(
      std::move(source), [findings = std::move(findings)](const Filtered::Reading& read,
                                                          const Source::Receiver& receive) {
        read(receive);
        pass_on(findings, receive);
      });
}

}  // namespace skein::io
