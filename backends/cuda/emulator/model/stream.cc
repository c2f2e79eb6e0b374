#include "model/stream.h"

#include <cfenv>

namespace tfmatrix::cuda {

Stream* CreatedStream(Stream* handle) {
  constexpr uintptr_t kPerThreadStream = 2;
  return reinterpret_cast<uintptr_t>(handle) > kPerThreadStream ? handle : nullptr;
}

CUresult HealthyCardOf(Stream* handle, Card** card) {
  if (CreatedStream(handle) == nullptr) {
    RETURN_IF_FAILED(CurrentCard(card));
  } else {
    *card = handle->card;
  }
  return Health(**card);
}

CUresult Submit(Stream* handle, const Work& work) {
  Card* card = nullptr;
  RETURN_IF_FAILED(HealthyCardOf(handle, &card));
  // TensorFlow's threads flush tiny numbers to zero, and a card does so only when it is told to.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  const CUresult result = work(*card);
  std::fesetenv(&callers);
  return result;
}

CUresult Synchronize(Stream* handle) {
  Card* card = nullptr;
  return HealthyCardOf(handle, &card);
}

}  // namespace tfmatrix::cuda
