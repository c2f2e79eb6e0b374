// The constants of cuDNN that are served. They are the same in versions 8 and 9, but for statuses.
#pragma once

namespace tfmatrix::cuda {

enum cudnnStatus_t : int {
  CUDNN_STATUS_SUCCESS = 0,
  CUDNN_STATUS_BAD_PARAM = 2000,
  CUDNN_STATUS_NOT_SUPPORTED = 3000,
  CUDNN_STATUS_EXECUTION_FAILED = 5000,
};

enum : int {
  MAJOR_VERSION = 0,
  MINOR_VERSION = 1,
  CUDNN_DATA_FLOAT = 0,
  CUDNN_DATA_DOUBLE = 1,
  CUDNN_DATA_HALF = 2,
  CUDNN_DATA_BFLOAT16 = 9,
  CUDNN_BATCHNORM_PER_ACTIVATION = 0,
  CUDNN_BATCHNORM_OPS_BN = 0,
  CUDNN_LSTM = 2,
  CUDNN_GRU = 3,
  CUDNN_RNN_DOUBLE_BIAS = 2,
  CUDNN_UNIDIRECTIONAL = 0,
  CUDNN_LINEAR_INPUT = 0,
  CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED = 1,
  CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED = 2,
};

}  // namespace tfmatrix::cuda
