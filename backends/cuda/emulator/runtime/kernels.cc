// Kernels compiled into TensorFlow, which are launched by the address of a host function.
#include "abi/runtime.h"
#include "model/kernel.h"
#include "runtime/runtime.h"

namespace tfmatrix::cuda {

struct FatBinary {
  const void* wrapper;
  Module* module = nullptr;
};

namespace {

struct Registered {
  const void* host_address;
  const char* name;
  FatBinary* binary;
};

struct CallConfiguration {
  LaunchShape shape;
  Stream* stream;
};

std::mutex registry_mutex;
// Over ten thousand arrive during `import tensorflow` and few are used, so they are only listed.
auto& registry = *new std::vector<Registered>;
thread_local std::vector<CallConfiguration> configurations;

void Register(FatBinary* binary, const void* host_address, const char* name) {
  const std::lock_guard<std::mutex> lock(registry_mutex);
  registry.push_back({host_address, name, binary});
}

const Registered* FindLoaded(const void* host_address, Registered* found) {
  const std::lock_guard<std::mutex> lock(registry_mutex);
  for (const Registered& entry : registry) {
    if (entry.host_address == host_address) {
      if (entry.binary->module == nullptr) {
        entry.binary->module = new Module(entry.binary->wrapper);
      }
      *found = entry;
      return found;
    }
  }
  return nullptr;
}

CUresult FindKernel(const void* host_function, Kernel** kernel) {
  Registered entry = {};
  if (!FindLoaded(host_function, &entry)) {
    return cudaErrorInvalidDeviceFunction;
  }
  return Put(kernel, entry.binary->module->Find(entry.name));
}

}  // namespace

TFMATRIX_EXPORT FatBinary* __cudaRegisterFatBinary(const void* wrapper) {
  return new FatBinary{wrapper};
}

TFMATRIX_EXPORT void __cudaRegisterFatBinaryEnd(FatBinary*) {}

TFMATRIX_EXPORT void __cudaUnregisterFatBinary(FatBinary*) {}

TFMATRIX_EXPORT void __cudaRegisterFunction(FatBinary* binary, const void* host_function, char*,
                                            const char* name) {
  Register(binary, host_function, name);
}

TFMATRIX_EXPORT void __cudaRegisterVar(FatBinary* binary, const void* host_variable, char*,
                                       const char* name) {
  Register(binary, host_variable, name);
}

TFMATRIX_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                     Stream* stream) {
  configurations.push_back({{grid, block, shared_bytes}, stream});
  return 0;
}

TFMATRIX_EXPORT CUresult __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                    Stream** stream) {
  if (configurations.empty()) {
    return Remember(cudaErrorInvalidConfiguration);
  }
  *grid = configurations.back().shape.grid;
  *block = configurations.back().shape.block;
  *shared_bytes = configurations.back().shape.shared_bytes;
  *stream = configurations.back().stream;
  configurations.pop_back();
  return CUDA_SUCCESS;
}

TFMATRIX_EXPORT CUresult cudaGetFuncBySymbol(Kernel** kernel, const void* host_function) {
  IN_CONTEXT(FindKernel(host_function, kernel));
}

TFMATRIX_EXPORT CUresult cudaLaunchKernel(const void* host_function, dim3 grid, dim3 block,
                                          void** arguments, size_t shared_bytes, Stream* stream) {
  Kernel* kernel = nullptr;
  RETURN_IF_FAILED(cudaGetFuncBySymbol(&kernel, host_function));
  const CUresult result = Launch(*kernel, {grid, block, shared_bytes}, arguments, stream);
  return Remember(result == CUDA_ERROR_INVALID_VALUE ? cudaErrorInvalidConfiguration : result);
}

TFMATRIX_EXPORT CUresult cudaFuncGetAttributes(cudaFuncAttributes* attributes,
                                               const void* host_function) {
  Kernel* kernel = nullptr;
  RETURN_IF_FAILED(cudaGetFuncBySymbol(&kernel, host_function));
  *attributes = {};
  attributes->maxThreadsPerBlock = kMostThreadsPerBlock;
  attributes->numRegs = kRegistersPerThread;
  attributes->ptxVersion = CurrentContext()->capability();
  attributes->binaryVersion = CurrentContext()->capability();
  return CUDA_SUCCESS;
}

// These two only tune speed and limits.
TFMATRIX_EXPORT CUresult cudaFuncSetAttribute(const void*, int /*attribute*/, int /*value*/) {
  return EnterContext();
}

TFMATRIX_EXPORT CUresult cudaDeviceSetSharedMemConfig(int /*bank_size*/) {
  return EnterContext();
}

// Blocks run one after another.
TFMATRIX_EXPORT CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void*,
                                                                       int /*threads*/,
                                                                       size_t /*shared_bytes*/) {
  IN_CONTEXT(Put(blocks, 1));
}

TFMATRIX_EXPORT CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void*, int /*threads*/, size_t /*shared_bytes*/, unsigned /*flags*/) {
  IN_CONTEXT(Put(blocks, 1));
}

}  // namespace tfmatrix::cuda
