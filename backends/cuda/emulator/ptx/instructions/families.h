// The families of PTX instructions, one for each file of this folder.
#pragma once

#include "ptx/statement.h"

namespace tfmatrix::cuda::ptx {

// Each emits a statement's instructions, or gives false for a statement of another family.
bool LowerMove(Statement& statement, Emitter& emit);
bool LowerLoadOrStore(Statement& statement, Emitter& emit);
bool LowerAtomic(Statement& statement, Emitter& emit);
bool LowerInteger(Statement& statement, Emitter& emit);
bool LowerBitField(Statement& statement, Emitter& emit);
bool LowerReal(Statement& statement, Emitter& emit);
bool LowerConversion(Statement& statement, Emitter& emit);
bool LowerComparison(Statement& statement, Emitter& emit);
bool LowerCollective(Statement& statement, Emitter& emit);
bool LowerMatrixTiles(Statement& statement, Emitter& emit);

// After this, all the lanes that have not exited are active.
void AwaitWholeWarp(Emitter& emit);

// A function of libdevice. Throws Unsupported for any other.
void LowerLibraryCall(std::string_view name, const std::vector<Operand>& results,
                      const std::vector<Operand>& arguments, Emitter& emit);

// What the emitter itself needs, for results of one width.
struct BasicOperations {
  Handler fill;  // With the instruction's constant.
  Handler move;
  LaneOperation resize;  // From the other width.
  LaneOperation add;
  LaneOperation select;
};

const BasicOperations& BasicOperationsFor(bool wide);
// The second source of these two is the number of upper bits to replace.
extern const LaneOperation kExtendSign;
extern const LaneOperation kExtendZero;
extern const LaneOperation kWidenSigned;
// Of two words.
extern const LaneOperation kIsEqual;

// Calls `inner` in the rounding mode that is the instruction's constant.
void RunInRoundingMode(const Instruction& in, Warp& warp);

}  // namespace tfmatrix::cuda::ptx
