#include "ptx/execution/address_space.h"

#include "ptx/execution/lanes.h"

namespace tfmatrix::cuda::ptx {
namespace {

// cuMemAlloc aligns to this, so a real GPU does not fault before the next multiple. XLA counts on
// that: its spare threads load from just past a small constant, and discard what they get.
constexpr uint64_t kAllocationAlignment = 256;

std::optional<Span> ReachableSpan(const Card& card, CUdeviceptr address) {
  const std::optional<Region> block = ReachableRegion(card, address & -kAllocationAlignment);
  if (block && block->origin == Region::Origin::kAllocated && !block->on_host) {
    return Span{block->start, (block->size + kAllocationAlignment - 1) & -kAllocationAlignment};
  }
  const std::optional<Region> region = ReachableRegion(card, address);
  return region ? std::optional(Span{region->start, region->size}) : std::nullopt;
}

}  // namespace

Span AddressSpace::FindSpan(CUdeviceptr address) {
  for (const Span& span : known_) {
    if (span.Holds(address, 1)) {
      return span;
    }
  }
  const std::optional<Span> span = ReachableSpan(card_, address);
  return span ? known_.emplace_back(*span) : Span{};
}

void AddressSpace::Check(const Access& access, uint32_t lanes) {
  // Nearly always, all lanes are within the span of the first.
  const Span span = SpanAt(access.bases[FirstLane(lanes)] + access.offset, access.shared);
  const uint64_t shift = access.offset - span.start;
  const uint64_t last = span.size - access.bytes;
  uint64_t doubtful = span.size < access.bytes ? kAllLanes : 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t misalignment = (access.bases[lane] + access.offset) & (access.bytes - 1);
    const bool fails = (access.bases[lane] + shift > last) | (misalignment != 0);
    doubtful |= kLaneBits<uint64_t>[lane] & -uint64_t{fails};
  }
  for (lanes &= doubtful; lanes != 0; lanes &= lanes - 1) {
    const CUdeviceptr address = access.bases[FirstLane(lanes)] + access.offset;
    if (address % access.bytes != 0) {
      throw Fault{CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel that aligns its addresses"};
    }
    if (!SpanAt(address, access.shared).Holds(address, access.bytes)) {
      throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS, "memory that its card can reach"};
    }
  }
}

}  // namespace tfmatrix::cuda::ptx
