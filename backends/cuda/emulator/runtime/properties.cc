// cudaDeviceProp, which is the driver's attributes under other names.
#include <cstdio>

#include "abi/runtime.h"
#include "runtime/runtime.h"

namespace tfmatrix::cuda {

TFMATRIX_EXPORT CUresult cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int ordinal) {
  RETURN_IF_FAILED(StartRuntime());
  Card* card = nullptr;
  RETURN_IF_FAILED(Remember(FindCard(ordinal, &card)));
  RETURN_IF_FAILED(Remember(Put(properties, {})));
  std::snprintf(properties->name, sizeof properties->name, "%s", card->name.c_str());
  properties->uuid = card->uuid_bytes;
  properties->totalGlobalMem = card->memory;
  const Attributes& attribute = card->attributes;
  properties->sharedMemPerBlock = attribute[8];
  properties->regsPerBlock = attribute[12];
  properties->warpSize = attribute[10];
  properties->memPitch = attribute[11];
  properties->maxThreadsPerBlock = attribute[1];
  properties->maxThreadsDim[0] = attribute[2];
  properties->maxThreadsDim[1] = attribute[3];
  properties->maxThreadsDim[2] = attribute[4];
  properties->maxGridSize[0] = attribute[5];
  properties->maxGridSize[1] = attribute[6];
  properties->maxGridSize[2] = attribute[7];
  properties->clockRate = attribute[13];
  properties->totalConstMem = attribute[9];
  properties->major = attribute[75];
  properties->minor = attribute[76];
  properties->textureAlignment = attribute[14];
  properties->texturePitchAlignment = attribute[51];
  properties->deviceOverlap = attribute[15];
  properties->multiProcessorCount = attribute[16];
  properties->kernelExecTimeoutEnabled = attribute[17];
  properties->integrated = attribute[18];
  properties->canMapHostMemory = attribute[19];
  properties->computeMode = attribute[20];
  properties->surfaceAlignment = attribute[30];
  properties->concurrentKernels = attribute[31];
  properties->ECCEnabled = attribute[32];
  properties->pciBusID = attribute[33];
  properties->pciDeviceID = attribute[34];
  properties->pciDomainID = attribute[50];
  properties->tccDriver = attribute[35];
  properties->asyncEngineCount = attribute[40];
  properties->unifiedAddressing = attribute[41];
  properties->memoryClockRate = attribute[36];
  properties->memoryBusWidth = attribute[37];
  properties->l2CacheSize = attribute[38];
  properties->persistingL2CacheMaxSize = attribute[108];
  properties->maxThreadsPerMultiProcessor = attribute[39];
  properties->streamPrioritiesSupported = attribute[78];
  properties->globalL1CacheSupported = attribute[79];
  properties->localL1CacheSupported = attribute[80];
  properties->sharedMemPerMultiprocessor = attribute[81];
  properties->regsPerMultiprocessor = attribute[82];
  properties->managedMemory = attribute[83];
  properties->isMultiGpuBoard = attribute[84];
  properties->multiGpuBoardGroupID = attribute[85];
  properties->hostNativeAtomicSupported = attribute[86];
  properties->singleToDoublePrecisionPerfRatio = attribute[87];
  properties->pageableMemoryAccess = attribute[88];
  properties->concurrentManagedAccess = attribute[89];
  properties->computePreemptionSupported = attribute[90];
  properties->canUseHostPointerForRegisteredMem = attribute[91];
  properties->cooperativeLaunch = attribute[95];
  properties->cooperativeMultiDeviceLaunch = attribute[96];
  properties->sharedMemPerBlockOptin = attribute[97];
  properties->pageableMemoryAccessUsesHostPageTables = attribute[100];
  properties->directManagedMemAccessFromHost = attribute[101];
  properties->maxBlocksPerMultiProcessor = attribute[106];
  properties->accessPolicyMaxWindowSize = attribute[109];
  properties->reservedSharedMemPerBlock = attribute[111];
  return CUDA_SUCCESS;
}

}  // namespace tfmatrix::cuda
