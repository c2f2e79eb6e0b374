#pragma once

#include "libraries/gemm.h"

namespace tfmatrix::cuda {

// What a cublasHandle_t points to.
struct Blas {
  Stream* stream = nullptr;
  int pointer_mode = CUBLAS_POINTER_MODE_HOST;
  int math_mode = 0;
};

}  // namespace tfmatrix::cuda
