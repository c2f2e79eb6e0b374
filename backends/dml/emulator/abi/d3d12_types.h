// The constants and structures of Direct3D 12 that concern buffers and queues.
#pragma once

#include "abi/com.h"

namespace tfmatrix::dml {

constexpr uint32_t kCoreFeatureLevel = 0x1000;  // D3D_FEATURE_LEVEL_1_0_CORE
constexpr uint32_t kOptionsFeature = 0;         // D3D12_FEATURE_D3D12_OPTIONS
constexpr uint32_t kArchitectureFeature = 1;    // D3D12_FEATURE_ARCHITECTURE
constexpr uint32_t kDefaultHeap = 1;            // D3D12_HEAP_TYPE_DEFAULT
constexpr uint32_t kRawView = 1;                // D3D12_BUFFER_UAV_FLAG_RAW

struct D3D12_FEATURE_DATA_ARCHITECTURE {
  uint32_t NodeIndex;
  int32_t TileBasedRenderer;
  int32_t UMA;
  int32_t CacheCoherentUMA;
};

struct D3D12_HEAP_PROPERTIES {
  uint32_t Type;
  uint32_t CPUPageProperty;
  uint32_t MemoryPoolPreference;
  uint32_t CreationNodeMask;
  uint32_t VisibleNodeMask;
};

struct D3D12_HEAP_DESC {
  uint64_t SizeInBytes;
  D3D12_HEAP_PROPERTIES Properties;
  uint64_t Alignment;
  uint32_t Flags;
};

struct DXGI_SAMPLE_DESC {
  uint32_t Count;
  uint32_t Quality;
};

struct D3D12_RESOURCE_DESC {
  uint32_t Dimension;
  uint64_t Alignment;
  uint64_t Width;
  uint32_t Height;
  uint16_t DepthOrArraySize;
  uint16_t MipLevels;
  uint32_t Format;
  DXGI_SAMPLE_DESC SampleDesc;
  uint32_t Layout;
  uint32_t Flags;
};

struct D3D12_COMMAND_QUEUE_DESC {
  uint32_t Type;
  int32_t Priority;
  uint32_t Flags;
  uint32_t NodeMask;
};

struct D3D12_DESCRIPTOR_HEAP_DESC {
  uint32_t Type;
  uint32_t NumDescriptors;
  uint32_t Flags;
  uint32_t NodeMask;
};

struct D3D12_BUFFER_UAV {
  uint64_t FirstElement;
  uint32_t NumElements;
  uint32_t StructureByteStride;
  uint64_t CounterOffsetInBytes;
  uint32_t Flags;
};

struct D3D12_UNORDERED_ACCESS_VIEW_DESC {
  uint32_t Format;
  uint32_t ViewDimension;
  D3D12_BUFFER_UAV Buffer;
};

struct D3D12_CPU_DESCRIPTOR_HANDLE {
  size_t ptr;
};

struct D3D12_GPU_DESCRIPTOR_HANDLE {
  uint64_t ptr;
};

}  // namespace tfmatrix::dml
