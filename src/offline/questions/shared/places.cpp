#include "questions/shared/places.hpp"

#include "base/numbers.hpp"
#include "model/words.hpp"

namespace skein::questions {
namespace {

// torch.profiler names a function as in "train.py(12): step", with the line at which it begins and
// a path that starts inside sys.path. Empty for one of PyTorch or of Python itself.
CodeLine own_function_in(std::string_view name) {
  const size_t open = name.find(".py(");
  const size_t close = name.find("): ", open);
  if (close == std::string_view::npos) return {};
  const std::string_view file = name.substr(0, open + 3);
  const Words libraries = {"torch/", "threading.py", "contextlib.py", "runpy.py", "functools.py"};
  if (has_any(file, {"-packages/", "/lib/python3"}) ||
      std::ranges::any_of(libraries, [&](std::string_view each) { return file.starts_with(each); }))
    return {};
  return {std::string(name.substr(close + 3)), std::string(file),
          parse_number<uint32_t>(name.substr(open + 4, close - open - 4)).value_or(0)};
}

}  // namespace

uint32_t Names::number_of(std::string_view text) {
  if (const uint32_t* known = numbers_.find(text)) return *known;
  if (numbers_.is_full()) return 1;
  texts_.emplace_back(text);
  return numbers_.add(text, static_cast<uint32_t>(texts_.size() - 1));
}

uint32_t Places::enter(uint32_t parent, uint32_t name, Role role, uint32_t shapes, uint32_t line) {
  Step& step =
      recent_[(parent * 0x9e3779b1 + name * 0x85ebca6b + shapes * 0xc2b2ae35 + line * 0x27d4eb2f) >>
              18];
  if (step.parent == parent && step.name == name && step.role == role && step.shapes == shapes &&
      step.line == line)
    return step.place;

  Place place = places_[parent];
  place.name = name;
  place.role = role;
  if (role == Role::zone) place.zone = name;
  if (role == Role::module) place.module = name;
  if (role == Role::operation) std::tie(place.operation, place.shapes) = std::tie(name, shapes);
  if (line != 0) place.line = line;
  if (role == Role::function && !own_function_in(names[name]).file.empty()) place.function = name;
  step = {parent, name, role, shapes, line, number_of(place, parent)};
  return step.place;
}

uint32_t Places::inside(uint32_t outer, const Place& inner) {
  Place place = places_[outer];
  if (inner.operation != 0) place.shapes = inner.shapes;
  for (const auto member :
       {&Place::zone, &Place::operation, &Place::module, &Place::line, &Place::function}) {
    if (inner.*member != 0) place.*member = inner.*member;
  }
  return place == places_[outer] ? outer : number_of(place, outer);
}

uint32_t Places::number_of(const Place& place, uint32_t otherwise) {
  constexpr size_t max_places = 250'000;
  if (places_.size() >= max_places && !numbers_.contains(place)) return otherwise;
  const auto [known, is_new] = numbers_.try_emplace(place, places_.size());
  if (is_new) places_.push_back(place);
  return known->second;
}

std::string Places::path_of(uint32_t place) const {
  const Place& own = places_[place];
  std::string path;
  for (const uint32_t outer : {own.zone, own.operation}) {
    if (outer != 0 && outer != own.name) path += names[outer] + " > ";
  }
  return path + name_of(place);
}

void Places::note_line(uint32_t line, const Site& site) {
  if (!lines_.contains(line))
    lines_[line] = {std::string(site.function), std::string(site.file), site.line};
}

CodeLine Places::code_of(uint32_t place) const {
  const Place& own = places_[place];
  // Lines beyond the limit of names share the number 1.
  const auto line = own.line > 1 ? lines_.find(own.line) : lines_.end();
  return line != lines_.end() ? line->second : own_function_in(names[own.function]);
}

std::string Places::name_of(uint32_t place) const {
  return place == 0 ? std::string(no_zone) : names[places_[place].name];
}

}  // namespace skein::questions
