// What the runtime adds to the driver: it starts by itself, and it remembers the last error.
#pragma once

#include "driver/api.h"

// The body of a runtime call that needs a context.
#define IN_CONTEXT(call)            \
  RETURN_IF_FAILED(EnterContext()); \
  return Remember(call)

namespace tfmatrix::cuda {

CUresult Remember(CUresult result);
CUresult StartRuntime();
// Starts the runtime, and gives a thread that has no context that of device 0.
CUresult EnterContext();

}  // namespace tfmatrix::cuda
