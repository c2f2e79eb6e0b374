// Floating-point formats as bits, the 16-bit ones included.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

namespace tfmatrix::cuda {

template <typename To, typename From>
To BitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// A sign bit, then the exponent, then the fraction.
struct ShortFormat {
  int fraction_bits;
  int bias;
};

constexpr ShortFormat kHalf = {10, 15};
constexpr ShortFormat kBrainFloat = {7, 127};

double Widen(uint16_t bits, ShortFormat format);

// Rounds in the thread's current rounding mode.
uint16_t Narrow(double value, ShortFormat format);

}  // namespace tfmatrix::cuda
