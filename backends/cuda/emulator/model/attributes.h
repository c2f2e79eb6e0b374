// The answers of cuDeviceGetAttribute that follow from a compute capability.
#pragma once

#include <array>

namespace tfmatrix::cuda {

// Indexed by CUdevice_attribute, which starts at 1.
using Attributes = std::array<int, 148>;

Attributes AttributesOfArchitecture(int major, int minor);

}  // namespace tfmatrix::cuda
