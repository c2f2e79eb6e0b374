#include "model/floats.h"

#include <algorithm>

namespace tfmatrix::cuda {
namespace {

constexpr uint16_t kSignBit = 0x8000;
constexpr uint16_t kShortNan = 0x7FFF;

}  // namespace

double Widen(uint16_t bits, ShortFormat format) {
  const int one = 1 << format.fraction_bits;
  const int exponent = (bits & ~kSignBit) >> format.fraction_bits;
  const int fraction = bits & (one - 1);
  double size = fraction == 0 ? INFINITY : NAN;
  if (exponent <= 2 * format.bias) {
    size = std::ldexp(exponent == 0 ? fraction : one + fraction,
                      std::max(exponent, 1) - format.bias - format.fraction_bits);
  }
  return bits & kSignBit ? -size : size;
}

uint16_t Narrow(double value, ShortFormat format) {
  if (std::isnan(value)) {
    return kShortNan;
  }
  const int sign = std::signbit(value) ? kSignBit : 0;
  const int infinity = (2 * format.bias + 1) << format.fraction_bits;
  if (std::isinf(value) || value == 0) {
    return sign | (value == 0 ? 0 : infinity);
  }
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const int units = std::abs(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent)));
  // The leading one of `units` carries into the exponent.
  const int bits = ((exponent + format.bias - 1) << format.fraction_bits) + units;
  const bool rounds_towards_zero = std::nearbyint(std::copysign(0.75, value)) == 0;
  return sign | std::min(bits, infinity - rounds_towards_zero);
}

}  // namespace tfmatrix::cuda
