// setp, set, testp and selp.
#include "ptx/reals.h"

namespace tfmatrix::cuda::ptx {
namespace {

// A comparison is the set of outcomes for which it holds.
enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
enum Combination : uint8_t { kAlone, kBoth, kEither, kJustOne };
enum Class : uint8_t { kZeroClass = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNan = 16 };

struct Condition {
  std::string_view name;
  uint8_t holds_for;
};

constexpr Condition kComparisons[] = {
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"ge", kGreater | kEqual},
    {"lo", kLess},
    {"ls", kLess | kEqual},
    {"hi", kGreater},
    {"hs", kGreater | kEqual},
    {"equ", kEqual | kUnordered},
    {"neu", kLess | kGreater | kUnordered},
    {"ltu", kLess | kUnordered},
    {"leu", kLess | kEqual | kUnordered},
    {"gtu", kGreater | kUnordered},
    {"geu", kGreater | kEqual | kUnordered},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
};

// PTX counts zero as normal.
constexpr Condition kTests[] = {
    {"finite", kZeroClass | kSubnormal | kNormal},
    {"infinite", kInfinite},
    {"number", kZeroClass | kSubnormal | kNormal | kInfinite},
    {"notanumber", kNan},
    {"normal", kZeroClass | kNormal},
    {"subnormal", kSubnormal},
};

template <typename T>
uint8_t Order(T a, T b) {
  return a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
}

bool Compare(const Instruction& in, const Thread& thread, int lane) {
  const Type type = in.source_type;
  const uint64_t a = type.Extend(thread.Raw(in.operands[1]));
  const uint64_t b = type.Extend(thread.Raw(in.operands[2]));
  if (type.is_real()) {
    return in.variant & Order(RealInput(in, type, a, lane), RealInput(in, type, b, lane));
  }
  return in.variant & (type.kind == Type::kSigned ? Order<int64_t>(a, b) : Order(a, b));
}

bool Combine(const Instruction& in, const Thread& thread, bool outcome) {
  const bool other = thread.Holds(in.operands[3]);
  return in.combination == kBoth     ? outcome && other
         : in.combination == kEither ? outcome || other
                                     : outcome != other;
}

void SetPredicate(const Instruction& in, Thread& thread) {
  const bool outcome = Compare(in, thread, 0);
  const bool second = Combine(in, thread, in.type.lanes == 2 ? Compare(in, thread, 1) : !outcome);
  thread.Write(in.operands[0], Combine(in, thread, outcome));
  thread.Write(in.second_result, second);
}

void SetValue(const Instruction& in, Thread& thread) {
  const int lane_bits = 8 * in.type.bytes() / in.source_type.lanes;
  const uint64_t truth =
      in.type.is_real() ? WriteReal(1, in.type) : ~uint64_t{0} >> (64 - lane_bits);
  uint64_t result = 0;
  for (int lane = 0; lane < in.source_type.lanes; ++lane) {
    result |= Combine(in, thread, Compare(in, thread, lane)) ? truth << lane * lane_bits : 0;
  }
  thread.Write(in.operands[0], result);
}

void Test(const Instruction& in, Thread& thread) {
  const double size = std::fabs(ReadReal(thread.Raw(in.operands[1]), in.type));
  const double smallest = in.type.bits == 64 ? DBL_MIN : FLT_MIN;
  const Class small = size == 0 ? kZeroClass : size < smallest ? kSubnormal : kNormal;
  thread.Write(in.operands[0], (in.variant & (std::isnan(size)   ? kNan
                                              : std::isinf(size) ? kInfinite
                                                                 : small)) != 0);
}

void Select(const Instruction& in, Thread& thread) {
  thread.Write(in.operands[0], thread.Raw(in.operands[thread.Holds(in.operands[3]) ? 1 : 2]));
}

template <size_t kCount>
uint8_t TakeCondition(Mnemonic& mnemonic, const Condition (&conditions)[kCount]) {
  for (const Condition& condition : conditions) {
    if (mnemonic.Take(condition.name)) {
      return condition.holds_for;
    }
  }
  return 0;
}

}  // namespace

Handler BindComparison(Mnemonic& mnemonic, Instruction& in) {
  if (mnemonic.base == "selp") {
    return Select;
  }
  if (mnemonic.base == "testp") {
    in.variant = TakeCondition(mnemonic, kTests);
    return Test;
  }
  if (mnemonic.base != "setp" && mnemonic.base != "set") {
    return nullptr;
  }
  in.variant = TakeCondition(mnemonic, kComparisons);
  in.combination = mnemonic.TakeOneOf({"and", "or", "xor"});
  in.flush = mnemonic.Take("ftz");
  return mnemonic.base == "setp" ? SetPredicate : SetValue;
}

}  // namespace tfmatrix::cuda::ptx
