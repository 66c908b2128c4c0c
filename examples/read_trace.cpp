// Adds up the calls, kernels and copies of any trace by name.
//
//     skein-read-trace steps.db
#include <iomanip>
#include <iostream>
#include <map>
#include <skein/reader.hpp>

namespace {

struct Total {
  size_t count = 0;
  size_t ns = 0;
};

// A name may hold anything, and a terminal obeys control characters.
std::string tamed(std::string name) {
  for (char& c : name) {
    if (static_cast<unsigned char>(c) < ' ') c = '?';
  }
  return name;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: skein-read-trace TRACE");
  std::map<std::pair<std::string, std::string>, Total> totals;
  const auto add = [&](const char* kind, std::string_view name, const auto& record) {
    Total& total = totals[{kind, std::string(name)}];
    ++total.count;
    total.ns += record.end_timestamp - record.start_timestamp;
  };

  skein::reader_t(std::make_unique<skein::storage_t>(argv[1]))
      .on_region(
          [&](const auto& region, const auto& /*where*/) { add("region", region.name, region); })
      .on_kernel_dispatch([&](const auto& kernel, const auto& /*where*/) {
        add("kernel", kernel.symbol_name, kernel);
      })
      .on_memory_copy(
          [&](const auto& copy, const auto& /*where*/) { add("copy", copy.name, copy); })
      .on_finding([](const skein::finding_t& finding) {
        std::cerr << finding.count << " x " << tamed(std::string(finding.detail)) << '\n';
      })
      .read();

  for (const auto& [key, total] : totals) {
    std::cout << std::setw(6) << key.first << std::setw(10) << total.count << std::setw(16)
              << total.ns << " ns  " << tamed(key.second) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
