#include "model/kernel.h"

#include "trace.h"

namespace tfmatrix::cuda {

CUresult Launch(Kernel& kernel, const LaunchShape&, void**, Stream* stream) {
  return Submit(stream, [name = kernel.name](Card& card) {
    trace::NotComputed(card.physical, name, "CUDA kernels");
    return CUDA_SUCCESS;
  });
}

}  // namespace tfmatrix::cuda
