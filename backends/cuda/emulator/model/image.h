// Finds the PTX in what a program hands the driver as device code.
#pragma once

#include <string>

namespace tfmatrix::cuda {

struct Image {
  // Takes PTX, a cubin, a fat binary, or the wrapper that a compiler puts round one.
  static Image Read(const void* data, int capability);

  // Whether a real card of that capability would find code that it can run.
  bool fits_card = true;
  std::string ptx;
  std::string lacks;  // Why there is no PTX.
};

}  // namespace tfmatrix::cuda
