#include "trace.h"

extern "C" __attribute__((used)) int TraceLackingCall(const char* name, int status) {
  tfmatrix::trace::Unsupported(name);
  return status;
}
