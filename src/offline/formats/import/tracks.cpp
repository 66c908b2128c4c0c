#include "formats/import/tracks.hpp"

#include <algorithm>

namespace skein {
namespace {

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool is_there = text.ends_with(suffix);
  if (is_there) text.remove_suffix(suffix.size());
  return is_there;
}

// Undoes what formats/layout.cpp adds.
std::string_view without_lane(std::string_view name) {
  std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.size() < name.size() && remove_suffix(stem, " #") ? stem : name;
}

}  // namespace

void Tracks::finish(Import& import) {
  std::ranges::stable_sort(used_, {}, &std::pair<Use, Key>::first);
  for (const auto& [use, key] : used_) {
    if (use == Use::thread) add_thread(key, import.catalog);
    if (use == Use::lane && !import.catalog.threads.contains(key)) add_lane(key, import);
    if (use == Use::queue) add_queue(key, import);
  }
}

void Tracks::note_use(Key row, Use use) {
  const auto bit = static_cast<uint8_t>(1 << static_cast<int>(use));
  if ((uses_[row] & bit) == 0) used_.emplace_back(use, row);
  uses_[row] |= bit;
}

Tracks::Names Tracks::names_of_rows() const {
  Names names;
  for (const auto& [key, row] : rows_) {
    if (row.tid != 0) names.try_emplace({row.group, row.tid}, row.name);
  }
  return names;
}

void Tracks::add_process(Key group, Catalog& catalog) {
  Process& process = catalog.processes[group];
  process.pid = groups_[group].pid;
  process.name = groups_[group].name;
  process.host = groups_[group].host;
}

void Tracks::add_thread(Key key, Catalog& catalog) {
  const Row& own = rows_[key];
  add_process(own.group, catalog);
  catalog.threads.state({key, own.group, own.tid, own.name});
  threads_.try_emplace(own.group, key);
  threads_.try_emplace(mix(own.group, own.name), key);
}

void Tracks::add_lane(Key key, Import& import) {
  Row& own = rows_[key];
  std::string_view name = without_lane(own.name);
  if (name == "gaps" && groups_[own.group].name == "whole trace")
    return import.rename_thread(key, 0);
  auto thread = threads_.end();
  if (remove_suffix(name, " gaps")) thread = threads_.find(mix(own.group, name));
  if (thread == threads_.end()) thread = threads_.find(own.group);
  if (thread != threads_.end()) return import.rename_thread(key, thread->second);
  own = {own.group};
  add_thread(key, import.catalog);
}

void Tracks::add_queue(Key key, Import& import) {
  Catalog& catalog = import.catalog;
  const Row& own = rows_[key];
  std::string_view name = without_lane(own.name);
  for (const std::string_view suffix : {" copies", " submits", " labels", " zones"}) {
    if (remove_suffix(name, suffix)) break;
  }
  std::string_view device = groups_[own.group].name;
  std::string_view api;
  if (const size_t open = device.rfind(" (");
      open != std::string_view::npos && remove_suffix(device, ")")) {
    api = device.substr(open + 2);
    device = device.substr(0, open);
  }
  catalog.devices.state({own.group, std::string(device), std::string(api)});
  const Key process = catalog.processes.size() > 0 ? catalog.processes.begin()->key
                                                   : catalog.processes[own.group].key;
  const Key queue = mix(own.group, name);
  catalog.queues.state({queue, process, own.group, std::string(name)});
  import.rename_queue(key, queue);
}

}  // namespace skein
