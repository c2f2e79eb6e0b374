#include "runtime/runtime.h"

#include <utility>

namespace tfmatrix::cuda {
namespace {

constexpr int kRuntimeVersion = 12090;
// Any driver of the same major version will do.
constexpr int kOldestDriver = 12000;

thread_local CUresult last_error = CUDA_SUCCESS;

CUresult Select(int ordinal) {
  Card* card = nullptr;
  RETURN_IF_FAILED(FindCard(ordinal, &card));
  if (card->context_references == 0) {
    RETURN_IF_FAILED(RetainContext(*card));
  }
  return Put(&CurrentContext(), card);
}

}  // namespace

CUresult Remember(CUresult result) {
  if (result != CUDA_SUCCESS) {
    last_error = result;
  }
  return result;
}

CUresult StartRuntime() {
  const bool too_old = !Installed().refused && DriverCudaVersion() < kOldestDriver;
  return Remember(too_old ? cudaErrorInsufficientDriver : Start());
}

CUresult EnterContext() {
  RETURN_IF_FAILED(StartRuntime());
  return CurrentContext() == nullptr ? Remember(Select(0)) : CUDA_SUCCESS;
}

TFMATRIX_EXPORT CUresult cudaGetLastError() {
  return std::exchange(last_error, CUDA_SUCCESS);
}

TFMATRIX_EXPORT CUresult cudaPeekAtLastError() {
  return last_error;
}

TFMATRIX_EXPORT CUresult cudaRuntimeGetVersion(int* version) {
  return Remember(Put(version, kRuntimeVersion));
}

TFMATRIX_EXPORT CUresult cudaDriverGetVersion(int* version) {
  return Remember(cuDriverGetVersion(version));
}

TFMATRIX_EXPORT CUresult cudaGetDeviceCount(int* count) {
  RETURN_IF_FAILED(Remember(Put(count, 0)));
  RETURN_IF_FAILED(StartRuntime());
  return Put(count, VisibleCards().size());
}

TFMATRIX_EXPORT CUresult cudaGetDevice(int* ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  return Remember(Put(ordinal, CurrentContext() == nullptr ? 0 : CurrentContext()->ordinal));
}

// Since CUDA 12 this creates the context.
TFMATRIX_EXPORT CUresult cudaSetDevice(int ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  return Remember(Select(ordinal));
}

TFMATRIX_EXPORT CUresult cudaDeviceGetAttribute(int* value, int attribute, int ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  return Remember(cuDeviceGetAttribute(value, attribute, ordinal));
}

TFMATRIX_EXPORT CUresult cudaDeviceGetPCIBusId(char* text, int capacity, int ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  return Remember(cuDeviceGetPCIBusId(text, capacity, ordinal));
}

TFMATRIX_EXPORT CUresult cudaDeviceCanAccessPeer(int* can, int ordinal, int peer_ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  return Remember(cuDeviceCanAccessPeer(can, ordinal, peer_ordinal));
}

}  // namespace tfmatrix::cuda
