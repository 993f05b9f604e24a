// The functions on the bits of a fi.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/matlab/builtins/fi.hpp"
#include "frontend/matlab/values/fi_scalar.hpp"

namespace kpnc::matlab {
namespace {

using fixed::LongWord;
using fixed::Word;
using Operands = std::vector<Scalar>;

// The word of a fi, as an unsigned number.
LongWord bits_of(const Scalar& x) {
  if (x.imaginary)
    refuse("complex", "this bit operation is not supported for a complex fi",
           "Apply it to real(z) and imag(z).");
  return exact_value(x).integer.low_bits(x.fi->type.word_length);
}

// A fi of this class, whose word is the low bits of `bits`.
Scalar with_bits(const LongWord& bits, const FiClass& kind) {
  return as_fi(reinterpreted(bits, kind.type), kind);
}

FiClass unsigned_class(const FiClass& kind, int bits) { return kind.with({false, bits, 0}); }

// A count or a position as a Word, clamped to these bounds.
Word word_between(const Scalar& number, int least, int most) {
  return min(max(Word::of(convert(number, Kind::I32).real), least), most);
}

// The same number, which stops the run if it is wrong or not whole.
Scalar checked_count(const Scalar& number, Condition is_wrong, const std::string& message,
                     const RunTimeCheck& check) {
  if (number.type().is_float()) is_wrong = is_wrong || compare(Op::Ne, number, rounded(Op::Floor, number));
  return checked(number, is_wrong, message, Reaction::StopInSoftware, check);
}

// The position of a bit, checked, and counted from 0.
Word position_in_word(const Scalar& number, const FiClass& kind, const RunTimeCheck& check) {
  const int length = kind.type.word_length;
  const Condition is_outside =
      compare(Op::Lt, number, Scalar::number(1)) || compare(Op::Gt, number, Scalar::number(length));
  return word_between(
             checked_count(number, is_outside, fmt::format("this fi has the bits 1 to {}", length), check), 1,
             length) -
         1;
}

Scalar forward_count(const Scalar& number, const RunTimeCheck& check) {
  return checked_count(number, compare(Op::Lt, number, Scalar::number(0)),
                       "this count of bits must be whole, and not negative", check);
}

// A built-in function whose first argument is a fi, and whose others are counts or positions.
Builtin with_counts(size_t fewest, size_t most, const Formula& formula) {
  return {fewest, most, [=](Call& call) {
            Values operands;
            for (const Tensor& argument : call.arguments)
              operands.push_back(operands.empty() ? argument
                                                  : real_argument(call, without_fi(numeric(argument))));
            // Only the count was a fi.
            if (!operands[0].kind.fi) {
              refuse("fi-operands",
                     fmt::format("{} of {} takes no fi for its other arguments", call.name,
                                 operands[0].kind.name()),
                     "Convert them with double(...).");
            }
            fi_argument(call, 0);
            return Values{elementwise(call.target, operands, formula)};
          }};
}

// A built-in function that shifts the real and imaginary parts by a count that is not negative.
Builtin plain_shift(const std::function<LongWord(const Scalar&, const Word&)>& shift) {
  return with_counts(2, 2, [shift](const Operands& x, const RunTimeCheck& check) {
    const Word count = word_between(forward_count(x[1], check), 0, x[0].fi->type.word_length);
    return by_parts(x[0], [&](const Scalar& part) { return with_bits(shift(part, count), *part.fi); });
  });
}

// bitshift. To the left it overflows as the fimath says, and to the right it rounds down.
Scalar shifted_either_way(const Operands& x, const RunTimeCheck& check) {
  const FiClass& kind = *x[0].fi;
  const int length = kind.type.word_length;
  const Word count =
      word_between(checked_count(x[1], false, "this count of bits must be whole", check), -length, length);
  return by_parts(x[0], [&](const Scalar& part) {
    const LongWord moved =
        shifted_left(shifted_right(exact_value(part).integer, max(0 - count, 0)), max(count, 0));
    return count.most() <= 0 ? with_bits(moved, kind) : quantised({moved, kind.type.fraction_length}, kind);
  });
}

Builtin rotation(bool is_left) {
  return with_counts(2, 2, [is_left](const Operands& x, const RunTimeCheck& check) {
    const int length = x[0].fi->type.word_length;
    const Word count = word_between(forward_count(x[1], check), 0, INT32_MAX) % length;
    // Made anew from its expression, since `%` loses the exact bounds of a constant.
    const Word by = Word::within(count.expr(), 0, length - 1);
    const LongWord bits = bits_of(x[0]);
    return with_bits(shifted_right(bitwise(Op::Or, bits << length, bits), is_left ? length - by : by),
                     *x[0].fi);
  });
}

Scalar bit_at(const Operands& x, const RunTimeCheck& check) {
  return with_bits(shifted_right(bits_of(x[0]), position_in_word(x[1], *x[0].fi, check)),
                   unsigned_class(*x[0].fi, 1));
}

Scalar with_bit(const Operands& x, const RunTimeCheck& check) {
  const LongWord mask = shifted_left(1, position_in_word(x[1], *x[0].fi, check));
  const LongWord set = bitwise(Op::Or, bits_of(x[0]), mask);
  const Condition is_on = x.size() > 2 ? is_nonzero(x[2]) : true;
  return with_bits(select(fixed::Truth{is_on.expr()}, set, bitwise(Op::Xor, set, mask)), *x[0].fi);
}

Builtin of_two(Op op) {
  return {
      2, 2, [op](Call& call) {
        const Class &a = call.arguments[0].kind, &b = call.arguments[1].kind;
        if (!a.fi || !b.fi || a.fi->type != b.fi->type) {
          refuse("fi-operands",
                 fmt::format("{} takes fi of one type, and is given {} and {}", call.name, a.description(),
                             b.description()),
                 "Convert one, with cast(b, 'like', a).");
        }
        return Values{elementwise(call.target, call.arguments, [op](const Operands& x, const RunTimeCheck&) {
          return with_bits(bitwise(op, bits_of(x[0]), bits_of(x[1])), with_joint_fimath(*x[0].fi, *x[1].fi));
        })};
      }};
}

Values slice(Call& call) {
  const FiClass kind = fi_argument(call, 0);
  const int length = kind.type.word_length;
  const int high = call.arguments.size() > 1 ? whole_argument(call, 1, "the highest bit") : length;
  const int low = call.arguments.size() > 2 ? whole_argument(call, 2, "the lowest bit") : 1;
  if (low < 1 || high < low || high > length) {
    refuse("fi-operands",
           fmt::format("the bits {} down to {} are not a slice of a word of {}", high, low, length),
           "Name the highest bit first, and count from 1.");
  }
  return {
      elementwise(call.target, {call.arguments[0]},
                  [low, to = unsigned_class(kind, high - low + 1)](const Operands& x, const RunTimeCheck&) {
                    return with_bits(bits_of(x[0]) >> (low - 1), to);
                  })};
}

// Concatenates words. The first piece has the highest bits, and gives the fimath.
Scalar joined(const Operands& pieces, const RunTimeCheck&) {
  int length = 0;
  for (const Scalar& piece : pieces) length += piece.fi->type.word_length;
  const FiClass kind = unsigned_class(*pieces[0].fi, length);
  LongWord bits = 0;
  for (const Scalar& piece : pieces) bits = (bits << piece.fi->type.word_length) + bits_of(piece);
  return with_bits(bits, kind);
}

Values concatenation(Call& call) {
  for (size_t at = 0; at < call.arguments.size(); ++at) fi_argument(call, at);
  if (call.arguments.size() > 1) return {elementwise(call.target, call.arguments, joined)};
  const Tensor& list = call.arguments[0];
  const double count =
      call.target.to_constant(Scalar::counting(list.count()), "the count of the words to join");
  if (count < 1 || count > fixed::kLongestWord || !list.vector_dimension()) call.unsupported();
  return {joined(reshaped(list, {static_cast<int64_t>(count), 1}).elements(), {})};
}

Values replication(Call& call) {
  fi_argument(call, 0);
  const int copies = whole_argument(call, 1, "the count of copies");
  if (copies < 1) call.unsupported();
  return {elementwise(call.target, Values(static_cast<size_t>(copies), call.arguments[0]), joined)};
}

// Each step folds the upper half of the bits that are left onto the lower one.
Values parity(Call& call) {
  return {elementwise(call.target, slice(call), [](const Operands& x, const RunTimeCheck&) {
    LongWord bits = bits_of(x[0]);
    for (int left = x[0].fi->type.word_length; left > 1; left = (left + 1) / 2)
      bits = bitwise(Op::Xor, bits >> ((left + 1) / 2), bits.low_bits((left + 1) / 2));
    return with_bits(bits, unsigned_class(*x[0].fi, 1));
  })};
}

}  // namespace

void add_fi_bits(Builtins& methods) {
  methods["bitand"] = of_two(Op::And);
  methods["bitor"] = of_two(Op::Or);
  methods["bitxor"] = of_two(Op::Xor);
  methods["bitcmp"] = with_counts(1, 1, [](const Operands& x, const RunTimeCheck&) {
    return with_bits(bitwise(Op::Xor, bits_of(x[0]), -1), *x[0].fi);
  });
  methods["bitshift"] = with_counts(2, 2, shifted_either_way);
  methods["bitsll"] =
      plain_shift([](const Scalar& x, const Word& count) { return shifted_left(bits_of(x), count); });
  methods["bitsrl"] =
      plain_shift([](const Scalar& x, const Word& count) { return shifted_right(bits_of(x), count); });
  methods["bitsra"] = plain_shift(
      [](const Scalar& x, const Word& count) { return shifted_right(exact_value(x).integer, count); });
  methods["bitrol"] = rotation(true);
  methods["bitror"] = rotation(false);
  methods["bitget"] = with_counts(2, 2, bit_at);
  methods["bitset"] = with_counts(2, 3, with_bit);
  methods["bitsliceget"] = {1, 3, slice};
  methods["bitconcat"] = {1, kAnyNumber, concatenation};
  methods["bitreplicate"] = {2, 2, replication};
  methods["bitxorreduce"] = {1, 3, parity};
}

}  // namespace kpnc::matlab
