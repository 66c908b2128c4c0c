#include "formats/torch_memory/pickle.hpp"

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "formats/limits.hpp"

namespace skein::torch_memory {

using Kind = Object::Kind;

// Follows the instructions of protocols 2 to 5, under the names that Python's pickletools has.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, const Input& input)
      : pickle_(pickle), input_(input), window_(input.file) {}

  Object run() {
    for (uint64_t count = 1;; ++count) {
      const auto code = static_cast<Code>(number(1));
      if (code == stop) return pop();
      if (!push_value(code) && !build(code) && !remember(code)) refuse(code);
      if (count % 65'536 == 0)
        input_.progress(static_cast<double>(offset_) / static_cast<double>(window_.file_size()));
    }
  }

 private:
  enum Code : uint8_t {
    mark = '(',
    empty_tuple = ')',
    stop = '.',
    binbytes = 'B',
    short_binbytes = 'C',
    binfloat = 'G',
    binint = 'J',
    binint1 = 'K',
    binint2 = 'M',
    none = 'N',
    binstring = 'T',
    short_binstring = 'U',
    binunicode = 'X',
    empty_list = ']',
    append = 'a',
    appends = 'e',
    binget = 'h',
    long_binget = 'j',
    binput = 'q',
    long_binput = 'r',
    setitem = 's',
    tuple = 't',
    setitems = 'u',
    empty_dict = '}',
    proto = 0x80,
    tuple1 = 0x85,
    tuple2,
    tuple3,
    newtrue,
    newfalse,
    long1,
    short_binunicode = 0x8c,
    binunicode8,
    binbytes8,
    empty_set,
    additems,
    frozenset,
    memoize = 0x94,
    frame,
  };

  [[noreturn]] void refuse(Code code) const {
    const bool names_code =
        std::string_view("cRbioPQ\x81\x82\x83\x84\x92\x93").find(static_cast<char>(code)) !=
        std::string_view::npos;
    throw Malformed(fmt::format("at byte {} it {}", offset_ - 1,
                                names_code ? "names Python code, which is never run"
                                           : "has an instruction that builds no plain data"));
  }

  void skip(uint64_t size) {
    if (size > window_.file_size() - offset_) throw Malformed("it ends too early");
    offset_ += size;
  }

  // Of at most 8 bytes.
  uint64_t number(size_t size) {
    const std::string_view bytes = window_.bytes_at(offset_, size);
    skip(size);
    uint64_t bits = 0;
    std::ranges::copy(bytes, reinterpret_cast<char*>(&bits));
    return bits;
  }

  bool push(Object object) {
    constexpr size_t most_waiting = size_t{1} << 20;
    if (stack_.size() == most_waiting)
      throw Malformed("over a million values wait for a container");
    stack_.push_back(object);
    return true;
  }

  Object& top() {
    if (stack_.size() <= (marks_.empty() ? 0 : marks_.back()))
      throw Malformed("a value is missing");
    return stack_.back();
  }

  Object pop() {
    const Object object = top();
    stack_.pop_back();
    return object;
  }

  // Its lowest 64 bits.
  bool push_signed(uint64_t size) {
    const uint64_t taken = std::min<uint64_t>(size, 8);
    const uint64_t bits = number(taken);
    skip(size - taken);
    const uint64_t sign = taken == 0 ? 0 : uint64_t{1} << (8 * taken - 1);
    return push({Kind::integer, 0, (bits ^ sign) - sign});
  }

  bool push_text(uint64_t size) {
    if (size > limits::item_size) throw Malformed("a text is over 32 MiB");
    skip(size);
    return push({Kind::text, static_cast<uint32_t>(size), offset_ - size});
  }

  bool push_value(Code code) {
    switch (code) {
      case none:
        return push({});
      case newtrue:
      case newfalse:
        return push({Kind::integer, 0, code == newtrue ? 1U : 0U});
      case binint1:
      case binint2:
        return push({Kind::integer, 0, number(code == binint1 ? 1 : 2)});
      case binint:
        return push_signed(4);
      case long1:
        return push_signed(number(1));
      case binfloat:
        return push({Kind::real, 0, __builtin_bswap64(number(8))});
      case short_binunicode:
      case short_binstring:
      case short_binbytes:
        return push_text(number(1));
      case binunicode:
      case binstring:
      case binbytes:
        return push_text(number(4));
      case binunicode8:
      case binbytes8:
        return push_text(number(8));
      default:
        return false;
    }
  }

  // Of the values since the last mark.
  size_t take_mark() {
    if (marks_.empty()) throw Malformed("a mark is missing");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  // Moves values from the stack to a new stretch, and returns its number.
  uint64_t add_stretch(size_t count) {
    if (count > stack_.size() - (marks_.empty() ? 0 : marks_.back()))
      throw Malformed("a value is missing");
    const uint64_t stretch = pickle_.stretches_.size();
    pickle_.stretches_.add({pickle_.items_.size(), count, 0, stretch});
    for (const Object& item : std::span(stack_).last(count)) pickle_.items_.add(item);
    stack_.resize(stack_.size() - count);
    return stretch;
  }

  bool push_container(Kind kind, size_t count) { return push({kind, 0, add_stretch(count)}); }

  bool extend(Kind kind, size_t count) {
    const uint64_t stretch = add_stretch(count);
    if (top().kind != kind || (kind == Kind::dictionary && count % 2 != 0))
      throw Malformed("items do not fit their container");
    const uint64_t last = std::exchange(pickle_.stretches_.to_change(top().bits).last, stretch);
    pickle_.stretches_.to_change(last).next = stretch;
    return true;
  }

  bool build(Code code) {
    switch (code) {
      case mark:
        if (marks_.size() == limits::nesting) throw Malformed("it is nested over 1,000 deep");
        marks_.push_back(stack_.size());
        return true;
      case empty_list:
      case empty_tuple:
      case empty_set:
        return push_container(Kind::list, 0);
      case empty_dict:
        return push_container(Kind::dictionary, 0);
      case tuple1:
      case tuple2:
      case tuple3:
        return push_container(Kind::list, code - tuple1 + 1);
      case tuple:
      case frozenset:
        return push_container(Kind::list, take_mark());
      case append:
        return extend(Kind::list, 1);
      case appends:
      case additems:
        return extend(Kind::list, take_mark());
      case setitem:
        return extend(Kind::dictionary, 2);
      case setitems:
        return extend(Kind::dictionary, take_mark());
      default:
        return false;
    }
  }

  bool remember(Code code) {
    switch (code) {
      case proto:
      case frame:
        skip(code == proto ? 1 : 8);
        return true;
      case memoize:
        memo_.add(top());
        return true;
      case binput:
      case long_binput:
        // Python numbers what it remembers in order.
        if (number(code == binput ? 1 : 4) != memo_.size())
          throw Malformed("it remembers values out of order");
        memo_.add(top());
        return true;
      case binget:
      case long_binget:
        if (const uint64_t index = number(code == binget ? 1 : 4); index < memo_.size())
          return push(memo_[index]);
        throw Malformed("it refers to a value that it lacks");
      default:
        return false;
    }
  }

  Pickle& pickle_;
  const Input& input_;
  FileWindow window_;
  uint64_t offset_ = 0;
  std::vector<Object> stack_;
  std::vector<size_t> marks_;
  Records<Object> memo_{2048};
};

Pickle::Pickle(const Input& input) : file_(input.file), visits_left_(100 * input.file.size()) {
  root_ = Machine(*this, input).run();
}

std::string_view Pickle::text(Object object) {
  constexpr uint32_t longest = 4096;
  if (object.kind != Kind::text) return {};
  return texts_.get(static_cast<int64_t>(object.bits),
                    [&] { return file_.read_at(object.bits, std::min(object.size, longest)); });
}

void Pickle::for_each_item(Object container, const std::function<void(Object)>& visit) {
  uint64_t number = container.bits;
  do {
    const Stretch stretch = stretches_[number];
    if (stretch.count >= visits_left_) throw Malformed("it repeats its parts over 100 times");
    visits_left_ -= stretch.count + 1;
    for (uint64_t i = 0; i < stretch.count; ++i) visit(items_[stretch.first + i]);
    number = stretch.next;
  } while (number != 0);
}

void Pickle::for_each(Object list, const std::function<void(Object)>& visit) {
  if (list.kind == Kind::list) for_each_item(list, visit);
}

void Pickle::for_each_member(Object dictionary,
                             const std::function<void(std::string_view, Object)>& visit) {
  if (dictionary.kind != Kind::dictionary) return;
  std::optional<Object> key;
  for_each_item(dictionary, [&](Object item) {
    if (key) visit(text(*key), item);
    key = key ? std::nullopt : std::optional(item);
  });
}

}  // namespace skein::torch_memory
