#include "model/fixed/long_word.hpp"

#include <algorithm>
#include <cstdint>

namespace kpnc::fixed {
namespace {

// An I64 holds the sum of a hundred products of two digits.
constexpr int kDigitBits = 28;
constexpr int kWordBits = 63;

bool fits_word(WideInt least, WideInt most) { return least >= INT64_MIN && most <= INT64_MAX; }

// a * b, with no operation for a factor of 1. The product must fit an I64.
Word times(const Word& a, const Word& b) {
  for (const auto& [factor, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (factor->least() == 1 && factor->most() == 1) return *other;
  }
  return a * b;
}

// A barrel shifter: one conditional shift for each bit of the count.
template <typename Shift>
LongWord shifted_in_stages(LongWord a, const Word& count, const Shift& shift) {
  for (int place = 0; place < count.bits(); ++place) a = select(count.bit(place), shift(a, 1 << place), a);
  return a;
}

}  // namespace

LongWord::LongWord(const Word& word) : top_(word) {
  while (top_.bits() > kWordBits) {
    lower_.push_back(top_.low_bits(kDigitBits));
    top_ = top_ >> kDigitBits;
  }
}

LongWord LongWord::of(const ExprPtr& integer) {
  if (integer->type != Kind::U64) return Word::of(integer);
  const ExprPtr above = make_op(Op::Shr, {integer, make_int64(kDigitBits)});
  return joined({Word::of(integer).low_bits(kDigitBits), Word::within(above, 0, UINT64_MAX >> kDigitBits)});
}

LongWord LongWord::joined(Digits digits) {
  LongWord result = digits.back();
  digits.pop_back();
  const auto fits_with = [&](size_t count) {
    return result.top_.bits() + kDigitBits * static_cast<int>(count) <= kWordBits;
  };
  // Merges digits into the top word while that fits an I64. A top word that is a constant 0 or -1 always has
  // room.
  while (!digits.empty() && (fits_with(digits.size()) ||
                             (result.top_.bits() == 0 && result.top_.least() == result.top_.most()))) {
    result.top_ = (result.top_ << kDigitBits) + digits.back();
    digits.pop_back();
  }
  result.lower_ = std::move(digits);
  return result;
}

LongWord LongWord::carried(const Digits& columns) {
  Digits digits;
  Word carry = 0;
  for (const Word& column : columns) {
    const Word total = column + carry;
    digits.push_back(&column == &columns.back() ? total : total.low_bits(kDigitBits));
    carry = total >> kDigitBits;
  }
  return joined(digits);
}

template <typename Combine>
LongWord::Digits LongWord::paired(const LongWord& a, const LongWord& b, const Combine& combine) {
  const Digits right = b.digits(a.digits().size());
  Digits result = a.digits(right.size());
  for (size_t at = 0; at < result.size(); ++at) result[at] = combine(result[at], right[at]);
  return result;
}

LongWord::Digits LongWord::digits(size_t least_count) const {
  Digits all = lower_;
  Word rest = top_;
  for (; rest.bits() > kDigitBits || all.size() + 1 < least_count; rest = rest >> kDigitBits)
    all.push_back(rest.low_bits(kDigitBits));
  all.push_back(rest);
  return all;
}

int LongWord::bits() const { return top_.bits() + kDigitBits * static_cast<int>(lower_.size()); }

ExprPtr LongWord::expr(const Type& type) const {
  if (lower_.empty()) return make_conversion(Op::Convert, type, top_.expr());
  return signed_low_bits(kWordBits + 1).expr(type);
}

Truth LongWord::is_zero() const {
  Truth all = top_ == 0;
  for (const Word& digit : lower_) all = all & (digit == 0);
  return all;
}

LongWord LongWord::low_bits(int count) const {
  if (!may_be_negative() && bits() <= count) return *this;
  if (lower_.empty() && count <= kWordBits) return top_.low_bits(count);
  const auto whole = static_cast<size_t>(count / kDigitBits);
  Digits kept = digits(whole + 1);
  kept.resize(whole + 1, 0);
  kept.back() = kept.back().low_bits(count % kDigitBits);
  return joined(kept);
}

LongWord LongWord::signed_low_bits(int count) const {
  if (bits() < count) return *this;
  if (lower_.empty()) return top_.signed_low_bits(count);
  const auto whole = static_cast<size_t>((count - 1) / kDigitBits);
  Digits kept = digits(whole + 1);
  kept.resize(whole + 1, 0);
  kept.back() = kept.back().signed_low_bits((count - 1) % kDigitBits + 1);
  return joined(kept);
}

LongWord operator+(const LongWord& a, const LongWord& b) {
  if (a.lower_.empty() && b.lower_.empty()) return a.top_ + b.top_;
  return LongWord::carried(LongWord::paired(a, b, std::plus()));
}

LongWord operator-(const LongWord& a, const LongWord& b) {
  if (a.lower_.empty() && b.lower_.empty()) return a.top_ - b.top_;
  return LongWord::carried(LongWord::paired(a, b, std::minus()));
}

LongWord operator*(const LongWord& a, const LongWord& b) {
  if (a.lower_.empty() && b.lower_.empty()) {
    const Word &x = a.top_, &y = b.top_;
    const auto [least, most] =
        std::minmax({x.least() * y.least(), x.least() * y.most(), x.most() * y.least(), x.most() * y.most()});
    if (fits_word(least, most)) return times(x, y);
  }
  const LongWord::Digits left = a.digits(), right = b.digits();
  LongWord::Digits columns(left.size() + right.size() - 1, 0);
  for (size_t i = 0; i < left.size(); ++i) {
    for (size_t j = 0; j < right.size(); ++j) columns[i + j] = columns[i + j] + times(left[i], right[j]);
  }
  return LongWord::carried(columns);
}

LongWord operator<<(const LongWord& a, int count) {
  if (count == 0) return a;
  if (a.lower_.empty() && a.bits() + count <= kWordBits) return a.top_ << count;
  LongWord::Digits columns(static_cast<size_t>(count / kDigitBits), 0);
  for (const Word& digit : a.digits()) columns.push_back(digit << count % kDigitBits);
  return LongWord::carried(columns);
}

LongWord operator>>(const LongWord& a, int count) {
  const int below_top = kDigitBits * static_cast<int>(a.lower_.size());
  if (count >= below_top) return a.top_ >> (count - below_top);
  const int part = count % kDigitBits;
  LongWord::Digits digits = a.digits();
  digits.erase(digits.begin(), digits.begin() + count / kDigitBits);
  for (size_t at = 0; at < digits.size(); ++at) {
    const Word from_above = at + 1 < digits.size() ? digits[at + 1].low_bits(part) : 0;
    digits[at] = (from_above << (kDigitBits - part)) + (digits[at] >> part);
  }
  return LongWord::joined(digits);
}

Truth operator<(const LongWord& a, const LongWord& b) {
  return a.lower_.empty() && b.lower_.empty() ? a.top_ < b.top_ : (a - b).is_negative();
}

Truth operator==(const LongWord& a, const LongWord& b) {
  return a.lower_.empty() && b.lower_.empty() ? a.top_ == b.top_ : bitwise(Op::Xor, a, b).is_zero();
}

LongWord select(const Truth& condition, const LongWord& a, const LongWord& b) {
  const auto chosen = [&](const Word& x, const Word& y) { return select(condition, x, y); };
  if (a.lower_.empty() && b.lower_.empty()) return chosen(a.top_, b.top_);
  return LongWord::joined(LongWord::paired(a, b, chosen));
}

LongWord bitwise(Op op, const LongWord& a, const LongWord& b) {
  const auto combined = [op](const Word& x, const Word& y) { return bitwise(op, x, y); };
  if (a.lower_.empty() && b.lower_.empty()) return combined(a.top_, b.top_);
  return LongWord::joined(LongWord::paired(a, b, combined));
}

LongWord magnitude(const LongWord& a) {
  if (!a.may_be_negative()) return a;
  if (a.bits() < kWordBits)
    return Word::within(make_op(Op::Abs, {a.expr(Kind::I64)}), 0, int64_t{1} << a.bits());
  return select(a.is_negative(), -a, a).low_bits(a.bits() + 1);
}

LongWord min(const LongWord& a, const LongWord& b) {
  return a.word() && b.word() ? min(*a.word(), *b.word()) : select(b < a, b, a);
}

LongWord max(const LongWord& a, const LongWord& b) {
  return a.word() && b.word() ? max(*a.word(), *b.word()) : select(a < b, b, a);
}

LongWord shifted_left(const LongWord& a, const Word& count) {
  if (count.least() == count.most()) return a << static_cast<int>(count.most());
  if (a.bits() + count.most() > kWordBits)
    return shifted_in_stages(a, count, [](const LongWord& x, int by) { return x << by; });
  const Word word = *a.word();
  return Word::within(make_op(Op::Shl, {word.expr(), count.expr()}),
                      static_cast<int64_t>(std::min(word.least(), word.least() << count.most())),
                      static_cast<int64_t>(std::max(word.most(), word.most() << count.most())));
}

LongWord shifted_right(const LongWord& a, const Word& count) {
  if (count.least() == count.most()) return a >> static_cast<int>(std::min<WideInt>(count.most(), a.bits()));
  if (a.word()) return *a.word() >> count;
  return shifted_in_stages(a, min(count, a.bits()), [](const LongWord& x, int by) { return x >> by; });
}

// Long division, in steps as wide as an I64 has room for above the remainder.
LongDivision divided(const LongWord& dividend, const LongWord& divisor) {
  if (dividend.word() && divisor.word())
    return {*dividend.word() / *divisor.word(), *dividend.word() % *divisor.word()};
  const bool is_short = divisor.bits() < kWordBits;
  const int step = is_short ? kWordBits - divisor.bits() : 1;
  LongDivision result{0, 0};
  for (int place = dividend.bits() / step * step; place >= 0; place -= step) {
    const LongWord part = (result.remainder << step) + (dividend >> place).low_bits(step);
    const auto by_comparing = [&]() -> LongDivision {
      const LongWord rest = part - divisor;
      return {Word::of((!rest.is_negative()).expr),
              select(rest.is_negative(), part, rest).low_bits(divisor.bits())};
    };
    const LongDivision next = is_short ? divided(part, divisor) : by_comparing();
    result = {bitwise(Op::Or, result.quotient, next.quotient.low_bits(step) << place), next.remainder};
  }
  return {result.quotient.low_bits(dividend.bits()), result.remainder};
}

}  // namespace kpnc::fixed
