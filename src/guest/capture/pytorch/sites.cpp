#include "capture/pytorch/sites.hpp"

#include <skein/skein.hpp>

#include <string>

#include "capture/pytorch/lasting_set.hpp"

namespace skein::pytorch {
namespace {

// In the order of Category.
constinit std::array<skein_site, 3> bare_sites = {
    {{"", "cpu_op"}, {"", "user_annotation"}, {"", "python_function"}}};

// All that a zone reads of it lies in one cache line, so a name is known by its hash alone.
struct alignas(64) KnownSite {
  KnownSite(const Label& label, uint64_t hash)
      : name_hash(hash), line(label.line), name(label.name) {
    site = {name.c_str(), bare_sites.at(static_cast<size_t>(label.category)).category};
    if (line == nullptr) return;
    site.function = line->function.c_str();
    site.file = line->file.c_str();
    site.line = line->number;
  }

  uint64_t name_hash;  // with the category
  const Line* line;
  skein_site site{};
  std::string name;
};
using KnownSites = LastingSet<KnownSite, 14>;
// Apart, so that names which never end cannot take the room of the lines.
constinit KnownSites named_sites;
constinit KnownSites nameless_sites;

skein_site* find_site(KnownSites& sites, const Label& label) {
  const uint64_t hash = hash_of_name(label.name) + static_cast<uint64_t>(label.category);
  KnownSite* known = sites.find_or_add(
      hash + reinterpret_cast<uintptr_t>(label.line),
      [&](const KnownSite& other) { return other.name_hash == hash && other.line == label.line; },
      [&] { return std::make_unique<KnownSite>(label, hash); });
  return known == nullptr ? nullptr : &known->site;
}

}  // namespace

skein_site* site_at(Category category, const Line* line) {
  skein_site* site = line == nullptr ? nullptr : find_site(nameless_sites, {category, "", line});
  return site != nullptr ? site : &bare_sites.at(static_cast<size_t>(category));
}

skein_id begin_zone(const Label& label, const skein_arg* args) {
  skein_site* site =
      label.category == Category::user_annotation ? nullptr : find_site(named_sites, label);
  if (site == nullptr) {
    return skein_zone_begin_named(site_at(label.category, label.line), skein_text_of(label.name),
                                  args);
  }
  return args == nullptr ? skein_zone_begin(site) : skein_zone_begin_named(site, {}, args);
}

}  // namespace skein::pytorch
