// cvt, between any two of the integer and floating-point types.
#include "ptx/reals.h"

namespace tfmatrix::cuda::ptx {
namespace {

// Exact, since x86's long double has 64 bits of precision.
long double IntegerValue(uint64_t bits, Type type) {
  bits = type.Extend(bits);
  return type.kind == Type::kSigned ? static_cast<long double>(static_cast<int64_t>(bits)) : bits;
}

uint64_t Clamped(long double value, Type type) {
  const bool is_signed = type.kind == Type::kSigned;
  const uint64_t most = ~uint64_t{0} >> (64 - type.bits + is_signed);
  if (value >= 0) {
    return value >= most ? most : static_cast<uint64_t>(value);
  }
  if (!is_signed) {
    return 0;
  }
  return -value > most ? ~most : static_cast<int64_t>(value);
}

void IntegerFromInteger(const Instruction& in, Thread& thread) {
  const uint64_t value = in.source_type.Extend(thread.Raw(in.operands[1]));
  thread.Write(in.operands[0], in.saturate ? Clamped(IntegerValue(value, in.source_type), in.type)
                                           : in.type.Extend(value));
}

void IntegerFromReal(const Instruction& in, Thread& thread) {
  const double value = in.real(RealInput(in, in.source_type, thread.Raw(in.operands[1])), 0, 0);
  // As PTX has it: a NaN becomes zero, but the top bit alone when either side has 64 bits.
  const bool wide = in.type.bits == 64 || in.source_type.bits == 64;
  const uint64_t from_nan = wide ? in.type.Extend(uint64_t{1} << (in.type.bits - 1)) : 0;
  thread.Write(in.operands[0], std::isnan(value) ? from_nan : Clamped(value, in.type));
}

void RealFromInteger(const Instruction& in, Thread& thread) {
  const RoundingScope scope(in.rounding);
  // Volatile keeps the rounding within the scope.
  const volatile long double exact = IntegerValue(thread.Raw(in.operands[1]), in.source_type);
  const double rounded =
      in.type.bits == 32 ? static_cast<float>(exact) : static_cast<double>(exact);
  thread.Write(in.operands[0], RealOutput(in, rounded));
}

// With two sources, the first goes to the upper lane.
void RealFromReal(const Instruction& in, Thread& thread) {
  const RoundingScope scope(in.rounding);
  uint64_t result = 0;
  for (int at = 1; at < in.count; ++at) {
    const double value = in.real(RealInput(in, in.source_type, thread.Raw(in.operands[at])), 0, 0);
    result = result << 16 | RealOutput(in, value);
  }
  thread.Write(in.operands[0], result);
}

}  // namespace

Handler BindConversion(Mnemonic& mnemonic, Instruction& in) {
  if (mnemonic.base != "cvt" || mnemonic.types.size() != 2 || in.count != in.type.lanes + 1 ||
      in.source_type.lanes != 1) {
    return nullptr;
  }
  static constexpr double (*kToWhole[])(double, double, double) = {
      REAL(a),
      REAL(std::nearbyint(a)),
      REAL(std::trunc(a)),
      REAL(std::floor(a)),
      REAL(std::ceil(a)),
  };
  TakeRealModifiers(mnemonic, in);
  // Here .ftz is about float32 alone, and must spare the small numbers of float16.
  const auto is_half = [](Type type) { return type.kind == Type::kFloat && type.bits == 16; };
  in.flush &= !is_half(in.type) && !is_half(in.source_type);
  in.real = kToWhole[mnemonic.TakeOneOf({"rni", "rzi", "rmi", "rpi"})];
  if (in.type.is_real()) {
    return in.source_type.is_real() ? RealFromReal : RealFromInteger;
  }
  return in.source_type.is_real() ? IntegerFromReal : IntegerFromInteger;
}

}  // namespace tfmatrix::cuda::ptx
