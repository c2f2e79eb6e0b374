// The arithmetic of NCCL's collectives.
#pragma once

#include <string>
#include <vector>

#include "abi/libraries.h"

namespace tfmatrix::cuda {

constexpr int kNoReduction = -1;

// Zero for an ncclDataType_t that is not computed.
size_t NcclSizeOf(int type);

// Reduces buffers of one length element by element, or joins them if there is no reduction.
std::string Combine(const std::vector<std::string>& inputs, int type, int reduction);

}  // namespace tfmatrix::cuda
