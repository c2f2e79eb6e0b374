// setp, set and testp.
#include "ptx/instructions/reals.h"

namespace tfmatrix::cuda::ptx {
namespace {

// A comparison is the set of outcomes for which it holds.
enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
enum Class : uint8_t { kZeroClass = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNan = 16 };

template <unsigned kOutcomes>
struct Comparison {
  template <typename T>
  static uint32_t Holds(T a, T b) {
    if constexpr ((kOutcomes & kUnordered) != 0) {
      return !Comparison<~kOutcomes&(kLess | kEqual | kGreater)>::Holds(a, b);
    }
    return ((kOutcomes & kLess) && a < b) | ((kOutcomes & kEqual) && a == b) |
           ((kOutcomes & kGreater) && a > b);
  }
};

struct ComparisonEntry {
  std::string_view name;
  RealOperations reals;
  IntegerOperations integers;
};

template <unsigned kOutcomes>
constexpr ComparisonEntry OfReals(std::string_view name) {
  return {name, BY_REAL_TYPE(Comparison<kOutcomes>::template Holds), {}};
}

template <unsigned kOutcomes>
constexpr ComparisonEntry OfAnyType(std::string_view name) {
  return {name, OfReals<kOutcomes>(name).reals,
          BY_INTEGER_TYPE(Comparison<kOutcomes>::template Holds)};
}

constexpr ComparisonEntry kComparisons[] = {
    OfAnyType<kEqual>("eq"),
    OfAnyType<kLess | kGreater>("ne"),
    OfAnyType<kLess>("lt"),
    OfAnyType<kLess | kEqual>("le"),
    OfAnyType<kGreater>("gt"),
    OfAnyType<kGreater | kEqual>("ge"),
    OfAnyType<kLess>("lo"),
    OfAnyType<kLess | kEqual>("ls"),
    OfAnyType<kGreater>("hi"),
    OfAnyType<kGreater | kEqual>("hs"),
    OfReals<kEqual | kUnordered>("equ"),
    OfReals<kLess | kGreater | kUnordered>("neu"),
    OfReals<kLess | kUnordered>("ltu"),
    OfReals<kLess | kEqual | kUnordered>("leu"),
    OfReals<kGreater | kUnordered>("gtu"),
    OfReals<kGreater | kEqual | kUnordered>("geu"),
    OfReals<kLess | kEqual | kGreater>("num"),
    OfReals<kUnordered>("nan"),
};

template <typename T>
uint32_t IsInClasses(T a, uint32_t classes) {
  const T size = std::fabs(a);
  const uint32_t small = size == 0 ? kZeroClass : kSubnormal;
  const uint32_t large = size == INFINITY ? kInfinite : kNormal;
  const uint32_t ordered = size < std::numeric_limits<T>::min() ? small : large;
  return (classes & (size != size ? uint32_t{kNan} : ordered)) != 0;
}

void LowerTest(Statement& statement, Emitter& emit) {
  // PTX counts zero as normal.
  constexpr uint32_t kFinite = kZeroClass | kSubnormal | kNormal;
  constexpr uint32_t kClasses[] = {
      kFinite, kInfinite, kFinite | kInfinite, kNan, kZeroClass | kNormal, kSubnormal};
  const int test =
      statement.TakeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  statement.RequireOperands(2);
  if (test == 0 || statement.type.bits < 32) {
    statement.Refuse();
  }
  const LaneOperation& operation =
      statement.type.bits == 64 ? kLanewise<IsInClasses<double>> : kLanewise<IsInClasses<float>>;
  emit.Assign(statement[0], emit.Apply(operation, {statement[1], Literal(kClasses[test - 1])}));
}

// The outcome for each number in the sources. For one number, its opposite comes second.
std::array<Operand, 2> EmitOutcomes(Statement& statement, Emitter& emit) {
  const Type type = statement.source_type;
  const bool flush = statement.Take("ftz");
  for (const ComparisonEntry& entry : kComparisons) {
    if (!statement.Take(entry.name)) {
      continue;
    }
    const LaneOperation& operation =
        type.is_real() ? entry.reals.For(type, flush) : entry.integers.For(type);
    if (operation.run == nullptr) {
      break;
    }
    const auto compare = [&](int lane) {
      const auto source = [&](int at) {
        return type.is_real() ? ReadNumber(statement[at], type, lane, flush, emit)
                              : emit.Extended(statement[at], type);
      };
      return emit.Apply(operation, {source(1), source(2)});
    };
    const Operand first = compare(0);
    return {first, type.lanes == 2 ? compare(1) : Operand{first.base, 1}};
  }
  statement.Refuse();
}

void LowerSet(Statement& statement, Emitter& emit) {
  constexpr LaneOperation kCombinations[] = {
      {}, kLanewise<BitAnd<uint32_t>>, kLanewise<BitOr<uint32_t>>, kLanewise<BitXor<uint32_t>>};
  const LaneOperation& combination = kCombinations[statement.TakeOneOf({"and", "or", "xor"})];
  statement.RequireOperands(combination.run ? 4 : 3);
  const std::array<Operand, 2> outcomes = EmitOutcomes(statement, emit);
  const auto predicate = [&](int at) {
    return combination.run ? emit.Apply(combination, {outcomes[at], statement[3]}) : outcomes[at];
  };
  if (statement.base == "setp") {
    const Operand first = predicate(0);
    if (const auto second = std::exchange(statement.second_result, std::nullopt)) {
      emit.Assign(*second, predicate(1));
    }
    return emit.Assign(statement[0], first);
  }
  const Type type = statement.type;
  const uint64_t truth = type.is_real() ? WriteReal(1, type) : UINT64_MAX;
  const auto value = [&](int at) {
    return emit.Apply(BasicOperationsFor(false).select,
                      {Literal(truth), Literal(0), predicate(at)});
  };
  emit.Assign(statement[0],
              statement.source_type.lanes == 1
                  ? value(0)
                  : emit.Apply(kLanewise<Joined<uint32_t>>, {value(0), value(1), Literal(16)}));
}

}  // namespace

const LaneOperation kIsEqual = kLanewise<Comparison<kEqual>::Holds<uint32_t>>;

bool LowerComparison(Statement& statement, Emitter& emit) {
  if (statement.base == "testp") {
    LowerTest(statement, emit);
  } else if (statement.base == "setp" || statement.base == "set") {
    LowerSet(statement, emit);
  } else {
    return false;
  }
  return true;
}

}  // namespace tfmatrix::cuda::ptx
