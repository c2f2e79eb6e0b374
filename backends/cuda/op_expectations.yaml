# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
# What the op cases find in the CUDA builds. An anchor joins the entries that have one cause.
schema: 1

expectations:
  - test: ops/test_op_cases.py::test_values[LSTMBlockCellGrad-*]
    reason: >-
      LSTMBlockCellGrad adds the peephole terms to cs_prev_grad twice.
      The kernel adds them, and so does the function that launches it.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 04849a04356c, tensorflow/core/kernels/rnn/lstm_ops_gpu.cu.cc, lstm_gates_bprop and LSTMBlockCellBpropWithCUDA
    fails: {status: failed, observed: {failed: {peepholes: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[RaggedFillEmptyRowsGrad-float16]
      - ops/test_op_cases.py::test_values[SparseFillEmptyRowsGrad-float16]
    reason: >-
      The gradient of the default value in SparseFillEmptyRowsGrad is wrong in float16.
      CUB starts the sum at a default-constructed Eigen::half, which is uninitialised on the host.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, include/Eigen/src/Core/arch/Default/Half.h, __half_raw
    fails:
      - {status: failed, observed: {failed: {plain: wrong value}}}
      - {status: passed}

  - test: ops/test_op_cases.py::test_edge_values[DepthwiseConv2dNativeBackpropFilter-*]
    reason: >-
      DepthwiseConv2dNativeBackpropFilter returns uninitialised memory for an empty batch.
      The kernel, which the CPU shares, returns without clearing its output.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/depthwise_conv_grad_op.cc, DepthwiseConv2dNativeBackpropFilterOp::Compute
    fails:
      - {status: failed, observed: {failed: {empty_batch: wrong value}}}
      - {status: passed}

  - test:
      - ops/test_op_cases.py::test_edge_values[FakeQuantWithMinMaxVarsGradient]
      - ops/test_op_cases.py::test_edge_values[FakeQuantWithMinMaxVarsPerChannelGradient]
    reason: >-
      FakeQuantWithMinMaxVarsGradient leaves the gradients of min and max uninitialised for an empty input.
      They are Eigen sums, and on a GPU Eigen writes nothing for a sum of no elements.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/fake_quant_ops_functor.h, FakeQuantWithMinMaxVarsGradientFunctor;
      include/unsupported/Eigen/src/Tensor/TensorReductionGpu.h, FullReducer::run
    fails:
      - {status: failed, observed: {failed: {empty: wrong value}}}
      - {status: passed}

  - test:
      - ops/test_op_cases.py::test_edge_values[Max-float16]
      - ops/test_op_cases.py::test_edge_values[Min-float16]
    reason: >-
      Max and Min drop a NaN in float16.
      They test for it with a != a, which Eigen::half computes with the ordered comparison __hne.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/reduction_gpu_kernels.cu.h, MaxPropagateNaN and MinPropagateNaN
    fails: {status: failed, observed: {failed: {nan: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[Equal-bool]
      - ops/test_op_cases.py::test_values[Equal-complex128]
      - ops/test_op_cases.py::test_values[Equal-complex64]
      - ops/test_op_cases.py::test_values[Equal-float16]
      - ops/test_op_cases.py::test_values[Equal-float32]
      - ops/test_op_cases.py::test_values[Equal-float64]
      - ops/test_op_cases.py::test_values[Equal-int16]
      - ops/test_op_cases.py::test_values[Equal-int64]
      - ops/test_op_cases.py::test_values[Equal-int8]
      - ops/test_op_cases.py::test_values[Equal-uint16]
      - ops/test_op_cases.py::test_values[Equal-uint32]
      - ops/test_op_cases.py::test_values[Equal-uint64]
      - ops/test_op_cases.py::test_values[Equal-uint8]
      - ops/test_op_cases.py::test_values[NotEqual-bool]
      - ops/test_op_cases.py::test_values[NotEqual-complex128]
      - ops/test_op_cases.py::test_values[NotEqual-complex64]
      - ops/test_op_cases.py::test_values[NotEqual-float16]
      - ops/test_op_cases.py::test_values[NotEqual-float32]
      - ops/test_op_cases.py::test_values[NotEqual-float64]
      - ops/test_op_cases.py::test_values[NotEqual-int16]
      - ops/test_op_cases.py::test_values[NotEqual-int64]
      - ops/test_op_cases.py::test_values[NotEqual-int8]
      - ops/test_op_cases.py::test_values[NotEqual-uint16]
      - ops/test_op_cases.py::test_values[NotEqual-uint32]
      - ops/test_op_cases.py::test_values[NotEqual-uint64]
      - ops/test_op_cases.py::test_values[NotEqual-uint8]
    reason: >-
      Equal and NotEqual ignore incompatible_shape_error=False, and raise an error.
      Their generated kernels are plain broadcasting ones, which read no attribute.
    confirmed: source
    source_location: tensorflow/tensorflow 13447e843a22, tensorflow/core/kernels/mlir_generated/gpu_op_equal.cc
    fails: {status: failed, observed: {failed: {misfit_allowed: InvalidArgumentError}}}

  - test:
      - ops/test_op_cases.py::test_values[Bucketize-int32]
      - ops/test_op_cases.py::test_values[Bucketize-int64]
    reason: >-
      Bucketize truncates its boundaries for an integer input.
      The kernel casts each boundary to the input's dtype, where the CPU compares with the real number.
    confirmed: source
    source_location: tensorflow/tensorflow 04322cbeba17, tensorflow/core/kernels/bucketize_op_gpu.cu.cc, BucketizeCustomKernel
    fails: {status: failed, observed: {failed: {fractions: wrong value}}}

  - &selu
    test: ops/test_op_cases.py::test_edge_values[Selu-float64]
    reason: >-
      Selu in float64 is accurate to only 3e-8.
      The template of its kernel writes the two constants with nine digits, whatever the dtype.
    confirmed: source
    source_location: tensorflow/tensorflow c7ffe90138b2, tensorflow/core/kernels/mlir_generated/op_definitions/selu.mlir.tmpl
    fails: {status: failed, observed: {failed: {scalar: wrong value, rank_9: wrong value, landmarks: wrong value, far: wrong value, tiny: wrong value, nan: wrong value, infinities: wrong value}}}

  - <<: *selu
    test: ops/test_op_cases.py::test_values[Selu-float64]
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Erf-bfloat16]
      - ops/test_op_cases.py::test_edge_values[Erfc-bfloat16]
    when: {packages: {tensorflow: ">=2.20"}}
    reason: >-
      Erf and Erfc of a bfloat16 NaN are 1 and 0.
      Eigen clamps with pmin, which on a GPU is fminf and so drops a NaN.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, include/unsupported/Eigen/src/SpecialFunctions/SpecialFunctionsImpl.h, generic_fast_erf<float> and
      generic_fast_erfc<float>
    fails: {status: failed, observed: {failed: {nan: wrong value}}}

  - test: ops/test_op_cases.py::test_values[MaxPoolV2-qint8]
    reason: >-
      MaxPoolV2 gives wrong values for qint8 in NHWC, which MaxPool refuses.
      The kernel accepts NHWC, and then pools every qint8 tensor as NCHW_VECT_C.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/pooling_ops_common.h, MaxPoolingV2Op::SpatialMaxPool
    fails: {status: failed, observed: {failed: {plain: wrong value, overlapping: wrong value, uneven: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[NonMaxSuppressionV4-*]
    reason: >-
      NonMaxSuppressionV4 returns a scalar instead of an empty vector when there are no boxes.
      The kernel allocates that output with the shape {} instead of {0}.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/image/non_max_suppression_op.cu.cc, NonMaxSuppressionV4GPUOp::Compute
    fails: {status: failed, observed: {failed: {no_boxes: wrong shape}}}

  - test: ops/test_op_cases.py::test_values[Bincount-*]
    reason: >-
      Bincount refuses weights on a GPU, on purpose.
      It has a GPU kernel, so soft placement does not move it to the CPU.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/bincount_op_gpu.cu.cc, BincountFunctor
    fails: {status: failed, observed: {failed: {weights: UnimplementedError}}}

  - &slice_update
    test:
      - ops/test_op_cases.py::test_edge_values[TensorStridedSliceUpdate-int16]
      - ops/test_op_cases.py::test_edge_values[TensorStridedSliceUpdate-uint16]
      - ops/test_op_cases.py::test_edge_values[TensorStridedSliceUpdate-uint32]
    reason: TensorStridedSliceUpdate is registered for int16, uint16 and uint32, which the GPU's DoCopy has no case for.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/inplace_ops_functor_gpu.cu.cc, DoCopy
    fails: {status: failed, observed: {failed: {one_element: InvalidArgumentError, everything: InvalidArgumentError, empty: InvalidArgumentError, rank_7: InvalidArgumentError}}}

  - <<: *slice_update
    test:
      - ops/test_op_cases.py::test_values[TensorStridedSliceUpdate-int16]
      - ops/test_op_cases.py::test_values[TensorStridedSliceUpdate-uint16]
      - ops/test_op_cases.py::test_values[TensorStridedSliceUpdate-uint32]
    fails: {status: failed, observed: {failed: {plain: InvalidArgumentError, backwards: InvalidArgumentError, masks: InvalidArgumentError, ellipsis: InvalidArgumentError}}}

  - test: ops/test_op_cases.py::test_values[_FusedMatMul-bfloat16]
    reason: _FusedMatMul is registered for bfloat16, and the GPU's kernel refuses it with a message about CPU devices.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/matmul_op_fused.cc, LaunchFusedMatMulOp<GPUDevice, T>
    fails: {status: failed, observed: {failed: {bias: InvalidArgumentError, relu: InvalidArgumentError}}}

  - test:
      - ops/test_op_cases.py::test_values[CudnnRNN-*]
      - ops/test_op_cases.py::test_values[CudnnRNNBackprop-*]
      - ops/test_op_cases.py::test_values[CudnnRNNBackpropV2-*]
      - ops/test_op_cases.py::test_values[CudnnRNNV2-*]
    when: {packages: {tensorflow: ">=2.20"}}
    reason: >-
      CudnnRNN and CudnnRNNV2 always fail with cuDNN 9, which needs sequence lengths.
      So does a Keras 2 LSTM that was exported with these ops.
    confirmed: source
    source_location: openxla/xla, xla/stream_executor/cuda/cuda_dnn.cc, where "Sequence lengths for RNN are required" is raised
    fails: {status: failed, observed: {failed: {plain: InternalError}}}

  - &cudnn_rnncanonical_to_params_15
    test:
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParams-float16]
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParams-float32]
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParams-float64]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonical-float16]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonical-float32]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonical-float64]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParams-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParams-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParams-float64]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float64]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonical-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonical-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonical-float64]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float64]
    when: {packages: {tensorflow: ">=2.17"}}
    reason: >-
      CudnnRNNCanonicalToParams and its inverse abort the process.
      TensorFlow gives each bias the size of its weight matrix, since get_size ignores its argument.
    confirmed: source
    source_location: openxla/xla, xla/stream_executor/cuda/cuda_dnn.cc, CudnnRnnParamsDescriptor::Create
    fails: {status: crashed, message: "SIGABRT ... Check failed: offset + size <= device_memory.size() The", observed: {failed: {plain: crashed}}}

  - <<: *cudnn_rnncanonical_to_params_15
    test:
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParamsV2-float16]
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParamsV2-float32]
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParamsV2-float64]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonicalV2-float16]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonicalV2-float32]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonicalV2-float64]
    when: {packages: {tensorflow: "*"}}
    fails: {status: crashed, message: "SIGABRT ... Check failed: offset + size <= device_memory.size() The", observed: {failed: {plain: crashed}}}

  - test:
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParams-bfloat16]
      - ops/test_op_cases.py::test_placement[CudnnRNNCanonicalToParamsV2-bfloat16]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsSize-bfloat16]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonical-bfloat16]
      - ops/test_op_cases.py::test_placement[CudnnRNNParamsToCanonicalV2-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParams-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsSize-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonical-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-bfloat16]
    reason: >-
      The ops for cuDNN's RNN parameters are registered for bfloat16, and abort the process with it.
      They describe the network to cuDNN in bfloat16, where the forward and backward ops use float32.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/cudnn_rnn_ops.cc, CudnnRNNKernelCommon::ExtractCudnnRNNParamsInfo
    fails: {status: crashed, message: "SIGABRT ... Invalid RNN data type: 7", observed: {failed: {plain: crashed}}}

  - &reserve_space
    test: ops/test_op_cases.py::test_values[CudnnRNNBackpropV3-bfloat16]
    reason: >-
      CudnnRNNBackprop gives a wrong gradient in bfloat16.
      To call cuDNN in float32 the kernel allocates a new reserve space, and never copies the forward pass's into it.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/cudnn_rnn_ops.cc, DoBackward<Eigen::bfloat16>
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - &lrn
    test: ops/test_op_cases.py::test_edge_values[LRN-float32]
    when: {evidence: emulated}
    reason: LRN aborts the process on an empty batch. It passes the size 0 to cuDNN, and checks the status with CHECK.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/lrn_op.cc, LRNOp::Compute and LaunchLRN<GPUDevice, T>
    fails: {status: crashed, message: "SIGABRT ... Check failed: cudnnSetTensorNdDescriptor(handle_.get(),", observed: {failed: {empty: crashed}}}

  - &empty_3d
    test:
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilter-*]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilterV2-*]
    when: {evidence: emulated}
    reason: Conv3DBackpropFilter raises UnknownError for an empty batch or out_backprop, since it passes the size 0 to cuDNN.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/conv_grad_filter_ops_3d.cc, LaunchConvBackpropFilterOpImpl
    fails: {status: failed, observed: {failed: {empty_batch: UnknownError}}}

  - test:
      - ops/test_op_cases.py::test_values[XlaDynamicSlice-int4]
      - ops/test_op_cases.py::test_values[XlaDynamicSlice-uint4]
      - ops/test_op_cases.py::test_values[XlaDynamicUpdateSlice-int4]
      - ops/test_op_cases.py::test_values[XlaDynamicUpdateSlice-uint4]
      - ops/test_op_cases.py::test_values[XlaOptimizationBarrier-int4]
      - ops/test_op_cases.py::test_values[XlaOptimizationBarrier-uint4]
      - ops/test_op_cases.py::test_values[XlaPad-int4]
      - ops/test_op_cases.py::test_values[XlaPad-uint4]
      - ops/test_op_cases.py::test_values[XlaRecv-int4]
      - ops/test_op_cases.py::test_values[XlaRecv-uint4]
      - ops/test_op_cases.py::test_values[XlaSend-int4]
      - ops/test_op_cases.py::test_values[XlaSend-uint4]
      - ops/test_op_cases.py::test_values[XlaSharding-int4]
      - ops/test_op_cases.py::test_values[XlaSharding-uint4]
      - ops/test_op_cases.py::test_values[XlaSort-int4]
      - ops/test_op_cases.py::test_values[XlaSort-uint4]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-int4]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-uint4]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-int4]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-uint4]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-int4]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-uint4]
      - ops/test_op_cases.py::test_values[XlaWhile-int4]
      - ops/test_op_cases.py::test_values[XlaWhile-uint4]
    reason: >-
      XLA's ops give wrong values for int4 and uint4 when they run outside a compiled function, on the CPU too.
      TensorFlow keeps one element in a byte and XLA two, and their buffers are exchanged as they are.
      So half of a result is undefined.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/compiler/jit/xla_launch_util.cc, XlaComputationLaunchContext::PopulateInputs and MakeTensor
    fails:
      - {status: crashed, message: "SIGABRT ... Check failed: cloned_root != nullptr", observed: {failed: {ones: crashed}}}
      - {status: failed, observed: {failed: {ones: wrong value}}}
      - {status: failed, observed: {failed: {plain: InternalError}}}
      - {status: failed, observed: {failed: {plain: wrong value}}}
      - {status: passed}

  - &xla_recv_21
    test:
      - ops/test_op_cases.py::test_values[XlaRecv-bfloat16]
      - ops/test_op_cases.py::test_values[XlaRecv-bool]
      - ops/test_op_cases.py::test_values[XlaRecv-complex128]
      - ops/test_op_cases.py::test_values[XlaRecv-complex64]
      - ops/test_op_cases.py::test_values[XlaRecv-float16]
      - ops/test_op_cases.py::test_values[XlaRecv-float32]
      - ops/test_op_cases.py::test_values[XlaRecv-float64]
      - ops/test_op_cases.py::test_values[XlaRecv-int16]
      - ops/test_op_cases.py::test_values[XlaRecv-int32]
      - ops/test_op_cases.py::test_values[XlaRecv-int64]
      - ops/test_op_cases.py::test_values[XlaRecv-int8]
      - ops/test_op_cases.py::test_values[XlaRecv-qint32]
      - ops/test_op_cases.py::test_values[XlaRecv-qint8]
      - ops/test_op_cases.py::test_values[XlaRecv-quint8]
      - ops/test_op_cases.py::test_values[XlaRecv-uint16]
      - ops/test_op_cases.py::test_values[XlaRecv-uint32]
      - ops/test_op_cases.py::test_values[XlaRecv-uint64]
      - ops/test_op_cases.py::test_values[XlaRecv-uint8]
      - ops/test_op_cases.py::test_values[XlaSend-bfloat16]
      - ops/test_op_cases.py::test_values[XlaSend-bool]
      - ops/test_op_cases.py::test_values[XlaSend-complex128]
      - ops/test_op_cases.py::test_values[XlaSend-complex64]
      - ops/test_op_cases.py::test_values[XlaSend-float16]
      - ops/test_op_cases.py::test_values[XlaSend-float32]
      - ops/test_op_cases.py::test_values[XlaSend-float64]
      - ops/test_op_cases.py::test_values[XlaSend-int16]
      - ops/test_op_cases.py::test_values[XlaSend-int32]
      - ops/test_op_cases.py::test_values[XlaSend-int64]
      - ops/test_op_cases.py::test_values[XlaSend-int8]
      - ops/test_op_cases.py::test_values[XlaSend-qint32]
      - ops/test_op_cases.py::test_values[XlaSend-qint8]
      - ops/test_op_cases.py::test_values[XlaSend-quint8]
      - ops/test_op_cases.py::test_values[XlaSend-uint16]
      - ops/test_op_cases.py::test_values[XlaSend-uint32]
      - ops/test_op_cases.py::test_values[XlaSend-uint64]
      - ops/test_op_cases.py::test_values[XlaSend-uint8]
    when: {packages: {tensorflow: ">=2.21"}}
    reason: >-
      XlaSend and XlaRecv raise InternalError from the HLO verifier, where the CPU says that it does not implement them.
      The verifier wants an attribute of source-target pairs, which TensorFlow does not set.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 16aa9a40a8ca, tensorflow/compiler/tf2xla/kernels/sendrecv_ops.cc, SendOp and RecvOp; 2.22.0,
      xla/service/source_target_pairs.h, SourceTargetPairs::FromInstruction
    fails: {status: failed, observed: {failed: {plain: InternalError}}}

  - <<: *xla_recv_21
    test:
      - ops/test_op_cases.py::test_values[XlaRecv-float8_e4m3b11fnuz]
      - ops/test_op_cases.py::test_values[XlaRecv-float8_e4m3fn]
      - ops/test_op_cases.py::test_values[XlaRecv-float8_e4m3fnuz]
      - ops/test_op_cases.py::test_values[XlaRecv-float8_e5m2]
      - ops/test_op_cases.py::test_values[XlaRecv-float8_e5m2fnuz]
      - ops/test_op_cases.py::test_values[XlaSend-float8_e4m3b11fnuz]
      - ops/test_op_cases.py::test_values[XlaSend-float8_e4m3fn]
      - ops/test_op_cases.py::test_values[XlaSend-float8_e4m3fnuz]
      - ops/test_op_cases.py::test_values[XlaSend-float8_e5m2]
      - ops/test_op_cases.py::test_values[XlaSend-float8_e5m2fnuz]
    when: {packages: {tensorflow: "*"}}
    fails: {status: failed, observed: {failed: {plain: InternalError}}}

  - test:
      - ops/test_op_cases.py::test_values[XlaReduce-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicReduce-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-qint32]
    when: {packages: {tensorflow: ">=2.21"}}
    reason: >-
      XlaReduce raises InternalError for a reducer that returns its argument.
      The emitter requires an instruction besides the parameters.
    confirmed: source
    source_location: openxla/xla, xla/codegen/xtile/codegen/emitter_helpers.cc, EmitReduceComputation
    fails: {status: failed, observed: {failed: {ones: InternalError}}}

  - test:
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-bool]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-complex128]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-complex64]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-float8_e4m3fn]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-float8_e5m2]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-int4]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-qint32]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-qint8]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-quint8]
      - ops/test_op_cases.py::test_placement[XlaVariadicSort-uint4]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-bool]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-complex128]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-complex64]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-float8_e4m3fn]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-float8_e5m2]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-qint8]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-quint8]
    reason: >-
      XlaVariadicSort aborts the process for a comparator that returns a constant.
      To make a sort stable, XLA clones the comparator but for the instructions without operands, and then checks that its root was
      cloned.
    confirmed: source
    source_location: openxla/xla, xla/hlo/transforms/expanders/stable_sort_expander.cc, StableSortExpander::ExpandInstruction
    fails: {status: crashed, message: "SIGABRT ... Check failed: cloned_root != nullptr", observed: {failed: {ones: crashed}}}

  - &xla_conv_24
    test:
      - ops/test_op_cases.py::test_values[XlaConv-int16]
      - ops/test_op_cases.py::test_values[XlaConv-int32]
      - ops/test_op_cases.py::test_values[XlaConv-int64]
      - ops/test_op_cases.py::test_values[XlaConv-uint16]
      - ops/test_op_cases.py::test_values[XlaConv-uint32]
      - ops/test_op_cases.py::test_values[XlaConv-uint64]
      - ops/test_op_cases.py::test_values[XlaConv-uint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=int16]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=int32]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=int64]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=uint16]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=uint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=uint64]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=uint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-int16]
      - ops/test_op_cases.py::test_values[XlaConvV2-int32]
      - ops/test_op_cases.py::test_values[XlaConvV2-int64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=int16]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=int32]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=int64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=uint16]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=uint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=uint64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=uint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-uint16]
      - ops/test_op_cases.py::test_values[XlaConvV2-uint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-uint64]
      - ops/test_op_cases.py::test_values[XlaConvV2-uint8]
    reason: >-
      XlaConv has no GPU implementation for integers other than int8.
      XLA leaves convolutions to cuDNN, which has none.
    confirmed: source
    source_location: openxla/xla, xla/backends/gpu/transforms/cudnn_fused_conv_rewriter.cc, CheckNoIllegalIntegerConvs
    fails: {status: failed, observed: {failed: {plain: UnimplementedError}}}

  - <<: *xla_conv_24
    test:
      - ops/test_op_cases.py::test_values[XlaConv-qint32]
      - ops/test_op_cases.py::test_values[XlaConv-quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-quint8]
    when: {packages: {tensorflow: "<2.20"}}
    fails: {status: failed, observed: {failed: {plain: UnimplementedError}}}

  - &xla_conv
    test:
      - ops/test_op_cases.py::test_values[XlaConv-complex128]
      - ops/test_op_cases.py::test_values[XlaConv-complex64]
      - ops/test_op_cases.py::test_values[XlaConv-qint32]
      - ops/test_op_cases.py::test_values[XlaConv-qint8]
      - ops/test_op_cases.py::test_values[XlaConv-quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=qint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=qint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=quint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-qint32]
      - ops/test_op_cases.py::test_values[XlaConvV2-qint8]
      - ops/test_op_cases.py::test_values[XlaConvV2-quint8]
    when: {packages: {tensorflow: ">=2.20"}}
    reason: >-
      XlaConv crashes the process for complex and quantised dtypes, on the CPU too.
      Shape inference calls getIntOrFloatBitWidth on a type that is neither.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/compiler/mlir/tensorflow/transforms/shape_inference.cc, ShapeInference::InferShapeForXlaConvV2Op
    fails: {status: crashed, message: "SIGSEGV", observed: {failed: {plain: crashed on the CPU}}}

  - <<: *xla_conv
    test:
      - ops/test_op_cases.py::test_placement[XlaConv-complex128]
      - ops/test_op_cases.py::test_placement[XlaConv-complex64]
      - ops/test_op_cases.py::test_placement[XlaConv-qint32]
      - ops/test_op_cases.py::test_placement[XlaConv-quint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-RhsT=complex128]
      - ops/test_op_cases.py::test_placement[XlaConvV2-RhsT=complex64]
      - ops/test_op_cases.py::test_placement[XlaConvV2-RhsT=qint32]
      - ops/test_op_cases.py::test_placement[XlaConvV2-RhsT=quint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-complex128]
      - ops/test_op_cases.py::test_placement[XlaConvV2-complex64]
      - ops/test_op_cases.py::test_placement[XlaConvV2-preferred_element_type=complex128]
      - ops/test_op_cases.py::test_placement[XlaConvV2-preferred_element_type=complex64]
      - ops/test_op_cases.py::test_placement[XlaConvV2-preferred_element_type=qint32]
      - ops/test_op_cases.py::test_placement[XlaConvV2-preferred_element_type=quint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-qint32]
      - ops/test_op_cases.py::test_placement[XlaConvV2-quint8]
    when: {packages: {tensorflow: "*"}}
    fails: {status: crashed, message: "SIGSEGV", observed: {failed: {plain: crashed}}}

  - <<: *xla_conv
    test:
      - ops/test_op_cases.py::test_placement[XlaConv-qint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-RhsT=qint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-preferred_element_type=qint8]
      - ops/test_op_cases.py::test_placement[XlaConvV2-qint8]
    when: {packages: {tensorflow: ">=2.20"}}
    fails: {status: crashed, message: "SIGSEGV", observed: {failed: {plain: crashed}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[ResourceScatterAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterDiv-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMin-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMul-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterUpdate-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterDiv-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterMin-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterMul-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterUpdate-index_out_of_range]
    reason: >-
      The scatter ops ignore an index out of range, where the CPU raises an error.
      Only the documentation of tf.scatter_nd and tf.tensor_scatter_nd_update says so.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/scatter_functor_gpu.cu.h, ScatterOpCustomKernel
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdMin-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdUpdate-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdMin-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdNonAliasingAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdUpdate-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[TensorScatterMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[TensorScatterMin-index_out_of_range]
    reason: >-
      The ScatterNd ops of variables ignore an index out of range, where the CPU raises an error.
      Their documentation does not say so.
    confirmed: source
    source_location: tensorflow/tensorflow 01fc22e646ae, tensorflow/core/kernels/scatter_nd_op_gpu.cu.cc, ScatterNdOpKernel
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyAdadelta-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyAdagrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyAdagradV2-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyFtrl-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyFtrlV2-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyKerasMomentum-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyProximalAdagrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdadelta-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagradV2-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyFtrl-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyFtrlV2-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyProximalAdagrad-index_out_of_range]
    reason: The optimisers' sparse updates ignore an index out of range, where the CPU raises an error.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/training_ops_gpu.cu.cc, SparseApplyAdagradKernel
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - test: ops/test_op_cases.py::test_bad_input[SparseTensorDenseMatMul-index_out_of_range]
    reason: SparseTensorDenseMatMul ignores a row out of range, where the CPU raises an error.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 016d116d5a25, tensorflow/core/kernels/sparse_tensor_dense_matmul_op_gpu.cu.cc, SparseTensorDenseMatMulKernel
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - test: ops/test_op_cases.py::test_bad_input[DynamicPartition-partition_out_of_range]
    reason: DynamicPartition drops the rows of a partition out of range, where the CPU raises an error.
    confirmed: source
    source_location: tensorflow/tensorflow 01fc22e646ae, tensorflow/core/kernels/dynamic_partition_op_gpu.cu.cc, MoveValuesKernel
    fails: {status: failed, observed: {failed: {partition_out_of_range: no error}}}

  - test: ops/test_op_cases.py::test_bad_input[ReverseSequence-too_long]
    reason: ReverseSequence reads outside its input when a length is too great, where the CPU raises an error.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/reverse_sequence_op.h, ReverseGenerator
    fails: {status: failed, observed: {failed: {too_long: no error}}}

  - &by_zero
    test:
      - ops/test_op_cases.py::test_bad_input[Div-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[FloorDiv-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[FloorMod-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[TruncateDiv-division_by_zero]
    reason: >-
      An integer division by zero, or a negative integer power, raises no error on a GPU.
      Only the CPU's kernels use the functors that report it.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/cwise_ops.h, safe_div, safe_floor_div and safe_pow
    fails: {status: failed, observed: {failed: {division_by_zero: no error}}}

  - <<: *by_zero
    test: ops/test_op_cases.py::test_bad_input[Pow-negative_exponent]
    fails: {status: failed, observed: {failed: {negative_exponent: no error}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[Bincount-negative_value]
      - ops/test_op_cases.py::test_bad_input[DenseBincount-negative_value]
    reason: >-
      Bincount and DenseBincount accept negative values, where the CPU raises an error.
      The GPU's kernel hands the values to CUB's histogram unchecked.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/bincount_op_gpu.cu.cc, BincountFunctor
    fails: {status: failed, observed: {failed: {negative_value: no error}}}

  - &sparse_rows
    test:
      - ops/test_op_cases.py::test_bad_input[SparseSegmentMean-row_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentSqrtN-row_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentSum-row_out_of_range]
    reason: >-
      The sparse segment reductions and SparseFillEmptyRowsGrad accept an index out of range, where the CPU raises an error.
      The kernels use it unchecked, and so reach outside their tensors.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/segment_reduction_ops_gpu.cu.h, SegmentReduceVectorKernel;
      tensorflow/tensorflow, tensorflow/core/kernels/sparse_fill_empty_rows_op_gpu.cu.cc, GatherOriginalGradValuesKernel
    fails: {status: failed, observed: {failed: {row_out_of_range: no error}}}

  - <<: *sparse_rows
    test:
      - ops/test_op_cases.py::test_bad_input[RaggedFillEmptyRowsGrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseFillEmptyRowsGrad-index_out_of_range]
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - &parameter_size
    test: ops/test_op_cases.py::test_bad_input[CudnnRNNV3-parameters]
    reason: >-
      CudnnRNN does not check the size of params, so cuDNN reads past their end.
      XLA's only check compares two sizes that both come from the network's descriptor.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/cudnn_rnn_ops.cc, ExtractForwardInput;
      openxla/xla, xla/stream_executor/cuda/cuda_dnn.cc, CheckRNNParameterSize
    fails: {status: failed, observed: {failed: {parameters: no error}}}

  - <<: *empty_3d
    test:
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilter-float32]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilterV2-float32]
    fails: {status: failed, observed: {failed: {empty_batch: UnknownError, empty_output: UnknownError}}}

  - <<: *empty_3d
    test: ops/test_op_cases.py::test_variations[Conv3DBackpropFilterV2-float32]
    fails: {status: failed, observed: {failed: {plain_size_4_to_0: UnknownError, strided_size_1_to_0: UnknownError, tensor_float_size_2_to_0: UnknownError, tensor_float_size_4_to_0: UnknownError}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Conv2DBackpropFilter-float32]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInput-float32]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInputV2-Tshape=int32]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInputV2-Tshape=int64]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInputV2-float32]
    when: {evidence: emulated}
    reason: >-
      Conv2DBackpropFilter and Conv3DBackpropInput raise UnknownError for an empty out_backprop. They pass the size 0 to cuDNN.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/conv_grad_filter_ops_launcher.cc, LaunchConv2DBackpropFilterOpImpl;
      conv_grad_input_ops_3d.cc
    fails: {status: failed, observed: {failed: {empty_output: UnknownError}}}

  - <<: *lrn
    test: ops/test_op_cases.py::test_malformed_input[LRN-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: cudnnSetTensorNdDescriptor(handle_.get(), elem_type, nd,", observed: {failed: {input_empty: crashed}}}

  - <<: *lrn
    test: ops/test_op_cases.py::test_variations[LRN-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: cudnnSetTensorNdDescriptor(handle_.get(), elem_type, nd,", observed: {failed: {plain_size_2_to_0: crashed}}}

  - <<: *cudnn_rnncanonical_to_params_15
    test:
      - ops/test_op_cases.py::test_second_gpu[CudnnRNNCanonicalToParams-float32]
      - ops/test_op_cases.py::test_second_gpu[CudnnRNNCanonicalToParamsV2-float32]
      - ops/test_op_cases.py::test_second_gpu[CudnnRNNParamsToCanonical-float32]
      - ops/test_op_cases.py::test_second_gpu[CudnnRNNParamsToCanonicalV2-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: offset + size <= device_memory.size() The slice is not within", observed: {failed: {plain: crashed}}}

  - &matrix_rank
    test:
      - ops/test_op_cases.py::test_malformed_input[Cholesky-float32]
      - ops/test_op_cases.py::test_malformed_input[LogMatrixDeterminant-float32]
      - ops/test_op_cases.py::test_malformed_input[MatrixDeterminant-float32]
      - ops/test_op_cases.py::test_malformed_input[MatrixInverse-float32]
    reason: >-
      Cholesky, the determinants, MatrixInverse and MatrixSolve abort the process for an input of too low a rank.
      The kernels read the size of the last axis before they check the rank.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/linalg/cholesky_op_gpu.cu.cc, determinant_op.cc, matrix_inverse_op.cc and
      matrix_solve_op.cc, ComputeAsync
    fails: {status: crashed, message: "SIGABRT ... Check failed: d >= 0", observed: {failed: {input_scalar: crashed}}}

  - <<: *matrix_rank
    test: ops/test_op_cases.py::test_malformed_input[MatrixSolve-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: d < dims()", observed: {failed: {matrix_of_higher_rank: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[Conv-float32]
    reason: Conv aborts the process if the filter's rank does not fit the input's. The kernel only checks that it is 4 or 5.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/conv_ops_impl.h, ConvOp::Compute
    fails: {status: crashed, message: "SIGABRT ... Check failed: NDIMS == dims()", observed: {failed: {filter_of_higher_rank: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[FFTND-complex64]
      - ops/test_op_cases.py::test_malformed_input[IFFTND-complex64]
      - ops/test_op_cases.py::test_malformed_input[IRFFTND-float32]
      - ops/test_op_cases.py::test_malformed_input[RFFTND-float32]
    reason: FFTND and its relatives abort the process if axes is not a vector.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/fft_ops.cc, FFTNBase::Compute
    fails: {status: crashed, message: "SIGABRT ... Check failed: NDIMS == dims()", observed: {failed: {axes_of_higher_rank: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[LSTMBlockCell-float32]
    reason: LSTMBlockCell aborts the process if x is a vector. The kernel reads its second size before it checks the rank.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/rnn/lstm_ops.cc, LSTMBlockCellOp::Compute
    fails: {status: crashed, message: "SIGABRT ... Check failed: d < dims()", observed: {failed: {x_flat: crashed}}}

  - &negative_size
    test:
      - ops/test_op_cases.py::test_malformed_input[NonMaxSuppressionV2-float32]
      - ops/test_op_cases.py::test_malformed_input[NonMaxSuppressionV3-float32]
      - ops/test_op_cases.py::test_malformed_input[NonMaxSuppressionV4-float32]
    reason: >-
      NonMaxSuppression and the FillEmptyRows ops abort the process for a negative max_output_size or number of rows.
      The kernels make a TensorShape of it unchecked.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/image/non_max_suppression_op.cu.cc, DoNMS; fill_empty_rows_functor_gpu.cu.cc,
      FillEmptyRows
    fails: {status: crashed, message: "SIGABRT ... InitDims(dim_sizes)", observed: {failed: {max_output_size_negative: crashed}}}

  - <<: *negative_size
    test: ops/test_op_cases.py::test_malformed_input[RaggedFillEmptyRows-float32]
    fails: {status: crashed, message: "SIGABRT ... InitDims(dim_sizes)", observed: {failed: {nrows_negative: crashed}}}

  - <<: *negative_size
    test: ops/test_op_cases.py::test_malformed_input[SparseFillEmptyRows-float32]
    fails: {status: crashed, message: "SIGABRT ... InitDims(dim_sizes)", observed: {failed: {dense_shape_negative: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAddSign-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyPowerSign-float32]
    reason: ApplyAddSign and ApplyPowerSign abort the process if sign_decay is empty. Its check tests the input before it.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/training_ops.cc, ApplyAddSignOp and ApplyPowerSignOp
    fails: {status: crashed, message: "SIGABRT ... Check failed: 1 == NumElements()", observed: {failed: {sign_decay_empty: crashed}}}

  - &never_done
    test:
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentMeanGradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSqrtNGradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSumGradV2-float32]
    reason: >-
      SparseSegmentSumGradV2 and its relatives hang if there are no indices or no output rows.
      The asynchronous kernel then returns without calling its done callback.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/segment_reduction_ops_impl.h, SparseSegmentGradV2OpCommon
    fails: {status: timeout, observed: {failed: {dense_output_dim0_zero: crashed}}}

  - <<: *never_done
    test:
      - ops/test_op_cases.py::test_variations[SparseSegmentMeanGradV2-float32]
      - ops/test_op_cases.py::test_variations[SparseSegmentSqrtNGradV2-float32]
      - ops/test_op_cases.py::test_variations[SparseSegmentSumGradV2-float32]
    fails: {status: timeout, observed: {failed: {plain_size_7_to_0: crashed}}}

  - test: ops/test_op_cases.py::test_variations[Conv3DBackpropInputV2-float32]
    reason: The CPU's Conv3DBackpropInput, which is the reference, divides by zero for a filter without output channels.
    confirmed: host
    fails: {status: crashed, message: "SIGFPE", observed: {failed: {tensor_float_size_8_to_0: crashed on the CPU}}}

  - test:
      - ops/test_op_cases.py::test_variations[FakeQuantWithMinMaxArgs]
      - ops/test_op_cases.py::test_variations[FakeQuantWithMinMaxVarsPerChannel]
      - ops/test_op_cases.py::test_variations[FakeQuantWithMinMaxVars]
      - ops/test_op_cases.py::test_variations[QuantizeAndDequantizeV2-float32]
      - ops/test_op_cases.py::test_variations[QuantizeAndDequantizeV3-float32]
      - ops/test_op_cases.py::test_variations[QuantizeAndDequantizeV4-float32]
    reason: >-
      FakeQuant and QuantizeAndDequantize turn a NaN into a bound, where the CPU keeps it.
      They clamp with Eigen's cwiseMin and cwiseMax, which on a GPU drop a NaN.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 2.22.0, tensorflow/core/kernels/fake_quant_ops_functor.h, FakeQuantWithMinMaxArgsFunctor;
      quantize_and_dequantize_op.h, ClampScaleAndRound
    fails: {status: failed, observed: {failed: {nan: no NaN}}}

  - &atomic_max
    test:
      - ops/test_op_cases.py::test_variations[ResourceScatterMax-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterMin-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterNdMax-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterNdMin-float32]
      - ops/test_op_cases.py::test_variations[TensorScatterMax-float32]
      - ops/test_op_cases.py::test_variations[TensorScatterMin-float32]
      - ops/test_op_cases.py::test_variations[UnsortedSegmentMax-float32]
      - ops/test_op_cases.py::test_variations[UnsortedSegmentMin-float32]
    reason: >-
      The scatters and the segment reductions for Max and Min drop a NaN, where the CPU keeps it.
      GpuAtomicMax and GpuAtomicMin use fmaxf and fminf. A comment in segment_reduction_ops.h acknowledges the difference.
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, tensorflow/core/util/gpu_device_functions.h, GpuAtomicMax and GpuAtomicMin
    fails: {status: failed, observed: {failed: {nan: no NaN}}}

  - <<: *atomic_max
    test:
      - ops/test_op_cases.py::test_variations[SegmentMax-float32]
      - ops/test_op_cases.py::test_variations[SegmentMin-float32]
    when: {packages: {tensorflow: ">=2.22"}}

  - test:
      - ops/test_op_cases.py::test_variations[MaxPool3D-float32]
      - ops/test_op_cases.py::test_variations[MaxPoolWithArgmax-float32]
    reason: >-
      MaxPool3D and MaxPoolWithArgmax drop a NaN, where the CPU keeps it. By default TensorFlow asks for pooling that does not propagate
      one.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/cudnn_pooling_gpu.cc, DnnPooling3dOp; maxpooling_op.cc, TF_ENABLE_MAXPOOL_NANPROP
    fails: {status: failed, observed: {failed: {nan: no NaN}}}

  - test: ops/test_op_cases.py::test_variations[ResourceSparseApplyProximalAdagrad-float32]
    reason: >-
      SparseApplyProximalAdagrad turns a NaN in the variable into 0, where the CPU keeps it. The kernel uses CUDA's max, which drops a NaN.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/training_ops_gpu.cu.cc, SparseApplyProximalAdagradKernel
    fails: {status: failed, observed: {failed: {nan: no NaN}}}

  - test: ops/test_op_cases.py::test_variations[SoftmaxCrossEntropyWithLogits-float32]
    reason: >-
      SoftmaxCrossEntropyWithLogits raises ResourceExhaustedError for logits with no classes.
      Eigen asks for 0 bytes of scratch memory, and TensorFlow takes the null pointer for a failure.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/common_runtime/gpu/gpu_device.cc, EigenGpuStreamDevice::allocate
    fails: {status: failed, observed: {failed: {plain_size_37_to_0: ResourceExhaustedError}}}

  # The rest occur only in older releases.
  - <<: *reserve_space
    test:
      - ops/test_op_cases.py::test_values[CudnnRNNBackprop-bfloat16]
      - ops/test_op_cases.py::test_values[CudnnRNNBackpropV2-bfloat16]
    when: {packages: {tensorflow: "<2.20"}}

  - <<: *parameter_size
    test:
      - ops/test_op_cases.py::test_bad_input[CudnnRNN-parameters]
      - ops/test_op_cases.py::test_bad_input[CudnnRNNV2-parameters]
    when: {packages: {tensorflow: "<2.20"}}

  - test:
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-float64]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float16]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float32]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-float64]
    when: {packages: {tensorflow: "<2.17"}}
    reason: >-
      CudnnRNNCanonicalToParamsV2 and its inverse raise "Number of params mismatch" without a projection.
      The kernels then overwrite the number of weights with that of an attribute which these ops lack.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/cudnn_rnn_ops.cc, num_params_weights_
    fails: {status: failed, message: Number of params mismatch, observed: {failed: {plain: InvalidArgumentError}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[AvgPool3DGrad-float32]
      - ops/test_op_cases.py::test_edge_values[AvgPoolGrad-float32]
      - ops/test_op_cases.py::test_edge_values[MaxPool3DGrad-TInput=float32]
      - ops/test_op_cases.py::test_edge_values[MaxPool3DGrad-float32]
      - ops/test_op_cases.py::test_edge_values[MaxPoolGrad-float32]
      - ops/test_op_cases.py::test_edge_values[MaxPoolGradV2-float32]
    when: {packages: {tensorflow: "<2.22"}, evidence: emulated}
    reason: The gradients of pooling abort the process for an empty output. They pass the size 0 to cuDNN, and check the status with CHECK.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/pooling_ops_common.cc and cudnn_pooling_gpu.cc
    fails: {status: crashed, message: "SIGABRT ... Check failed: cudnnSetTensorNdDescriptor(", observed: {failed: {empty_output: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[MaxPool-float32]
    when: {packages: {tensorflow: "<2.20"}, evidence: emulated}
    reason: MaxPool aborts the process for a window of size 0. It passes that to cuDNN, and checks the status with CHECK.
    confirmed: emulator
    fails: {status: crashed, message: "SIGABRT ... Check failed: cudnnSetPoolingNdDescriptor(", observed: {failed: {ksize_zero: crashed}}}

  - &zeta
    test:
      - ops/test_op_cases.py::test_values[Polygamma-float64]
      - ops/test_op_cases.py::test_values[Zeta-float64]
    when: {packages: {tensorflow: "<2.17"}}
    reason: Zeta and Polygamma in float64 are accurate to only 1e-7. A term of the series subtracts what it should add.
    confirmed: source
    source_location: openxla/xla, the legalisation of CHLO, materializeZeta
    fails: {status: failed, observed: {failed: {plain: wrong value, broadcast: wrong value, scalar_operand: wrong value}}}

  - <<: *zeta
    test:
      - ops/test_op_cases.py::test_edge_values[Polygamma-float64]
      - ops/test_op_cases.py::test_edge_values[Zeta-float64]
    fails: {status: failed, observed: {failed: {scalars: wrong value, rank_7: wrong value}}}

  - &block_lstm
    test:
      - ops/test_op_cases.py::test_malformed_input[BlockLSTM-float32]
      - ops/test_op_cases.py::test_malformed_input[BlockLSTMV2-float32]
    when: {packages: {tensorflow: "<2.22"}}
    reason: BlockLSTM aborts the process, on the CPU too, if seq_len_max is negative or exceeds the steps of x.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/rnn/lstm_ops.cc, BlockLSTMOp::Compute
    fails: {status: crashed, message: "SIGABRT ... Check failed: 0 <= start", observed: {failed: {seq_len_max_negative: crashed}}}

  - <<: *block_lstm
    test:
      - ops/test_op_cases.py::test_variations[BlockLSTM-float32]
      - ops/test_op_cases.py::test_variations[BlockLSTMV2-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: limit <= dim0_size", observed: {failed: {plain_size_3_to_0: crashed on the CPU}}}

  - test: ops/test_op_cases.py::test_malformed_input[Conv2DBackpropFilter-float32]
    when: {packages: {tensorflow: "<2.17"}}
    reason: Conv2DBackpropFilter aborts the process if strides is too short.
    confirmed: emulator
    fails: {status: crashed, message: "SIGABRT ... Invalid index from the dimension", observed: {failed: {strides_shorter: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[FakeQuantWithMinMaxVarsPerChannel]
    when: {packages: {tensorflow: "<2.22"}}
    reason: FakeQuantWithMinMaxVarsPerChannel aborts the process for a scalar. The kernel reads the size of the last axis unchecked.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/fake_quant_ops.cc, FakeQuantWithMinMaxVarsPerChannelOp
    fails: {status: crashed, message: "SIGABRT ... Check failed: d >= 0", observed: {failed: {inputs_scalar: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[TridiagonalSolve-float32]
    when: {packages: {tensorflow: "<2.22"}}
    reason: TridiagonalSolve aborts the process for a scalar. The kernel reads the size of the last axis before it checks the rank.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/linalg/tridiagonal_solve_op_gpu.cu.cc
    fails: {status: crashed, message: "SIGABRT ... Check failed: d >= 0", observed: {failed: {diagonals_scalar: crashed}}}

  - &empty_range
    test: ops/test_op_cases.py::test_malformed_input[QuantizeAndDequantizeV3-float32]
    when: {packages: {tensorflow: "<2.22"}}
    reason: QuantizeAndDequantize aborts the process if input_min is empty.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/quantize_and_dequantize_op.cc
    fails: {status: crashed, message: "SIGABRT ... Must have a one element tensor", observed: {failed: {input_min_empty: crashed}}}

  - <<: *empty_range
    test:
      - ops/test_op_cases.py::test_malformed_input[QuantizeAndDequantizeV2-float32]
      - ops/test_op_cases.py::test_malformed_input[QuantizeAndDequantizeV4-float32]
    when: {packages: {tensorflow: "<2.17"}}

  - &flat_gradient
    test:
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyAdadelta-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyFtrl-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyFtrlV2-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyKerasMomentum-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyProximalAdagrad-float32]
    when: {packages: {tensorflow: "<2.22"}}
    reason: The optimisers' sparse updates abort the process if the gradient's rank is below the variable's.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/training_ops.cc, where grad.dim_size is compared with the variable's
    fails: {status: crashed, message: "SIGABRT ... Check failed: d < dims()", observed: {failed: {grad_flat: crashed}}}

  - <<: *flat_gradient
    test:
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyAdagrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyAdagradV2-float32]
    when: {packages: {tensorflow: "<2.21"}}

  - &send_aborts
    test:
      - ops/test_op_cases.py::test_*[XlaRecv-bfloat16]
      - ops/test_op_cases.py::test_*[XlaRecv-bool]
      - ops/test_op_cases.py::test_*[XlaRecv-complex*]
      - ops/test_op_cases.py::test_*[XlaRecv-float16]
      - ops/test_op_cases.py::test_*[XlaRecv-float32]
      - ops/test_op_cases.py::test_*[XlaRecv-float64]
      - ops/test_op_cases.py::test_*[XlaRecv-int16]
      - ops/test_op_cases.py::test_*[XlaRecv-int32]
      - ops/test_op_cases.py::test_*[XlaRecv-int64]
      - ops/test_op_cases.py::test_*[XlaRecv-int8]
      - ops/test_op_cases.py::test_*[XlaRecv-qint32]
      - ops/test_op_cases.py::test_*[XlaRecv-qint8]
      - ops/test_op_cases.py::test_*[XlaRecv-quint8]
      - ops/test_op_cases.py::test_*[XlaRecv-uint16]
      - ops/test_op_cases.py::test_*[XlaRecv-uint32]
      - ops/test_op_cases.py::test_*[XlaRecv-uint64]
      - ops/test_op_cases.py::test_*[XlaRecv-uint8]
      - ops/test_op_cases.py::test_*[XlaSend-bfloat16]
      - ops/test_op_cases.py::test_*[XlaSend-bool]
      - ops/test_op_cases.py::test_*[XlaSend-complex*]
      - ops/test_op_cases.py::test_*[XlaSend-float16]
      - ops/test_op_cases.py::test_*[XlaSend-float32]
      - ops/test_op_cases.py::test_*[XlaSend-float64]
      - ops/test_op_cases.py::test_*[XlaSend-int16]
      - ops/test_op_cases.py::test_*[XlaSend-int32]
      - ops/test_op_cases.py::test_*[XlaSend-int64]
      - ops/test_op_cases.py::test_*[XlaSend-int8]
      - ops/test_op_cases.py::test_*[XlaSend-qint32]
      - ops/test_op_cases.py::test_*[XlaSend-qint8]
      - ops/test_op_cases.py::test_*[XlaSend-quint8]
      - ops/test_op_cases.py::test_*[XlaSend-uint16]
      - ops/test_op_cases.py::test_*[XlaSend-uint32]
      - ops/test_op_cases.py::test_*[XlaSend-uint64]
      - ops/test_op_cases.py::test_*[XlaSend-uint8]
    when: {packages: {tensorflow: "<2.21"}}
    reason: XlaSend and XlaRecv abort the process. XLA wants an attribute of source-target pairs, which TensorFlow does not set.
    confirmed: source
    source_location: openxla/xla, xla/service/gpu, GetSourceTargetPairs
    fails: {status: crashed, message: "SIGABRT ... _xla_send_recv_source_target_pairs", observed: {failed: {plain: crashed}}}

  - <<: *send_aborts
    test:
      - ops/test_op_cases.py::test_*[XlaRecv-float8_*]
      - ops/test_op_cases.py::test_*[XlaSend-float8_*]
    when: {packages: {tensorflow: ">=2.17,<2.21"}}

  - <<: *send_aborts
    test:
      - ops/test_op_cases.py::test_*[XlaRecv-int4]
      - ops/test_op_cases.py::test_*[XlaRecv-uint4]
      - ops/test_op_cases.py::test_*[XlaSend-int4]
      - ops/test_op_cases.py::test_*[XlaSend-uint4]
    when: {packages: {tensorflow: ">=2.20,<2.21"}}

  - test:
      - ops/test_op_cases.py::test_values[XlaKeyValueSort-V=int4]
      - ops/test_op_cases.py::test_values[XlaKeyValueSort-V=uint4]
    when: {packages: {tensorflow: ">=2.20,<2.21"}}
    reason: XlaKeyValueSort raises InternalError for values of int4, whose packed layout differs from that of the keys.
    confirmed: emulator
    source_location: openxla/xla, xla/service/gpu/ir_emitter_unnested.cc
    fails: {status: failed, message: LayoutsInShapesEqual, observed: {failed: {plain: InternalError}}}

  - test:
      - ops/test_op_cases.py::test_values[XlaConv-complex128]
      - ops/test_op_cases.py::test_values[XlaConv-complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-RhsT=complex64]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=complex128]
      - ops/test_op_cases.py::test_values[XlaConvV2-preferred_element_type=complex64]
    when: {packages: {tensorflow: "<2.20"}}
    reason: XlaConv has no GPU implementation for complex numbers. XLA leaves convolutions to cuDNN, which has none.
    confirmed: emulator
    fails:
      - {status: failed, message: Unimplemented convolution, observed: {failed: {plain: InternalError}}}
      - {status: failed, message: Unimplemented convolution, observed: {failed: {plain: UnimplementedError}}}

  - test: ops/test_op_cases.py::test_values[XlaSelfAdjointEig-complex64]
    when: {packages: {tensorflow: "<2.17"}}
    reason: XlaSelfAdjointEig writes real eigenvalues into a complex output, whose second half stays uninitialised, on the CPU too.
    confirmed: host
    fails:
      - {status: failed, observed: {failed: {plain: wrong value}}}
      - {status: passed}

undecided:
  - test:
      - ops/test_op_cases.py::test_placement[QuantizeAndDequantize-*]
      - ops/test_op_cases.py::test_values[QuantizeAndDequantize-*]
    when: {evidence: emulated}
    lacks: a real GPU's answer to an illegal address
    reason: The op gives its kernel two tensors in host memory, which the emulated GPU cannot reach.

  - test:
      - ops/test_op_cases.py::test_malformed_input[AvgPool3DGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[GenerateBoundingBoxProposals]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdadelta-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdamWithAmsgrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ReverseSequence-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentMean-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentMeanWithNumSegments-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSqrtN-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSqrtNWithNumSegments-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSum-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSumWithNumSegments-float32]
      - ops/test_op_cases.py::test_variations[AvgPool3DGrad-float32]
      - ops/test_op_cases.py::test_variations[TridiagonalSolve-float32]
    when: {evidence: emulated}
    lacks: a real GPU's answer to an illegal address
    reason: The kernels do not refuse every input that is empty or too short, and then reach outside their tensors.

  - test:
      - ops/test_op_cases.py::test_malformed_input[SparseConcat-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentMeanGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentMeanGradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSqrtNGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSqrtNGradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSumGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[SparseSegmentSumGradV2-float32]
      - ops/test_op_cases.py::test_variations[SparseReorder-float32]
    when: {packages: {tensorflow: "<2.22"}, evidence: emulated}
    lacks: a real GPU's answer to an illegal address
    reason: The kernels do not refuse every input that is empty or too short, and then reach outside their tensors.

  - test:
      - ops/test_op_cases.py::test_values[NcclAllReduce-*]
      - ops/test_op_cases.py::test_values[_NcclReduceRecv-*]
    when: {packages: {tensorflow: "<2.20"}, evidence: emulated}
    lacks: the NCCL inside this wheel, whose kernels are machine code
    reason: These wheels call their own copy of NCCL directly, and its kernels come with no PTX to interpret.
