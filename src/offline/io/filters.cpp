#include "io/filters.hpp"

#include <set>

#include "base/tuple.hpp"
#include "masking/scanner.hpp"
#include "model/commands.hpp"
#include "model/read_ahead.hpp"
#include "model/values.hpp"

namespace skein::io {
namespace {

// Serves one reading of a feed.
class Sanitiser {
 public:
  explicit Sanitiser(bool is_foreign) : is_foreign_(is_foreign) {}

  void apply(Parcel& parcel) {
    // Entities are stated many times, and count once.
    for (TraceInfo& info : parcel.info) mask_command(info.command);
    for (Process& process : parcel.processes) {
      if (mask_command(process.command) + mask_command(process.name) > 0)
        masked_processes_.insert(process.key);
    }
    if (!is_foreign_) return;
    for (Site& site : parcel.sites) sanitise(site, parcel);
    for (Thread& thread : parcel.threads) thread.name = std::string(masked(thread.name, parcel));
    for (CounterSample& sample : parcel.counters) sample.name = masked(sample.name, parcel);
    for (GpuRange& range : parcel.gpu_ranges) range.name = masked(range.name, parcel);
    for (Args& args : parcel.zone_args) sanitise(args, parcel);
    for_each(Parcel::tables(parcel), [&](auto& table) {
      for (auto& row : table) sanitise_row(row, parcel);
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
  void sanitise_row(auto& row, Parcel& parcel) {
    if constexpr (requires { row.args; }) sanitise(row.args, parcel);
    if constexpr (requires { row.site.name; }) sanitise(row.site, parcel);
    if constexpr (requires { row.model; }) row.model = masked(row.model, parcel);
    if constexpr (requires { row.object; }) row.object = masked(row.object, parcel);
    if constexpr (requires { row.thread_name; }) row.thread_name = masked(row.thread_name, parcel);
    if constexpr (requires { row.properties; }) {
      for (auto& [key, text] : row.properties) text = std::string(masked_value(key, text, parcel));
    }
  }

  void sanitise(Site& site, Parcel& parcel) {
    site.name = masked(site.name, parcel);
    site.category = masked(site.category, parcel);
  }

  void sanitise(Args& args, Parcel& parcel) {
    list_.assign(args.begin(), args.end());
    const uint64_t before = count_;
    merge_repeated_keys(list_);
    for (Arg& arg : list_) {
      if (auto* text = std::get_if<std::string_view>(&arg.value)) {
        *text = masked_value(arg.key, *text, parcel);
      } else if (arg.key.ends_with("assword") || arg.key.ends_with("ASSWORD")) {
        // One of digits may have been read as a number.
        const std::string digits = as_text(arg.value);
        if (masked_value(arg.key, digits, parcel) == masking::mask_text)
          arg.value = masking::mask_text;
      }
    }
    if (count_ != before || list_.size() != args.size()) args = parcel.keep(Args(list_));
  }

  std::string_view masked_value(std::string_view key, std::string_view text, Parcel& parcel) {
    // Most arguments, such as shapes and types, come again and again.
    const Key digest = mix(mix(1, key), text);
    Key& known = harmless_[digest % harmless_.size()];
    if (known == digest || text == masking::mask_text) return text;
    if (masking::is_credential(key, text, masking::Text::other)) {
      ++count_;
      return masking::mask_text;
    }
    const std::string_view clean = masked(text, parcel);
    if (clean.data() == text.data()) known = digest;
    return clean;
  }

  std::string_view masked(std::string_view text, Parcel& parcel) {
    if (!masking::Scanner(text, masking::Text::other).next_secret()) return text;
    std::string clean;
    count_ += masking::mask(text, masking::Text::other, [&](auto piece) { clean += piece; });
    return parcel.keep(std::string_view(clean));
  }

  bool is_foreign_;
  uint64_t count_ = 0;
  std::set<Key> masked_processes_;
  std::vector<Arg> list_;
  std::vector<Key> harmless_ = std::vector<Key>(is_foreign_ ? 4096 : 0);  // digests of arguments
};

void pass_on(const Findings& findings, const Feed::Receiver& receive) {
  Parcel parcel;
  parcel.findings = findings.all();
  if (!parcel.findings.empty()) receive(parcel, 1);
}

// Gives each reading of a feed to `filter`, with the receiver that is to get the result.
class Filtered final : public Feed {
 public:
  using Filter = std::function<void(const Reading& read, const Receiver& receive)>;

  Filtered(std::unique_ptr<Feed> feed, Filter filter)
      : feed_(std::move(feed)), filter_(std::move(filter)) {}

  void read(Detail detail, const Receiver& receive) override {
    filter_([&](const Receiver& inner) { feed_->read(detail, inner); }, receive);
  }
  void read_zones_between(uint64_t from, uint64_t to, const Receiver& receive) override {
    filter_([&](const Receiver& inner) { feed_->read_zones_between(from, to, inner); }, receive);
  }
  [[nodiscard]] bool is_live() const override { return feed_->is_live(); }

 private:
  std::unique_ptr<Feed> feed_;
  Filter filter_;
};

}  // namespace

std::unique_ptr<Feed> sanitised(std::unique_ptr<Feed> feed, bool is_foreign) {
  return std::make_unique<Filtered>(
      std::move(feed), [is_foreign](const Reading& read, const Feed::Receiver& receive) {
        Sanitiser sanitiser(is_foreign);
        read([&](Parcel& parcel, double done) {
          sanitiser.apply(parcel);
          receive(parcel, done);
        });
        pass_on(sanitiser.findings(), receive);
      });
}

std::unique_ptr<Feed> on_another_thread(std::unique_ptr<Feed> feed) {
  return std::make_unique<Filtered>(std::move(feed), read_ahead);
}

std::unique_ptr<Feed> with_findings(std::unique_ptr<Feed> feed, Findings findings) {
  return std::make_unique<Filtered>(
      std::move(feed),
      [findings = std::move(findings)](const Reading& read, const Feed::Receiver& receive) {
        read(receive);
        pass_on(findings, receive);
      });
}

}  // namespace skein::io
