// How an instruction reads and writes floating-point numbers.
#pragma once

#include <cfenv>
#include <cfloat>
#include <cmath>

#include "ptx/opcodes.h"

#define REAL(...)                                                                                 \
  []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { \
    return __VA_ARGS__;                                                                           \
  }

namespace tfmatrix::cuda::ptx {

class RoundingScope {
 public:
  explicit RoundingScope(int mode) : mode_(mode) {
    if (mode_ != FE_TONEAREST) {
      std::fesetround(mode_);
    }
  }
  ~RoundingScope() {
    if (mode_ != FE_TONEAREST) {
      std::fesetround(FE_TONEAREST);
    }
  }

 private:
  int mode_;
};

// Takes .rn, .rz, .rm, .rp, .ftz and .sat.
void TakeRealModifiers(Mnemonic& mnemonic, Instruction& in);

// One lane of a register, after .ftz.
double RealInput(const Instruction& in, Type type, uint64_t bits, int lane = 0);
// One lane of the instruction's type, after .sat and .ftz.
uint64_t RealOutput(const Instruction& in, double value);

}  // namespace tfmatrix::cuda::ptx
