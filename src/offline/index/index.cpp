#include "index/index.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/error.hpp"
#include "index/derived_writer.hpp"
#include "index/inputs.hpp"
#include "store/live_location.hpp"

namespace skein::index {
namespace {

// A killed recording has more events once its buffers are found, though its file is the same.
bool has_live_buffers(const std::string& path) {
  try {
    return std::filesystem::is_regular_file(path) &&
           store::open_live_buffers(File::open(path, O_RDONLY), O_RDONLY).is_open();
  } catch (const std::exception&) {
    return true;  // opening the trace will say what is wrong
  }
}

std::optional<std::string> key_of(const Subject& subject) {
  std::vector<std::string> versions;
  for (const std::string& path : subject.paths) {
    const std::optional<std::string> version = subject.uses_cache ? version_of(path) : std::nullopt;
    if (!version) return std::nullopt;
    versions.push_back(*version + (has_live_buffers(path) ? " with buffers" : ""));
  }
  TextBuffer key;
  ImageWriter image(key);
  image.put(subject);
  image.put(versions);
  return std::string(key.text());
}

}  // namespace

Index::Index(Subject subject, ShowProgress progress)
    : subject_(std::move(subject)),
      progress_(std::move(progress)),
      cache_(subject_.uses_cache),
      key_(key_of(subject_)) {}

void Index::show(std::string_view step, double done) const {
  if (progress_) progress_(step, done);
}

void Index::open() {
  const std::scoped_lock lock(reading_);
  if (!feeds_.empty()) return;
  if (has_found_part_ && key_of(subject_) != key_)
    throw Error("the trace has changed since this command was started", "start it again");
  feeds_ = open_inputs(subject_.paths, subject_.wants_args, cache_,
                       [this](double done) { show("Importing", done); });
  show("", 1);
}

Replayed Index::read(Sink& sink, std::string_view step) {
  const std::scoped_lock lock(reading_);
  open();
  const timeline::Progress progress = [this, step = std::string(step)](double done) {
    show(step, done);
  };
  auto* adopter = dynamic_cast<Adopter*>(&sink);
  Replayed result = adopter != nullptr && can_grow()
                        ? replay_live(*feeds_[0], sink, *adopter, cache_, progress)
                        : Replayed{timeline::replay(feeds_, subject_.selection, sink, progress)};
  show("", 1);
  return result;
}

const Derived& Index::derived() {
  const std::scoped_lock lock(deriving_);
  if (!derived_) derived_.emplace(part("derived", make_derived_writer));
  return *derived_;
}

void Index::replay(Sink& sink, KindSet wanted) {
  if (derived().can_replay(wanted)) return derived().replay(sink, wanted);
  replay(sink, "Reading");
}

bool Index::can_grow() const {
  return key_ && feeds_.size() == 1 && feeds_[0]->is_live() && subject_.selection.is_everything();
}

Part::Path Index::path_for(std::string_view name) const {
  return key_ ? cache_.path_for(*key_ + std::string(name)) : std::nullopt;
}

Part::Path Index::path_to_build(std::string_view name) {
  const std::scoped_lock lock(reading_);
  open();
  return std::ranges::any_of(feeds_, &Feed::is_live) ? std::nullopt : path_for(name);
}

std::shared_ptr<Part> Index::find(std::string_view name, const Part::Make& make) {
  std::shared_ptr<Part> found = Part::find(path_for(name), make);
  if (found) has_found_part_ = true;
  return found;
}

std::shared_ptr<Part> Index::part(std::string_view name, const MakeSink& make_sink) {
  const auto adopted = std::make_shared<std::vector<std::shared_ptr<Part>>>();
  const Part::Make make = [this, make_sink, adopted](std::unique_ptr<Output> output) {
    *adopted = read(*make_sink(std::move(output)), "Indexing").stretches;
  };
  std::shared_ptr<Part> result = second_hand_part(name, make);
  result->adopt(*adopted);
  return result;
}

std::shared_ptr<Part> Index::second_hand_part(std::string_view name, const Part::Make& make) {
  std::shared_ptr<Part> result = find(name, make);
  if (result) return result;
  result = Part::build(path_to_build(name), make);
  cache_.note_growth();
  cache_.tidy();
  return result;
}

std::string_view Index::image_of(const std::string& name,
                                 const std::function<void(TextBuffer&)>& write) {
  std::unique_lock lock(remembering_);
  if (const auto known = images_.find(name); known != images_.end()) return known->second;
  lock.unlock();

  TextBuffer image;
  const Part::Make make = [&](std::unique_ptr<Output> output) {
    if (image.size() == 0) write(image);
    output->write(image.text());
    output->commit();
  };
  std::string bytes;
  if (const std::shared_ptr<Part> found = find(name, make)) {
    bytes = found->read(0, found->size());
  } else {
    write(image);
    bytes = image.text();
    if (Part::keep(path_to_build(name), make)) cache_.note_growth();
    // Not later, since a reader that leaves a pipe ends the command as it prints.
    cache_.tidy();
  }
  lock.lock();
  return images_.emplace(name, std::move(bytes)).first->second;
}

}  // namespace skein::index
