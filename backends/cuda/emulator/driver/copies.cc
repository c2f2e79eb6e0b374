// Copies and fills. Addresses are unified, so the pointers alone say which way a copy goes.
#include "driver/api.h"
#include "model/memory.h"

namespace tfmatrix::cuda {
namespace {

CUresult SubmitFill(CUdeviceptr target, uint32_t value, size_t width, size_t count,
                    Stream* stream) {
  return Submit(stream, [=](Card&) { return Fill(target, value, width, count); });
}

}  // namespace

TFMATRIX_EXPORT CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes,
                                       Stream* stream) {
  return Submit(stream, [=](Card&) { return Copy(target, source, bytes); });
}

TFMATRIX_EXPORT CUresult cuMemcpyHtoD_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
  return cuMemcpyAsync(target, source, bytes, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes,
                                              Stream* stream) {
  return cuMemcpyAsync(target, source, bytes, stream);
}

TFMATRIX_EXPORT CUresult cuMemcpyDtoH_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
  return cuMemcpyAsync(target, source, bytes, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemcpyDtoHAsync_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes,
                                              Stream* stream) {
  return cuMemcpyAsync(target, source, bytes, stream);
}

TFMATRIX_EXPORT CUresult cuMemcpyDtoD_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
  return cuMemcpyAsync(target, source, bytes, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes,
                                              Stream* stream) {
  return cuMemcpyAsync(target, source, bytes, stream);
}

TFMATRIX_EXPORT CUresult cuMemcpyPeer(CUdeviceptr target, Card*, CUdeviceptr source, Card*,
                                      size_t bytes) {
  return cuMemcpyAsync(target, source, bytes, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemcpyPeerAsync(CUdeviceptr target, Card*, CUdeviceptr source, Card*,
                                           size_t bytes, Stream* stream) {
  return cuMemcpyAsync(target, source, bytes, stream);
}

TFMATRIX_EXPORT CUresult cuMemsetD8_v2(CUdeviceptr target, unsigned char value, size_t count) {
  return SubmitFill(target, value, sizeof value, count, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count,
                                         Stream* stream) {
  return SubmitFill(target, value, sizeof value, count, stream);
}

TFMATRIX_EXPORT CUresult cuMemsetD32_v2(CUdeviceptr target, unsigned value, size_t count) {
  return SubmitFill(target, value, sizeof value, count, nullptr);
}

TFMATRIX_EXPORT CUresult cuMemsetD32Async(CUdeviceptr target, unsigned value, size_t count,
                                          Stream* stream) {
  return SubmitFill(target, value, sizeof value, count, stream);
}

}  // namespace tfmatrix::cuda
