#include "unwind/cfi.hpp"

#include <array>
#include <bit>

#include "unwind/expression.hpp"

namespace skein::unwind {
namespace {

// A CIE: what the entries of many functions have in common.
struct Common {
  uint64_t code_factor = 0;
  uint64_t data_factor = 0;
  uint64_t return_register = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation = false;
  bool is_signal = false;
};

// Leaves `entry` at the instructions.
Common read_common(Cursor& entry) {
  Common common;
  if (entry.fixed<uint32_t>() != 0) entry.fail();
  const uint8_t version = entry.byte();
  Cursor letters = entry;
  while (entry.byte() != 0) {
  }
  common.code_factor = entry.uleb();
  common.data_factor = entry.sleb();
  common.return_register = version == 1 ? entry.byte() : entry.uleb();

  const uint8_t first = letters.byte();
  common.has_augmentation = first == 'z';
  if (!common.has_augmentation) {
    if (first != 0) entry.fail();
    return common;
  }
  Cursor data = entry.take(entry.uleb());
  for (uint8_t letter = letters.byte(); letter != 0; letter = letters.byte()) {
    if (letter == 'R') common.pointer_encoding = data.byte();
    if (letter == 'P') data.number(data.byte());
    if (letter == 'L') data.byte();
    common.is_signal |= letter == 'S';
  }
  return common;
}

// Runs a function's instructions up to an address, and follows only what a Rule needs.
class Machine {
 public:
  Machine(const Common& common, uint64_t start, uint64_t target)
      : common_(common), location_(start), target_(target) {}

  Rule run(Cursor shared, Cursor own) {
    execute_all(shared);
    initial_ = row_;
    execute_all(own);
    return shared.has_failed() || own.has_failed() ? Rule() : to_rule();
  }

 private:
  // DW_CFA_*
  enum Instruction : uint8_t {
    nop,
    set_loc,
    advance_loc1,
    advance_loc2,
    advance_loc4,
    offset_extended,
    restore_extended,
    undefined,
    same_value,
    in_other_register,
    remember_state,
    restore_state,
    def_cfa,
    def_cfa_register,
    def_cfa_offset,
    def_cfa_expression,
    expression,
    offset_extended_sf,
    def_cfa_sf,
    def_cfa_offset_sf,
    negate_ra_state = 0x2d,
    gnu_args_size = 0x2e,
    // These have an operand in their lower six bits.
    advance_loc = 0x40,
    offset = 0x80,
    restore = 0xc0,
  };

  struct Row {
    Operand cfa = not_understood;
    Operand fp;
    Operand return_address;
    bool has_no_caller = false;
  };

  void execute_all(Cursor& code) {
    while (!code.at_end() && location_ <= target_) {
      const uint8_t instruction = code.byte();
      const uint64_t operand = instruction & 0x3f;
      switch (instruction & 0xc0) {
        case advance_loc:
          advance(operand);
          break;
        case offset:
          save(operand, {from_cfa, code.uleb() * common_.data_factor});
          break;
        case restore:
          reset(operand);
          break;
        default:
          execute(instruction, code);
      }
    }
  }

  void execute(uint8_t instruction, Cursor& code) {
    switch (instruction) {
      case nop:
      case negate_ra_state:
        return;
      case set_loc:
        location_ = code.pointer(common_.pointer_encoding);
        return;
      case advance_loc1:
        return advance(code.byte());
      case advance_loc2:
        return advance(code.fixed<uint16_t>());
      case advance_loc4:
        return advance(code.fixed<uint32_t>());
      case remember_state:
        if (depth_ == remembered_.size()) return code.fail();
        remembered_[depth_++] = row_;
        return;
      case restore_state:
        if (depth_ == 0) return code.fail();
        row_ = remembered_[--depth_];
        return;
      case def_cfa_expression:
        row_.cfa = evaluate(code.take(code.uleb()), target_);
        return;
      case def_cfa_offset_sf:
        cfa_offset_is(code.sleb() * common_.data_factor);
        return;
      default:
        return execute_with(instruction, code.uleb(), code);
    }
  }

  // `number` is the first operand, as a rule a register.
  void execute_with(uint8_t instruction, uint64_t number, Cursor& code) {
    switch (instruction) {
      case gnu_args_size:
        return;
      case offset_extended:
        return save(number, {from_cfa, code.uleb() * common_.data_factor});
      case offset_extended_sf:
        return save(number, {from_cfa, code.sleb() * common_.data_factor});
      case expression:
        return save(number, evaluate(code.take(code.uleb()), target_));
      case in_other_register:
        code.uleb();
        return save(number, not_understood);
      case restore_extended:
        return reset(number);
      case same_value:
        return save(number, {});
      case undefined:
        row_.has_no_caller |= number == common_.return_register;
        return save(number, {});
      case def_cfa:
        return cfa_is(number, code.uleb());
      case def_cfa_sf:
        return cfa_is(number, code.sleb() * common_.data_factor);
      case def_cfa_register:
        return cfa_is(number, row_.cfa.offset);
      case def_cfa_offset:
        return cfa_offset_is(number);
      default:
        return code.fail();
    }
  }

  void advance(uint64_t steps) { location_ += steps * common_.code_factor; }
  void cfa_offset_is(uint64_t bytes) { row_.cfa.offset = bytes; }
  void cfa_is(uint64_t number, uint64_t bytes) {
    row_.cfa = in_register(number, bytes);
    cfa_offset_is(bytes);
  }
  void save(uint64_t number, Operand place) {
    if (number == fp_register) row_.fp = place;
    if (number == common_.return_register) row_.return_address = place;
  }
  void reset(uint64_t number) {
    save(number, number == fp_register ? initial_.fp : initial_.return_address);
  }

  [[nodiscard]] Rule to_rule() const {
    if (row_.has_no_caller) return outermost_rule;
    const auto fits = [](const Operand& place, int bits) {
      return place.is_understood && (place.offset + (uint64_t{1} << (bits - 1))) >> bits == 0;
    };
    const auto is_slot = [&](const Operand& place) {
      return fits(place, 19) && !place.is_stored && place.offset % 8 == 0;
    };
    if (!fits(row_.cfa, 24) || !is_slot(row_.fp) || !is_slot(row_.return_address)) return {};
    return std::bit_cast<Rule>(
        (row_.cfa.offset & 0xff'ffff) | (row_.fp.offset / 8 & 0xffff) << 24 |
        (row_.return_address.offset / 8 & 0xffff) << 40 | uint64_t{row_.cfa.base} << 56 |
        uint64_t{row_.fp.base} << 58 | uint64_t{row_.return_address.base} << 60 |
        (row_.cfa.is_stored ? uint64_t{1} << 62 : 0) | (common_.is_signal ? uint64_t{1} << 63 : 0));
  }

  const Common& common_;
  uint64_t location_;
  uint64_t target_;
  Row row_;
  Row initial_;
  std::array<Row, 4> remembered_;
  size_t depth_ = 0;
};

Cursor entry_at(const Tables& tables, uint64_t address) {
  Cursor cursor(tables, address);
  return cursor.take(cursor.fixed<uint32_t>());
}

// An FDE, up to its instructions.
struct Description {
  Description(const Tables& tables, uint64_t entry) : own(entry_at(tables, entry)), shared(own) {
    const uint64_t link = own.address();
    const auto distance = own.fixed<uint32_t>();
    if (distance == 0) return;  // a CIE
    shared = entry_at(tables, link - distance);
    common = read_common(shared);
    start = own.pointer(common.pointer_encoding);
    size = own.number(common.pointer_encoding);
    if (common.has_augmentation) own.take(own.uleb());
  }

  Cursor own;
  Cursor shared;
  Common common;
  uint64_t start = 0;
  uint64_t size = 0;
};

}  // namespace

uint64_t entry_for(const Tables& tables, uint64_t address) {
  constexpr uint8_t signed_words_from_index = 0x3b;
  Cursor index(tables, tables.address);
  const uint8_t version = index.byte();
  const uint8_t frames_encoding = index.byte();
  const uint8_t count_encoding = index.byte();
  if (index.byte() != signed_words_from_index || version != 1) return 0;
  index.number(frames_encoding);
  uint64_t end = index.number(count_encoding);

  const auto column = [&](uint64_t row, uint64_t which) {
    return tables.address + Cursor(tables, index.address() + 8 * row + 4 * which).fixed<int32_t>();
  };
  uint64_t after = 0;
  while (after < end) {
    const uint64_t middle = after + (end - after) / 2;
    if (column(middle, 0) <= address) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  return after == 0 ? 0 : column(after - 1, 1);
}

Extent extent_of(const Tables& tables, uint64_t entry) {
  const Description found(tables, entry);
  const auto size = Cursor(tables, entry).fixed<uint32_t>();
  return {found.start, found.size, size == 0 ? 0 : entry + sizeof size + size};
}

Function function_of(const Tables& tables, uint64_t entry, uint64_t address) {
  const Description found(tables, entry);
  if (address - found.start >= found.size) return {};
  return {found.start, Machine(found.common, found.start, address).run(found.shared, found.own)};
}

}  // namespace skein::unwind
