#include "model/fixed/word.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace kpnc::fixed {
namespace {

// Leaves room in an I64 for the carry of adding two lower parts.
constexpr int kLowerBits = 62;
constexpr int kMostBits = kLowerBits + 63;

WideInt ones(int count) { return (WideInt{1} << count) - 1; }

int bits_for(WideInt least, WideInt most) {
  int bits = 0;
  while (most > ones(bits) || least < ~ones(bits)) ++bits;
  return bits;
}

ExprPtr plain(Op op, const ExprPtr& a, const ExprPtr& b) {
  const bool zero_is_idle = op == Op::Add || op == Op::Or;
  if (is_zero(a) && zero_is_idle) return b;
  if (is_zero(b) && (zero_is_idle || op == Op::Sub || op == Op::Shl || op == Op::Shr)) return a;
  return make_op(op, {a, b});
}

ExprPtr left(const ExprPtr& a, int count) { return plain(Op::Shl, a, make_int64(count)); }
ExprPtr right(const ExprPtr& a, int count) { return plain(Op::Shr, a, make_int64(std::min(count, 63))); }
ExprPtr masked(const ExprPtr& a, int count) {
  return plain(Op::And, a, make_int64(static_cast<int64_t>(ones(count))));
}

Word look_up_from(std::span<const WideInt> entries, WideInt first, const Word& index) {
  if (entries.size() == 1) return entries[0];
  const size_t half = entries.size() / 2;
  return select(index < first + half, look_up_from(entries.first(half), first, index),
                look_up_from(entries.subspan(half), first + half, index));
}

}  // namespace

Truth operator!(const Truth& a) { return {make_op(Op::Not, {a.expr})}; }
Truth operator&(const Truth& a, const Truth& b) { return {make_op(Op::And, {a.expr, b.expr})}; }
Truth operator|(const Truth& a, const Truth& b) { return {make_op(Op::Or, {a.expr, b.expr})}; }
Truth operator^(const Truth& a, const Truth& b) {
  return is_zero(b.expr) ? a : Truth{make_op(Op::Xor, {a.expr, b.expr})};
}

bool Word::Interval::is_wide() const { return least < INT64_MIN || most > INT64_MAX; }

Word::Word(WideInt number) : range_{number, number} {
  low_ = make_int64(static_cast<int64_t>(range_.is_wide() ? number & ones(kLowerBits) : number));
  if (range_.is_wide()) high_ = make_int64(static_cast<int64_t>(number >> kLowerBits));
}

Word::Word(const Interval& range, ExprPtr low, ExprPtr high)
    : range_(range), low_(std::move(low)), high_(std::move(high)) {
  ensure(bits() <= kMostBits && range.is_wide() == (high_ != nullptr), "a word holds its range");
  if (range.least == range.most) *this = Word(range.least);
}

Word Word::of(const ExprPtr& integer) {
  const ExprPtr value = make_conversion(Op::Convert, Kind::I64, integer);
  if (value->op == Op::Constant) return value->value.as_int();
  const Type type = integer->type == Kind::U64 ? Kind::I64 : integer->type;
  return {{type.lowest(), type.highest()}, value};
}

Word Word::within(const ExprPtr& integer, int64_t least, int64_t most) {
  const Word all = of(integer);
  if (all.least() == all.most()) return all;
  return {{std::max<WideInt>(least, all.least()), std::min<WideInt>(most, all.most())}, all.low_};
}

Word Word::narrowed(const Interval& range, const ExprPtr& integer) {
  const int bits = bits_for(range.least, range.most);
  return {range, range.least >= 0 ? masked(integer, bits) : right(left(integer, 63 - bits), 63 - bits)};
}

int Word::bits() const { return bits_for(least(), most()); }

ExprPtr Word::expr() const { return high_ ? plain(Op::Or, left(high_, kLowerBits), low_) : low_; }

ExprPtr Word::upper() const { return high_ ? high_ : (*this >> kLowerBits).low_; }
ExprPtr Word::lower() const { return high_ ? low_ : low_bits(kLowerBits).low_; }

Word Word::low_bits(int count) const {
  if (least() >= 0 && bits() <= count) return *this;
  if (least() == most()) return least() & ones(count);
  const Interval range{0, ones(count)};
  if (range.is_wide()) return {range, lower(), masked(upper(), count - kLowerBits)};
  return {range, masked(count <= kLowerBits ? low_ : expr(), count)};
}

Word Word::signed_low_bits(int count) const {
  if (bits() < count) return *this;
  // Uses the narrowest type that will do, since that gives more SIMD lanes.
  const Type type = Type::integer(count == 8 || count == 16 ? count : count <= 32 ? 32 : 64, true);
  const ExprPtr spare = make_int64(type.bits() - count);
  const ExprPtr kept =
      plain(Op::Shr, plain(Op::Shl, make_conversion(Op::Convert, type, expr()), spare), spare);
  const auto most = static_cast<int64_t>(ones(count - 1));
  return within(kept, ~most, most);
}

Truth Word::bit(int place) const { return (*this >> place).low_bits(1) == 1; }

Word Word::simple(Op op, const Interval& range, const Word& a, const Word& b) {
  ensure(!a.high_ && !b.high_, "the operands fit an int64");
  return {range, plain(op, a.low_, b.low_)};
}

Word Word::sum(Op op, const Interval& range, const Word& a, const Word& b) {
  if (!range.is_wide())
    return a.high_ || b.high_ ? narrowed(range, plain(op, a.expr(), b.expr())) : simple(op, range, a, b);
  const ExprPtr low = plain(op, a.lower(), b.lower());
  return {range, masked(low, kLowerBits),
          plain(Op::Add, plain(op, a.upper(), b.upper()), right(low, kLowerBits))};
}

Word operator+(const Word& a, const Word& b) {
  return Word::sum(Op::Add, {a.least() + b.least(), a.most() + b.most()}, a, b);
}

Word operator-(const Word& a, const Word& b) {
  return Word::sum(Op::Sub, {a.least() - b.most(), a.most() - b.least()}, a, b);
}

Word operator~(const Word& a) {
  const Word::Interval range{~a.most(), ~a.least()};
  const ExprPtr low = make_op(Op::Not, {a.low_});
  return a.high_ ? Word(range, masked(low, kLowerBits), make_op(Op::Not, {a.high_})) : Word(range, low);
}

Word operator<<(const Word& a, int count) {
  if (count == 0) return a;
  ensure(count > 0 && a.bits() + count <= kMostBits, "a shifted word fits");
  const Word::Interval range{a.least() << count, a.most() << count};
  if (!range.is_wide()) return {range, left(a.low_, std::min(count, 63))};
  if (count >= kLowerBits) return {range, make_int64(0), left(a.low_, count - kLowerBits)};
  const ExprPtr carried = right(a.low_, kLowerBits - count);
  return {range, left(masked(a.low_, kLowerBits - count), count),
          a.high_ ? plain(Op::Or, left(a.high_, count), carried) : carried};
}

Word operator>>(const Word& a, int count) {
  if (count == 0) return a;
  count = std::min(count, kMostBits);
  const Word::Interval range{a.least() >> count, a.most() >> count};
  if (!a.high_) return {range, right(a.low_, count)};
  if (count >= kLowerBits) return {range, right(a.high_, count - kLowerBits)};
  const ExprPtr low = plain(Op::Or, left(a.high_, kLowerBits - count), right(a.low_, count));
  return range.is_wide() ? Word(range, masked(low, kLowerBits), right(a.high_, count))
                         : Word::narrowed(range, low);
}

Truth operator<(const Word& a, const Word& b) {
  if (a.most() < b.least() || a.least() >= b.most()) return {make_bool(a.most() < b.least())};
  if (a.high_ || b.high_) return {make_op(Op::Lt, {(a - b).upper(), make_int64(0)})};
  return {make_op(Op::Lt, {a.low_, b.low_})};
}

Word select(const Truth& condition, const Word& a, const Word& b) {
  if (condition.expr->op == Op::Constant) return is_zero(condition.expr) ? b : a;
  const Word::Interval range{std::min(a.least(), b.least()), std::max(a.most(), b.most())};
  const auto chosen = [&](const ExprPtr& x, const ExprPtr& y) {
    return make_op(Op::Select, {condition.expr, x, y});
  };
  if (!range.is_wide()) return {range, chosen(a.low_, b.low_)};
  return {range, chosen(a.lower(), b.lower()), chosen(a.upper(), b.upper())};
}

Word operator*(const Word& a, const Word& b) {
  const auto [least, most] =
      std::minmax({a.least() * b.least(), a.least() * b.most(), a.most() * b.least(), a.most() * b.most()});
  return Word::simple(Op::Mul, {least, most}, a, b);
}

Truth operator==(const Word& a, const Word& b) {
  ensure(!a.high_ && !b.high_, "the operands fit an int64");
  if (a.most() < b.least() || b.most() < a.least()) return {make_bool(false)};
  return {make_op(Op::Eq, {a.low_, b.low_})};
}

Word min(const Word& a, const Word& b) {
  if (a.most() <= b.least()) return a;
  return Word::simple(Op::Min, {std::min(a.least(), b.least()), std::min(a.most(), b.most())}, a, b);
}

Word max(const Word& a, const Word& b) {
  if (a.least() >= b.most()) return a;
  return Word::simple(Op::Max, {std::max(a.least(), b.least()), std::max(a.most(), b.most())}, a, b);
}

Word bitwise(Op op, const Word& a, const Word& b) {
  if (op == Op::And && (a.least() >= 0 || b.least() >= 0)) {
    const WideInt most = std::min(a.least() < 0 ? b.most() : a.most(), b.least() < 0 ? a.most() : b.most());
    return Word::simple(op, {0, most}, a, b);
  }
  const WideInt most = ones(std::max(a.bits(), b.bits()));
  return Word::simple(op, {a.least() < 0 || b.least() < 0 ? ~most : 0, most}, a, b);
}

Word operator/(const Word& a, const Word& b) {
  ensure(a.least() >= 0 && b.least() > 0, "a divisor is positive, and a dividend is not negative");
  return Word::simple(Op::Div, {a.least() / b.most(), a.most() / b.least()}, a, b);
}

Word operator%(const Word& a, const Word& b) { return Word::simple(Op::Rem, {0, b.most() - 1}, a, b); }

Word operator&(const Word& a, const Word& b) {
  return Word::simple(Op::And, {0, std::min(a.most(), b.most())}, a, b);
}

Word operator<<(const Word& a, const Word& count) {
  return Word::simple(Op::Shl, {a.least(), a.most() << count.most()}, a, count);
}

Word operator>>(const Word& a, const Word& count) {
  ensure(count.least() >= 0, "a shift is not negative");
  if (!a.high_) {
    const Word::Interval range{std::min<WideInt>(a.least(), 0), std::max<WideInt>(a.most(), 0)};
    return Word::simple(Op::Shr, range, a, count.most() < 64 ? count : min(count, a.bits()));
  }
  const Word steps = min(count, a.bits());
  Word shifted = a;
  for (int place = 0; place < steps.bits(); ++place)
    shifted = select(steps.bit(place), shifted >> (1 << place), shifted);
  return shifted;
}

Word look_up(std::span<const WideInt> entries, const Word& index) { return look_up_from(entries, 0, index); }

}  // namespace kpnc::fixed
