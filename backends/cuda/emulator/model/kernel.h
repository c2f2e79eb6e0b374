// Modules of device code, and the launch of their kernels.
#pragma once

#include <map>
#include <mutex>

#include "model/stream.h"

namespace tfmatrix::cuda {

constexpr int kMostThreadsPerBlock = 1024;
constexpr int kRegistersPerThread = 32;

class Module;

struct Kernel {
  Module* module;
  std::string name;
};

class Module {
 public:
  explicit Module(const void*) {}
  Kernel* Find(const std::string& name) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return &kernels_.emplace(name, Kernel{this, name}).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Kernel> kernels_;
};

struct LaunchShape {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
};

CUresult Launch(Kernel& kernel, const LaunchShape& shape, void** arguments, Stream* stream);

}  // namespace tfmatrix::cuda
