// Work runs at once on the thread that submits it, so a stream is always idle.
#pragma once

#include <functional>

#include "model/system.h"

namespace tfmatrix::cuda {

using Work = std::function<CUresult(Card&)>;

struct Stream {
  Card* card;
};

// Null for the handles that stand for the current context's default stream.
Stream* CreatedStream(Stream* handle);
CUresult HealthyCardOf(Stream* handle, Card** card);
CUresult Submit(Stream* handle, const Work& work);
CUresult Synchronize(Stream* handle);

}  // namespace tfmatrix::cuda
