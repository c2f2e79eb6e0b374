// The elements of matrices and tensors, as the libraries read and write them.
#pragma once

#include "abi/driver.h"
#include "abi/libraries.h"

namespace tfmatrix::cuda {

// Zero for a type that is not computed.
size_t SizeOf(cudaDataType type);

struct Number {
  double real;
  double imaginary = 0;
};

Number ReadNumber(CUdeviceptr address, cudaDataType type);
void WriteNumber(CUdeviceptr address, cudaDataType type, Number number);

}  // namespace tfmatrix::cuda
