// Enough of cuDNN for TensorFlow to start: XLA wants a handle even for code that never uses it.
#include <dlfcn.h>

#include "abi/libraries.h"
#include "model/stream.h"

namespace tfmatrix::cuda {
namespace {

constexpr int kDnnSuccess = 0;
constexpr int kDnnBadParameter = 2000;
// TensorFlow takes any cuDNN of its own major version that is not older than its headers.
constexpr int kDnnMinor = 99;

}  // namespace

TFMATRIX_EXPORT int cudnnGetProperty(int property, int* value) {
  const int answer = property == MAJOR_VERSION ? 9 : property == MINOR_VERSION ? kDnnMinor : 0;
  return Put(value, answer) == CUDA_SUCCESS ? kDnnSuccess : kDnnBadParameter;
}

}  // namespace tfmatrix::cuda
