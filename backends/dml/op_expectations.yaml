# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
# What the op cases find in the plugin. An anchor joins the entries that have one cause.
# dml1 reads this file too, so each entry names the plugin. Its own are in ../dml1/op_expectations.yaml.
# A place in tensorflow/tensorflow may have been read in another version than the row's.
schema: 1

expectations:
  - &scatter_nd
    test:
      - ops/test_op_cases.py::test_values[ScatterNd-Tindices=int32]
      - ops/test_op_cases.py::test_values[ScatterNd-Tindices=int64]
      - ops/test_op_cases.py::test_values[ScatterNd-float32]
      - ops/test_op_cases.py::test_values[ScatterNd-int64]
    when: &plugin {packages: {tensorflow-directml-plugin: ">0"}}
    reason: >-
      ScatterNd keeps one update of a repeated index instead of their sum.
      The kernel uses DML_OPERATOR_SCATTER_ND, which overwrites.
      The gradient of tf.gather_nd uses this op.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_scatter_nd_ops.cc, DmlScatterNdUnaryKernel
    fails: {status: failed, observed: {failed: {rows: wrong value, large: wrong value}}}

  - <<: *scatter_nd
    test: ops/test_op_cases.py::test_values[ScatterNd-float16]
    fails: {status: failed, observed: {failed: {rows: wrong value}}}

  - test: ops/test_op_cases.py::test_values[DepthwiseConv2dNativeBackpropFilter-*]
    when: *plugin
    reason: >-
      DepthwiseConv2dNativeBackpropFilter gives a wrong gradient for a stride over 1.
      DirectML is given the strides as strides, where the calculation needs them as dilations.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, DmlDepthwiseConv2DBackpropFilterKernel
    fails: {status: failed, observed: {failed: {strided: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[SparseSoftmaxCrossEntropyWithLogits-*]
    when: *plugin
    reason: >-
      SparseSoftmaxCrossEntropyWithLogits caps the loss at 46 in float32 and at 14 in float16.
      The kernel takes log(softmax + epsilon) instead of a log-softmax.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_sparse_xent_op.cc, DmlSparseXentKernel
    fails: {status: failed, observed: {failed: {far: wrong value}}}

  - test: ops/test_op_cases.py::test_bad_input[SparseSoftmaxCrossEntropyWithLogits-label_out_of_range]
    when: *plugin
    reason: >-
      SparseSoftmaxCrossEntropyWithLogits gives a loss of 0 for a label out of range, where TensorFlow documents NaN on a GPU.
      DML_OPERATOR_ONE_HOT gives a row of zeros for such a label.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_sparse_xent_op.cc, DmlSparseXentKernel
    fails: {status: failed, observed: {failed: {label_out_of_range: wrong value}}}

  - &clip
    test:
      - ops/test_op_cases.py::test_values[ClipByValue-float16]
      - ops/test_op_cases.py::test_values[ClipByValue-int16]
      - ops/test_op_cases.py::test_values[ClipByValue-int64]
      - ops/test_op_cases.py::test_values[ClipByValue-int8]
      - ops/test_op_cases.py::test_values[ClipByValue-uint16]
      - ops/test_op_cases.py::test_values[ClipByValue-uint8]
    when: *plugin
    reason: >-
      ClipByValue gives wrong values in every dtype but float32.
      The bounds are read as float32, whatever their dtype. tf.clip_by_value does not use this op.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, DmlClipByValueKernel
    fails: {status: failed, observed: {failed: {plain: wrong value, tensors: wrong value}}}

  - <<: *clip
    test: ops/test_op_cases.py::test_edge_values[ClipByValue-float16]
    fails: {status: failed, observed: {failed: {infinities: wrong value}}}

  - test: ops/test_op_cases.py::test_values[ClipByValue-float32]
    when: *plugin
    reason: ClipByValue uses only the first element of a bound that is a tensor.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, DmlClipByValueKernel
    fails: {status: failed, observed: {failed: {tensors: wrong value}}}

  - &reverse
    test: ops/test_op_cases.py::test_values[Reverse-*]
    when: *plugin
    reason: >-
      Reverse always reverses axis 0, whatever `dims` says.
      The loop runs over the rank of `dims` and never reads its values. tf.reverse uses ReverseV2.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_reverse_op.cc, ReverseInitializationHelper
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - <<: *reverse
    test: ops/test_op_cases.py::test_edge_values[Reverse-*]
    fails: {status: failed, observed: {failed: {no_axes: wrong value}}}

  - test: ops/test_op_cases.py::test_values[LSTMBlockCell-*]
    when: *plugin
    reason: LSTMBlockCell clips the cell state below at 0 instead of at -cell_clip.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_lstm_ops.cc, DmlLstmBlockCellOp
    fails: {status: failed, observed: {failed: {clipped: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[BlockLSTM-*]
      - ops/test_op_cases.py::test_values[BlockLSTMV2-*]
    when: *plugin
    reason: BlockLSTM clips the cell state below at -1 instead of at -cell_clip.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_lstm_ops.cc, DmlBlockLstmOp
    fails: {status: failed, observed: {failed: {clipped: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[AdjustHue-float16]
      - ops/test_op_cases.py::test_values[AdjustSaturation-float16]
    when: *plugin
    reason: AdjustHue and AdjustSaturation give wrong values in float16. Their float32 delta or scale is read as float16.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_image_ops.cc, DmlAdjustImageKernel
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[AdjustContrast-int16]
      - ops/test_op_cases.py::test_values[AdjustContrast-int32]
      - ops/test_op_cases.py::test_values[AdjustContrast-int8]
      - ops/test_op_cases.py::test_values[AdjustContrast-uint8]
    when: *plugin
    reason: >-
      AdjustContrast gives wrong values for integer images.
      The float32 factor, bounds and output are described to DirectML in the image's dtype.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_image_ops.cc, DmlAdjustImageClampedKernel
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - test: ops/test_op_cases.py::test_values[DataFormatDimMap-int64]
    when: *plugin
    reason: DataFormatDimMap gives wrong values in int64. The results are written 4 bytes apart, whatever the dtype.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_data_format_dim_map.cc, DmlDataFormaDimMapKernel
    fails: {status: failed, observed: {failed: {plain: wrong value, other: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Div-int64]
      - ops/test_op_cases.py::test_edge_values[FloorMod-int64]
      - ops/test_op_cases.py::test_edge_values[FloorMod-uint64]
      - ops/test_op_cases.py::test_edge_values[TruncateDiv-int64]
      - ops/test_op_cases.py::test_edge_values[TruncateMod-int64]
    when: *plugin
    reason: >-
      Div, TruncateDiv, FloorMod and TruncateMod give wrong values for 64-bit integers that do not fit in 32 bits.
      The kernels cast their operands to 32 bits, and a TODO in the source says so.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, RegisterDiv, RegisterTruncateDiv,
      RegisterFloorMod and RegisterTruncateMod
    fails: {status: failed, observed: {failed: {extremes: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Expm1-float32]
      - ops/test_op_cases.py::test_edge_values[Log1p-float32]
    when: *plugin
    reason: Expm1 and Log1p lose all precision near 0. They are computed as exp(x) - 1 and log(x + 1).
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, RegisterExpm1 and RegisterLog1p
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - &zeroed
    test:
      - ops/test_op_cases.py::test_edge_values[InplaceAdd-float16]
      - ops/test_op_cases.py::test_edge_values[InplaceAdd-float32]
      - ops/test_op_cases.py::test_edge_values[InplaceAdd-int64]
      - ops/test_op_cases.py::test_edge_values[InplaceSub-float16]
      - ops/test_op_cases.py::test_edge_values[InplaceSub-float32]
      - ops/test_op_cases.py::test_edge_values[InplaceSub-int64]
      - ops/test_op_cases.py::test_edge_values[InplaceUpdate-float16]
      - ops/test_op_cases.py::test_edge_values[InplaceUpdate-float32]
      - ops/test_op_cases.py::test_edge_values[InplaceUpdate-int64]
      - ops/test_op_cases.py::test_edge_values[ScatterNdNonAliasingAdd-*]
    when: *plugin
    reason: >-
      An op with an empty input returns zeros, even where its result should not be zero.
      An update with no indices or an empty slice loses the whole tensor, PadV2 ignores its constant, and the Mean of nothing is 0
      instead of NaN. Such a kernel counts as a no-op, whose outputs are cleared.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_kernel_wrapper.cc, DmlKernelWrapperBase::ComputeImpl;
      tfdml/core/dml_operator_helper.h, InitializationHelper::IsNoOpKernel
    fails: {status: failed, observed: {failed: {no_indices: wrong value}}}

  - <<: *zeroed
    test:
      - ops/test_op_cases.py::test_edge_values[Mean-*]
      - ops/test_op_cases.py::test_edge_values[PadV2-*]
      - ops/test_op_cases.py::test_edge_values[TensorStridedSliceUpdate-*]
    fails: {status: failed, observed: {failed: {empty: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[CudnnRNNCanonicalToParamsV2-*]
      - ops/test_op_cases.py::test_values[CudnnRNNParamsToCanonicalV2-*]
    when: *plugin
    reason: >-
      CudnnRNNCanonicalToParamsV2 and CudnnRNNParamsToCanonicalV2 return empty tensors unless num_proj is set.
      Their counts of weights and biases are overwritten with num_params, which the V2 ops do not have.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cudnn_rnn_ops.cc, CudnnRNNCanonicalToParamsInitHelper and
      CudnnRNNParamsToCanonicalKernel
    fails: {status: failed, observed: {failed: {plain: wrong shape}}}

  - &zeros_like
    test:
      - ops/test_op_cases.py::test_placement[ZerosLike-int32]
      - ops/test_op_cases.py::test_values[ZerosLike-int32]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      ZerosLike of int32 crashes with SIGSEGV on a PluggableDevice.
      TensorFlow's kernel has its output in host memory but not its input, and it may reuse the input's buffer for the output.
      tf.signal.stft and tf.nn.ctc_loss call this op.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/constant_op.cc, ZerosLikeOp and its registration for DEVICE_DEFAULT
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {plain: crashed}}}

  - <<: *zeros_like
    test: ops/test_op_cases.py::test_edge_values[ZerosLike-int32]
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {scalar: crashed}}}

  - &ref
    test:
      - ops/test_op_cases.py::test_placement[ApplyAdaMax-*]
      - ops/test_op_cases.py::test_values[ApplyAdaMax-*]
      - ops/test_op_cases.py::test_placement[ApplyAdadelta-*]
      - ops/test_op_cases.py::test_values[ApplyAdadelta-*]
      - ops/test_op_cases.py::test_placement[ApplyAdagrad-*]
      - ops/test_op_cases.py::test_values[ApplyAdagrad-*]
      - ops/test_op_cases.py::test_placement[ApplyAdagradV2-*]
      - ops/test_op_cases.py::test_values[ApplyAdagradV2-*]
      - ops/test_op_cases.py::test_placement[ApplyAddSign-*]
      - ops/test_op_cases.py::test_values[ApplyAddSign-*]
      - ops/test_op_cases.py::test_placement[ApplyGradientDescent-*]
      - ops/test_op_cases.py::test_values[ApplyGradientDescent-*]
      - ops/test_op_cases.py::test_placement[ApplyMomentum-*]
      - ops/test_op_cases.py::test_values[ApplyMomentum-*]
      - ops/test_op_cases.py::test_placement[ApplyPowerSign-*]
      - ops/test_op_cases.py::test_values[ApplyPowerSign-*]
      - ops/test_op_cases.py::test_placement[ApplyRMSProp-*]
      - ops/test_op_cases.py::test_values[ApplyRMSProp-*]
      - ops/test_op_cases.py::test_placement[AssignAdd-*]
      - ops/test_op_cases.py::test_values[AssignAdd-*]
      - ops/test_op_cases.py::test_placement[AssignSub-*]
      - ops/test_op_cases.py::test_values[AssignSub-*]
      - ops/test_op_cases.py::test_placement[SparseApplyAdagrad-*]
      - ops/test_op_cases.py::test_values[SparseApplyAdagrad-*]
      - ops/test_op_cases.py::test_placement[SparseApplyAdagradV2-*]
      - ops/test_op_cases.py::test_values[SparseApplyAdagradV2-*]
    when: *plugin
    reason: >-
      Optimizers, AssignAdd and AssignSub abort the process on a reference variable.
      The kernel cache reads every input with TF_GetInput, which does not take a reference.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_kernel_wrapper.cc, DmlKernelWrapperBase::CreateKernelKey
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {plain: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_bad_input[ApplyAdaMax-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyAdadelta-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyAdagrad-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyAdagradV2-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyAddSign-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyGradientDescent-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyMomentum-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyPowerSign-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ApplyRMSProp-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagrad-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagradV2-gradient_shape]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {gradient_shape: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_bad_input[ApplyAdaMax-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyAdadelta-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyAdagrad-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyAdagradV2-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyAddSign-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyGradientDescent-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyMomentum-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyPowerSign-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ApplyRMSProp-vector_rate]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagrad-vector_rate]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagradV2-vector_rate]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {vector_rate: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_bad_input[AssignAdd-shapes]
      - ops/test_op_cases.py::test_bad_input[AssignSub-shapes]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {shapes: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseApplyAdagradV2-index_out_of_range]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {index_out_of_range: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_edge_values[ApplyAdaMax-*]
      - ops/test_op_cases.py::test_edge_values[ApplyAdadelta-*]
      - ops/test_op_cases.py::test_edge_values[ApplyAdagrad-*]
      - ops/test_op_cases.py::test_edge_values[ApplyAdagradV2-*]
      - ops/test_op_cases.py::test_edge_values[ApplyAddSign-*]
      - ops/test_op_cases.py::test_edge_values[ApplyGradientDescent-*]
      - ops/test_op_cases.py::test_edge_values[ApplyMomentum-*]
      - ops/test_op_cases.py::test_edge_values[ApplyPowerSign-*]
      - ops/test_op_cases.py::test_edge_values[ApplyRMSProp-*]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {empty: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_edge_values[AssignAdd-*]
      - ops/test_op_cases.py::test_edge_values[AssignSub-*]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {scalar: crashed}}}

  - <<: *ref
    test:
      - ops/test_op_cases.py::test_edge_values[SparseApplyAdagrad-*]
      - ops/test_op_cases.py::test_edge_values[SparseApplyAdagradV2-*]
    fails: {status: crashed, message: "SIGABRT ... Check failed: !input_is_ref(index)", observed: {failed: {no_rows: crashed}}}

  - &empty_variable
    test:
      - ops/test_op_cases.py::test_edge_values[AssignAddVariableOp-*]
      - ops/test_op_cases.py::test_edge_values[AssignSubVariableOp-*]
    when: *plugin
    reason: >-
      AssignAddVariableOp and AssignSubVariableOp abort the process on an empty variable.
      The kernel looks up a GPU buffer that an empty tensor does not have.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_assign_variable_op.cc, UpdateVariable
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {empty: crashed}}}

  - &update_slots
    test:
      - ops/test_op_cases.py::test_values[ResourceApplyAdagrad-*]
      - ops/test_op_cases.py::test_values[ResourceApplyAdagradV2-*]
    when: *plugin
    reason: >-
      ResourceApplyAdagrad and ResourceApplyAdagradV2 crash with SIGSEGV when update_slots is false.
      The accumulator is then both an input and an output of the DirectML graph, with no operator between.
      DirectMLX throws an exception, which nothing catches.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_training_ops.cc, DmlApplyAdagradKernel
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {update_slots: crashed}}}

  - &stateless
    test:
      - ops/test_op_cases.py::test_placement[StatelessRandomUniformIntV2-int64]
      - ops/test_op_cases.py::test_values[StatelessRandomUniformIntV2-int64]
    when: *plugin
    reason: >-
      StatelessRandomUniformIntV2 of int64 crashes with SIGSEGV. The kernel reads minval and maxval from inputs 2 and 3, as for the
      V1 op, and input 2 is the counter in GPU memory.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_random_ops.cc, RandomUniformInt64KernelSelector
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {plain: crashed}}}

  - <<: *stateless
    test: ops/test_op_cases.py::test_bad_input[StatelessRandomUniformIntV2-negative_size]
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {negative_size: crashed}}}

  - <<: *stateless
    test: ops/test_op_cases.py::test_bad_input[StatelessRandomUniformIntV2-seed_length]
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {seed_length: crashed}}}

  - <<: *stateless
    test: ops/test_op_cases.py::test_edge_values[StatelessRandomUniformIntV2-int64]
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {scalar: crashed}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Fill-bool]
      - ops/test_op_cases.py::test_edge_values[Fill-float16]
      - ops/test_op_cases.py::test_edge_values[Fill-float32]
      - ops/test_op_cases.py::test_edge_values[Fill-index_type=int32]
      - ops/test_op_cases.py::test_edge_values[Fill-index_type=int64]
      - ops/test_op_cases.py::test_edge_values[Fill-int16]
      - ops/test_op_cases.py::test_edge_values[Fill-int64]
      - ops/test_op_cases.py::test_edge_values[Fill-int8]
      - ops/test_op_cases.py::test_edge_values[Fill-uint16]
      - ops/test_op_cases.py::test_edge_values[Fill-uint8]
      - ops/test_op_cases.py::test_edge_values[LeakyRelu-*]
      - ops/test_op_cases.py::test_edge_values[Selu-*]
    when: *plugin
    reason: >-
      Fill, LeakyRelu and Selu abort the process on a tensor of more than 8 dimensions.
      Unlike the other element-wise kernels, they do not flatten it.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_fill_op.cc, DmlFillKernel; tfdml/kernels/dml_cwise_ops.cc,
      DmlLeakyReluKernel and DmlSeluKernel
    fails:
      status: crashed
      message: "SIGABRT ... Check failed: rank <= DML_TENSOR_DIMENSION_COUNT_MAX1"
      observed: {failed: {rank_9: crashed}}

  - &int16
    test:
      - ops/test_op_cases.py::test_placement[StridedSlice-Index=int16]
      - ops/test_op_cases.py::test_values[StridedSlice-Index=int16]
    when: *plugin
    reason: >-
      StridedSlice aborts the process when its indices are int16.
      The kernel is registered for every Index dtype, but reads only int32 and int64.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_strided_slice_op.cc, line 305
    fails: {status: crashed, message: SIGABRT ... begin must be either int32_t or int64_t, observed: {failed: {plain: crashed}}}

  - <<: *int16
    test: ops/test_op_cases.py::test_edge_values[StridedSlice-Index=int16]
    fails: {status: crashed, message: SIGABRT ... begin must be either int32_t or int64_t, observed: {failed: {one_element: crashed}}}

  - test:
      - ops/test_op_cases.py::test_*[CudnnRNNCanonicalToParams-float64]
      - ops/test_op_cases.py::test_*[CudnnRNNParamsToCanonical-float64]
    when: *plugin
    reason: >-
      CudnnRNNCanonicalToParams aborts the process in float64, for which it is registered.
      The cases of CudnnRNNParamsToCanonical get their input from that op.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cudnn_rnn_ops.cc, RegisterCudnnRNNCanonicalToParams
    fails: {status: crashed, message: SIGABRT ... Invalid or unsupported data type, observed: {failed: {plain: crashed}}}

  - test: ops/test_op_cases.py::test_*[QueueIsClosedV2]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      QueueIsClosedV2 crashes with SIGSEGV on a PluggableDevice.
      The kernel writes is_closed from the host, but is registered without HostMemory for it.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/queue_op.cc, QueueIsClosedOp::ComputeAsync;
      tensorflow/core/kernels/queue_ops.cc, its registration for DEVICE_DEFAULT
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {plain: crashed}}}

  - test:
      - ops/test_op_cases.py::test_*[FakeParam-resource]
      - ops/test_op_cases.py::test_*[FakeParam-string]
      - ops/test_op_cases.py::test_*[FakeParam-variant]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      FakeParam of a string, resource or variant crashes with SIGSEGV on a PluggableDevice.
      The kernel allocates its tensor in GPU memory, where the host then runs the constructors of the elements.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/functional_ops.cc, FakeParamOp
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {plain: crashed}}}

  - &centered
    test:
      - ops/test_op_cases.py::test_values[ApplyCenteredRMSProp-float16]
      - ops/test_op_cases.py::test_values[ResourceApplyCenteredRMSProp-float16]
    when: *plugin
    reason: >-
      ApplyCenteredRMSProp and ResourceApplyCenteredRMSProp always fail with "No attr named 'use_nesterov'". The kernel uses the
      attribute reader of the momentum optimizers.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_training_ops.cc, DmlApplyCenteredRMSPropKernel
    fails: {status: failed, message: "No attr named 'use_nesterov'", observed: {failed: {plain: NotFoundError}}}

  - <<: *centered
    test:
      - ops/test_op_cases.py::test_values[ApplyCenteredRMSProp-float32]
      - ops/test_op_cases.py::test_values[ResourceApplyCenteredRMSProp-float32]
    fails: {status: failed, message: "No attr named 'use_nesterov'", observed: {failed: {plain: NotFoundError, large: NotFoundError}}}

  - <<: *centered
    test:
      - ops/test_op_cases.py::test_bad_input[ApplyCenteredRMSProp-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[ResourceApplyCenteredRMSProp-gradient_shape]
    fails: {status: failed, message: "No attr named 'use_nesterov'", observed: {failed: {gradient_shape: NotFoundError}}}

  - <<: *centered
    test:
      - ops/test_op_cases.py::test_bad_input[ApplyCenteredRMSProp-vector_rate]
      - ops/test_op_cases.py::test_bad_input[ResourceApplyCenteredRMSProp-vector_rate]
    fails: {status: failed, message: "No attr named 'use_nesterov'", observed: {failed: {vector_rate: NotFoundError}}}

  - <<: *centered
    test:
      - ops/test_op_cases.py::test_edge_values[ApplyCenteredRMSProp-*]
      - ops/test_op_cases.py::test_edge_values[ResourceApplyCenteredRMSProp-*]
    fails: {status: failed, message: "No attr named 'use_nesterov'", observed: {failed: {empty: NotFoundError}}}

  - test:
      - ops/test_op_cases.py::test_values[ApplyAdam-*]
      - ops/test_op_cases.py::test_values[ResourceApplyAdam-*]
    when: *plugin
    reason: >-
      ApplyAdam and ResourceApplyAdam refuse use_nesterov=True.
      The kernel does so on purpose, and its message points to Nadam.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_training_ops.cc, DmlApplyAdamKernel
    fails: {status: failed, message: use_nesterov is not supported, observed: {failed: {use_nesterov: InvalidArgumentError}}}

  - test: ops/test_op_cases.py::test_edge_values[ApplyAdam-*]
    when: *plugin
    reason: >-
      ApplyAdam raises InternalError on an empty reference variable.
      For a no-op, every output is allocated, even one that is a reference.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_kernel_wrapper.cc, DmlKernelWrapperBase::ComputeImpl
    fails: {status: failed, message: allocate_output with ref type, observed: {failed: {empty: InternalError}}}

  - &conv3d
    test:
      - ops/test_op_cases.py::test_values[Conv3DBackpropFilter-float16]
      - ops/test_op_cases.py::test_values[Conv3DBackpropInput-float16]
    when: *plugin
    reason: >-
      Conv3DBackpropInput and Conv3DBackpropFilter always fail with "shape must be a vector". They are given a tensor where the V2
      ops are given its sizes, but it is read as sizes.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, Conv3DGradInitHelper
    fails:
      status: failed
      message: shape must be a vector of
      observed: {failed: {plain: InvalidArgumentError, strided: InvalidArgumentError, pointwise: InvalidArgumentError}}

  - <<: *conv3d
    test:
      - ops/test_op_cases.py::test_values[Conv3DBackpropFilter-float32]
      - ops/test_op_cases.py::test_values[Conv3DBackpropInput-float32]
    fails:
      status: failed
      message: shape must be a vector of
      observed: {failed: {plain: InvalidArgumentError, strided: InvalidArgumentError, pointwise: InvalidArgumentError, many_images: InvalidArgumentError, tensor_float: InvalidArgumentError}}

  - <<: *conv3d
    test:
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilter-*]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInput-*]
    fails:
      status: failed
      message: shape must be a vector of
      observed: {failed: {empty_batch: InvalidArgumentError, filter_wider_than_image: InvalidArgumentError}}

  - test:
      - ops/test_op_cases.py::test_values[Equal-bool]
      - ops/test_op_cases.py::test_values[Equal-float16]
      - ops/test_op_cases.py::test_values[Equal-float32]
      - ops/test_op_cases.py::test_values[Equal-int16]
      - ops/test_op_cases.py::test_values[Equal-int64]
      - ops/test_op_cases.py::test_values[Equal-int8]
      - ops/test_op_cases.py::test_values[Equal-uint8]
      - ops/test_op_cases.py::test_values[NotEqual-bool]
      - ops/test_op_cases.py::test_values[NotEqual-float16]
      - ops/test_op_cases.py::test_values[NotEqual-float32]
      - ops/test_op_cases.py::test_values[NotEqual-int16]
      - ops/test_op_cases.py::test_values[NotEqual-int64]
      - ops/test_op_cases.py::test_values[NotEqual-int8]
      - ops/test_op_cases.py::test_values[NotEqual-uint8]
    when: *plugin
    reason: Equal and NotEqual ignore incompatible_shape_error=False, and raise an error for shapes that do not broadcast.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_operator_helper.cc, BroadcastedOutputShapeInitHelper
    fails: {status: failed, message: Incompatible shapes, observed: {failed: {misfit_allowed: InvalidArgumentError}}}

  - test: ops/test_op_cases.py::test_edge_values[ReverseV2-*]
    when: *plugin
    reason: ReverseV2 refuses a tensor of more than 5 dimensions, where the CPU takes 8.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_reverse_op.cc, ReverseInitializationHelper
    fails: {status: failed, message: "support tensors of rank > 5", observed: {failed: {rank_7: UnimplementedError}}}

  - &no_compiler
    test:
      - ops/test_op_cases.py::test_*[XlaBroadcastHelper-*]
      - ops/test_op_cases.py::test_*[XlaConv-*]
      - ops/test_op_cases.py::test_*[XlaConvV2-*]
      - ops/test_op_cases.py::test_values[XlaDequantize]
      - ops/test_op_cases.py::test_*[XlaDot-*]
      - ops/test_op_cases.py::test_*[XlaDotV2-*]
      - ops/test_op_cases.py::test_*[XlaDynamicSlice-*]
      - ops/test_op_cases.py::test_*[XlaDynamicUpdateSlice-*]
      - ops/test_op_cases.py::test_*[XlaEinsum-*]
      - ops/test_op_cases.py::test_*[XlaGather-*]
      - ops/test_op_cases.py::test_values[XlaIf-bfloat16]
      - ops/test_op_cases.py::test_values[XlaIf-bool]
      - ops/test_op_cases.py::test_values[XlaIf-complex128]
      - ops/test_op_cases.py::test_values[XlaIf-complex64]
      - ops/test_op_cases.py::test_values[XlaIf-float16]
      - ops/test_op_cases.py::test_values[XlaIf-float32]
      - ops/test_op_cases.py::test_values[XlaIf-float64]
      - ops/test_op_cases.py::test_values[XlaIf-int16]
      - ops/test_op_cases.py::test_values[XlaIf-int32]
      - ops/test_op_cases.py::test_values[XlaIf-int64]
      - ops/test_op_cases.py::test_values[XlaIf-int8]
      - ops/test_op_cases.py::test_values[XlaIf-qint16]
      - ops/test_op_cases.py::test_values[XlaIf-qint32]
      - ops/test_op_cases.py::test_values[XlaIf-qint8]
      - ops/test_op_cases.py::test_values[XlaIf-quint16]
      - ops/test_op_cases.py::test_values[XlaIf-quint8]
      - ops/test_op_cases.py::test_values[XlaIf-resource]
      - ops/test_op_cases.py::test_values[XlaIf-string]
      - ops/test_op_cases.py::test_values[XlaIf-uint16]
      - ops/test_op_cases.py::test_values[XlaIf-uint32]
      - ops/test_op_cases.py::test_values[XlaIf-uint64]
      - ops/test_op_cases.py::test_values[XlaIf-uint8]
      - ops/test_op_cases.py::test_*[XlaKeyValueSort-*]
      - ops/test_op_cases.py::test_values[XlaLaunch]
      - ops/test_op_cases.py::test_*[XlaOptimizationBarrier-*]
      - ops/test_op_cases.py::test_values[XlaPad-Tindices=int32]
      - ops/test_op_cases.py::test_values[XlaPad-Tindices=int64]
      - ops/test_op_cases.py::test_values[XlaPad-bfloat16]
      - ops/test_op_cases.py::test_values[XlaPad-bool]
      - ops/test_op_cases.py::test_values[XlaPad-complex128]
      - ops/test_op_cases.py::test_values[XlaPad-complex64]
      - ops/test_op_cases.py::test_values[XlaPad-float16]
      - ops/test_op_cases.py::test_values[XlaPad-float32]
      - ops/test_op_cases.py::test_values[XlaPad-float64]
      - ops/test_op_cases.py::test_values[XlaPad-int16]
      - ops/test_op_cases.py::test_values[XlaPad-int32]
      - ops/test_op_cases.py::test_values[XlaPad-int64]
      - ops/test_op_cases.py::test_values[XlaPad-int8]
      - ops/test_op_cases.py::test_values[XlaPad-qint16]
      - ops/test_op_cases.py::test_values[XlaPad-qint32]
      - ops/test_op_cases.py::test_values[XlaPad-qint8]
      - ops/test_op_cases.py::test_values[XlaPad-quint16]
      - ops/test_op_cases.py::test_values[XlaPad-quint8]
      - ops/test_op_cases.py::test_values[XlaPad-string]
      - ops/test_op_cases.py::test_values[XlaPad-uint16]
      - ops/test_op_cases.py::test_values[XlaPad-uint32]
      - ops/test_op_cases.py::test_values[XlaPad-uint64]
      - ops/test_op_cases.py::test_values[XlaPad-uint8]
      - ops/test_op_cases.py::test_*[XlaReduce-*]
      - ops/test_op_cases.py::test_*[XlaReduceWindow-*]
      - ops/test_op_cases.py::test_*[XlaRngBitGenerator-*]
      - ops/test_op_cases.py::test_*[XlaScatter-*]
      - ops/test_op_cases.py::test_*[XlaSelectAndScatter-*]
      - ops/test_op_cases.py::test_*[XlaSelfAdjointEig-*]
      - ops/test_op_cases.py::test_values[XlaSharding-qint16]
      - ops/test_op_cases.py::test_values[XlaSharding-quint16]
      - ops/test_op_cases.py::test_values[XlaSharding-resource]
      - ops/test_op_cases.py::test_values[XlaSharding-string]
      - ops/test_op_cases.py::test_values[XlaSharding-variant]
      - ops/test_op_cases.py::test_values[XlaSort-bfloat16]
      - ops/test_op_cases.py::test_values[XlaSort-bool]
      - ops/test_op_cases.py::test_values[XlaSort-float16]
      - ops/test_op_cases.py::test_values[XlaSort-float32]
      - ops/test_op_cases.py::test_values[XlaSort-float64]
      - ops/test_op_cases.py::test_values[XlaSort-int16]
      - ops/test_op_cases.py::test_values[XlaSort-int32]
      - ops/test_op_cases.py::test_values[XlaSort-int64]
      - ops/test_op_cases.py::test_values[XlaSort-int8]
      - ops/test_op_cases.py::test_values[XlaSort-qint16]
      - ops/test_op_cases.py::test_values[XlaSort-qint32]
      - ops/test_op_cases.py::test_values[XlaSort-qint8]
      - ops/test_op_cases.py::test_values[XlaSort-quint16]
      - ops/test_op_cases.py::test_values[XlaSort-quint8]
      - ops/test_op_cases.py::test_values[XlaSort-resource]
      - ops/test_op_cases.py::test_values[XlaSort-string]
      - ops/test_op_cases.py::test_values[XlaSort-uint16]
      - ops/test_op_cases.py::test_values[XlaSort-uint32]
      - ops/test_op_cases.py::test_values[XlaSort-uint64]
      - ops/test_op_cases.py::test_values[XlaSort-uint8]
      - ops/test_op_cases.py::test_values[XlaSort-variant]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-qint16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-quint16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-resource]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-string]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-variant]
      - ops/test_op_cases.py::test_*[XlaSvd-*]
      - ops/test_op_cases.py::test_*[XlaVariadicReduce-*]
      - ops/test_op_cases.py::test_*[XlaVariadicReduceV2-*]
      - ops/test_op_cases.py::test_*[XlaVariadicSort-*]
      - ops/test_op_cases.py::test_*[XlaWhile-*]
      - ops/test_op_cases.py::test_values[XlaRecv-qint16]
      - ops/test_op_cases.py::test_values[XlaRecv-quint16]
      - ops/test_op_cases.py::test_values[XlaRecv-resource]
      - ops/test_op_cases.py::test_values[XlaRecv-string]
      - ops/test_op_cases.py::test_values[XlaRecv-variant]
      - ops/test_op_cases.py::test_values[XlaSend-qint16]
      - ops/test_op_cases.py::test_values[XlaSend-quint16]
      - ops/test_op_cases.py::test_values[XlaSend-resource]
      - ops/test_op_cases.py::test_values[XlaSend-string]
      - ops/test_op_cases.py::test_values[XlaSend-variant]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      The Xla ops have kernels for every device of type GPU, but raise UnimplementedError on a PluggableDevice, which has no XLA
      compiler.
      Soft placement therefore does not move them to the CPU.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 58312429e6ac, tensorflow/compiler/jit/xla_ops_on_regular_devices.cc, REGISTER_XLA_OPS_ON_DEVICE
    fails: {status: failed, message: Could not find compiler for platform DML, observed: {failed: {plain: UnimplementedError}}}

  - <<: *no_compiler
    test:
      - ops/test_op_cases.py::test_values[XlaReduce-bool]
      - ops/test_op_cases.py::test_values[XlaReduce-qint32]
      - ops/test_op_cases.py::test_values[XlaReduce-qint8]
      - ops/test_op_cases.py::test_values[XlaReduce-quint8]
      - ops/test_op_cases.py::test_values[XlaReduceWindow-bool]
      - ops/test_op_cases.py::test_values[XlaReduceWindow-qint32]
      - ops/test_op_cases.py::test_values[XlaReduceWindow-qint8]
      - ops/test_op_cases.py::test_values[XlaReduceWindow-quint8]
      - ops/test_op_cases.py::test_values[XlaScatter-bool]
      - ops/test_op_cases.py::test_values[XlaScatter-qint32]
      - ops/test_op_cases.py::test_values[XlaScatter-qint8]
      - ops/test_op_cases.py::test_values[XlaScatter-quint8]
      - ops/test_op_cases.py::test_values[XlaSelectAndScatter-complex128]
      - ops/test_op_cases.py::test_values[XlaSelectAndScatter-complex64]
      - ops/test_op_cases.py::test_values[XlaSelectAndScatter-qint32]
      - ops/test_op_cases.py::test_values[XlaSelectAndScatter-qint8]
      - ops/test_op_cases.py::test_values[XlaSelectAndScatter-quint8]
      - ops/test_op_cases.py::test_values[XlaVariadicReduce-bool]
      - ops/test_op_cases.py::test_values[XlaVariadicReduce-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicReduce-qint8]
      - ops/test_op_cases.py::test_values[XlaVariadicReduce-quint8]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-bool]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-qint16]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-qint8]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-quint16]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-quint8]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-string]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-bool]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-complex128]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-complex64]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-qint16]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-qint32]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-qint8]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-quint16]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-quint8]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-resource]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-string]
      - ops/test_op_cases.py::test_values[XlaVariadicSort-variant]
    fails: {status: failed, message: Could not find compiler for platform DML, observed: {failed: {ones: UnimplementedError}}}

  # The CPU refuses these two with the same class of error.
  - <<: *no_compiler
    test:
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-resource]
      - ops/test_op_cases.py::test_values[XlaVariadicReduceV2-variant]
    fails: {status: passed}

  - test: ops/test_op_cases.py::test_values[_ScopedAllocator-*]
    when: *plugin
    vendor: TensorFlow
    reason: _ScopedAllocator has a kernel for every device of type GPU, but a PluggableDevice has no ScopedAllocatorMgr.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow, tensorflow/core/kernels/scoped_allocator_ops.cc, ScopedAllocatorOp::Compute;
      tensorflow/core/framework/device_base.h, DeviceBase::GetScopedAllocatorMgr
    fails: {status: failed, message: ScopedAllocatorMgr not supported, observed: {failed: {plain: InternalError}}}

  - test:
      - ops/test_op_cases.py::test_values[XlaSharding-bfloat16]
      - ops/test_op_cases.py::test_values[XlaSharding-bool]
      - ops/test_op_cases.py::test_values[XlaSharding-complex128]
      - ops/test_op_cases.py::test_values[XlaSharding-complex64]
      - ops/test_op_cases.py::test_values[XlaSharding-float16]
      - ops/test_op_cases.py::test_values[XlaSharding-float32]
      - ops/test_op_cases.py::test_values[XlaSharding-float64]
      - ops/test_op_cases.py::test_values[XlaSharding-int16]
      - ops/test_op_cases.py::test_values[XlaSharding-int32]
      - ops/test_op_cases.py::test_values[XlaSharding-int64]
      - ops/test_op_cases.py::test_values[XlaSharding-int8]
      - ops/test_op_cases.py::test_values[XlaSharding-qint32]
      - ops/test_op_cases.py::test_values[XlaSharding-qint8]
      - ops/test_op_cases.py::test_values[XlaSharding-quint8]
      - ops/test_op_cases.py::test_values[XlaSharding-uint16]
      - ops/test_op_cases.py::test_values[XlaSharding-uint32]
      - ops/test_op_cases.py::test_values[XlaSharding-uint64]
      - ops/test_op_cases.py::test_values[XlaSharding-uint8]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-bfloat16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-bool]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-complex128]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-complex64]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-float16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-float32]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-float64]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-int16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-int32]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-int64]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-int8]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-qint32]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-qint8]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-quint8]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-uint16]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-uint32]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-uint64]
      - ops/test_op_cases.py::test_values[XlaSpmdShardToFullShape-uint8]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      XlaSharding and XlaSpmdShardToFullShape crash with SIGSEGV on the CPU when they run outside a compiled function.
      XlaSharding compiles to a custom call, for which the CPU's compiler finds no function, and the code is run all the same.
    confirmed: source
    source_location: tensorflow/tensorflow 0406598a59a7, tensorflow/compiler/tf2xla/kernels/sharding_op.cc, ShardingOp::Compile
    fails: {status: crashed, message: SIGSEGV, observed: {failed: {plain: crashed on the CPU}}}

  - test: ops/test_op_cases.py::test_bad_input[Slice-length]
    when: *plugin
    reason: >-
      Slice reads past the end of begin and size when they are shorter than the rank, and aborts the process instead of raising an
      error.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_slice_op.cc, SliceShapeHelper
    fails:
      - {status: crashed, message: "SIGABRT ... Check failed", observed: {failed: {length: crashed}}}
      - {status: failed, observed: {failed: {length: no error}}}

  - &slice
    test: ops/test_op_cases.py::test_bad_input[Slice-negative_start]
    when: *plugin
    reason: Slice aborts the process instead of raising an error for a begin or size out of range.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_slice_op.cc, SliceShapeHelper
    fails: {status: crashed, message: "SIGABRT ... Check failed: 0 <= slice_", observed: {failed: {negative_start: crashed}}}

  - <<: *slice
    test: ops/test_op_cases.py::test_bad_input[Slice-too_long]
    fails: {status: crashed, message: "SIGABRT ... Check failed: 0 <= slice_", observed: {failed: {too_long: crashed}}}

  - test: ops/test_op_cases.py::test_bad_input[Tile-negative]
    when: *plugin
    reason: Tile aborts the process instead of raising an error for a negative multiple.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_tile_op.cc, TileShapeHelper
    fails: {status: crashed, message: "SIGABRT ... Check failed: multiples_array[i] >= 0", observed: {failed: {negative: crashed}}}

  - test: ops/test_op_cases.py::test_bad_input[Tile-length]
    when: *plugin
    reason: >-
      Tile reads past the end of multiples when it is shorter than the rank, instead of raising an error.
      What follows depends on the memory there.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_tile_op.cc, TileShapeHelper
    fails:
      - {status: failed, observed: {failed: {length: no error}}}
      - {status: failed, observed: {failed: {length: ResourceExhaustedError}}}
      - {status: crashed, message: "SIGABRT ... Check failed", observed: {failed: {length: crashed}}}

  - test: ops/test_op_cases.py::test_bad_input[Transpose-axis]
    when: *plugin
    reason: >-
      Transpose aborts the process instead of raising an error for an axis out of range.
      Before that check, SimplifyTranspose has used the axis as an index.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_transpose_op.cc, GetOutputShapesHelper
    fails: {status: crashed, message: SIGABRT ... Check failed, observed: {failed: {axis: crashed}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[RandomStandardNormal-negative_size]
      - ops/test_op_cases.py::test_bad_input[RandomUniform-negative_size]
    when: *plugin
    reason: RandomUniform and RandomStandardNormal abort the process instead of raising an error for a negative size.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_operator_helper.h, GetOutputShapeFromDimsTensorHelper
    fails:
      status: crashed
      message: "SIGABRT ... Expected shape dimensions to be non-negative"
      observed: {failed: {negative_size: crashed}}

  - test: ops/test_op_cases.py::test_bad_input[ClipByValue-shapes]
    when: *plugin
    reason: ClipByValue aborts the process instead of raising an error for bounds of another shape.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, ElementWiseInitHelper
    fails: {status: crashed, message: "SIGABRT ... Check failed: (in_dim_0 == in_dim_1)", observed: {failed: {shapes: crashed}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[AvgPool3DGrad-rank]
      - ops/test_op_cases.py::test_bad_input[AvgPoolGrad-rank]
    when: *plugin
    reason: AvgPoolGrad and AvgPool3DGrad abort the process instead of raising an error for a gradient of the wrong rank.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_pooling_ops.cc, DmlAvgPoolingGradKernel
    fails:
      status: crashed
      message: "SIGABRT ... Check failed: tensor_layout.size() == dimensions.size()"
      observed: {failed: {rank: crashed}}

  - test: ops/test_op_cases.py::test_bad_input[Conv2DBackpropFilter-rank]
    when: *plugin
    reason: Conv2DBackpropFilter aborts the process instead of raising an error for an input of the wrong rank.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, DmlConv2DBackpropFilterKernel
    fails: {status: crashed, message: "SIGABRT ... Check failed: ctx->GetInputTensorShape(0).dims()", observed: {failed: {rank: crashed}}}

  - test: ops/test_op_cases.py::test_bad_input[Conv2DBackpropFilter-gradient_shape]
    when: {<<: *plugin, evidence: emulated}
    reason: >-
      Conv2DBackpropFilter does not check the shape of out_backprop.
      The emulator computes what it is given.
      Real DirectML may refuse it.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, Conv2DGradInitHelper and
      DmlConv2DBackpropFilterKernel
    fails: {status: failed, observed: {failed: {gradient_shape: no error}}}

  - test: ops/test_op_cases.py::test_bad_input[Conv2DBackpropFilter-batch_stride]
    when: *plugin
    reason: >-
      Conv2DBackpropFilter raises UnimplementedError for a stride in the batch dimension, where the CPU raises InvalidArgumentError.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, InitConv2DParameters
    fails: {status: failed, observed: {failed: {batch_stride: UnimplementedError}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[EluGrad-shapes]
      - ops/test_op_cases.py::test_bad_input[LeakyReluGrad-shapes]
      - ops/test_op_cases.py::test_bad_input[Relu6Grad-shapes]
      - ops/test_op_cases.py::test_bad_input[ReluGrad-shapes]
      - ops/test_op_cases.py::test_bad_input[SeluGrad-shapes]
    when: *plugin
    reason: >-
      The gradients of Relu, Relu6, LeakyRelu, Elu and Selu raise no error for inputs of different shapes.
      The result of BCast is used without asking whether it is valid.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_relu_ops.cc, LuGradInitHelper
    fails: {status: failed, observed: {failed: {shapes: no error}}}

  - &zero
    test:
      - ops/test_op_cases.py::test_bad_input[Div-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[FloorMod-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[Mod-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[TruncateDiv-division_by_zero]
      - ops/test_op_cases.py::test_bad_input[TruncateMod-division_by_zero]
    when: *plugin
    reason: >-
      Integer division by zero, and an integer to a negative power, raise no error.
      The kernels do not look at the values in GPU memory.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, RegisterDiv, RegisterFloorMod, RegisterMod,
      RegisterTruncateDiv, RegisterTruncateMod and RegisterPow
    fails: {status: failed, observed: {failed: {division_by_zero: no error}}}

  - <<: *zero
    test: ops/test_op_cases.py::test_bad_input[Pow-negative_exponent]
    fails: {status: failed, observed: {failed: {negative_exponent: no error}}}

  - &index
    test:
      - ops/test_op_cases.py::test_bad_input[CropAndResize-image_out_of_range]
      - ops/test_op_cases.py::test_bad_input[CropAndResizeGradBoxes-image_out_of_range]
      - ops/test_op_cases.py::test_bad_input[CropAndResizeGradImage-image_out_of_range]
    when: *plugin
    reason: >-
      Scatters, sparse Adagrad, CropAndResize and ReverseSequence raise no error for an index or a length out of range.
      The kernels check shapes, but not the values in GPU memory.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_scatter_ops.cc, ScatterUpdateInitializationHelper;
      tfdml/kernels/dml_crop_and_resize_op.cc, CropAndResizeInitHelper; tfdml/kernels/dml_reverse_sequence_op.cc,
      ReverseSequenceInitHelper
    fails: {status: failed, observed: {failed: {image_out_of_range: no error}}}

  - <<: *index
    test:
      - ops/test_op_cases.py::test_bad_input[ResourceScatterAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterDiv-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMax-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMin-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterMul-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdAdd-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterNdUpdate-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterSub-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceScatterUpdate-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyAdagrad-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ResourceSparseApplyAdagradV2-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNdNonAliasingAdd-index_out_of_range]
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - <<: *index
    test: ops/test_op_cases.py::test_bad_input[ReverseSequence-too_long]
    fails: {status: failed, observed: {failed: {too_long: no error}}}

  - test: ops/test_op_cases.py::test_bad_input[ResizeBilinearGrad-zero_size]
    when: *plugin
    reason: ResizeBilinearGrad raises no error for a gradient whose height or width is 0.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_resize_grad_ops.cc, ImageResizerGradientState
    fails: {status: failed, observed: {failed: {zero_size: no error}}}

  - <<: *conv3d
    test:
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilter-float32]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInput-float32]
    fails: {status: failed, observed: {failed: {empty_batch: InvalidArgumentError, empty_output: InvalidArgumentError, filter_wider_than_image: InvalidArgumentError}}}

  - test: ops/test_op_cases.py::test_values[Pow-int64]
    when: *plugin
    reason: Pow of int64 is wrong past 32 bits. The kernel casts its inputs to int32.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, RegisterPow
    fails: {status: failed, observed: {failed: {past_32_bits: wrong value}}}

  - <<: *empty_variable
    test:
      - ops/test_op_cases.py::test_malformed_input[AssignAddVariableOp-float32]
      - ops/test_op_cases.py::test_malformed_input[AssignSubVariableOp-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {empty_from_resource: crashed}}}

  - <<: *empty_variable
    test:
      - ops/test_op_cases.py::test_variations[AssignAddVariableOp-float32]
      - ops/test_op_cases.py::test_variations[AssignSubVariableOp-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {plain_size_7_to_0: crashed}}}

  - <<: *update_slots
    test:
      - ops/test_op_cases.py::test_variations[ResourceApplyAdagrad-float32]
      - ops/test_op_cases.py::test_variations[ResourceApplyAdagradV2-float32]
    fails: {status: crashed, message: "SIGSEGV", observed: {failed: {update_slots: crashed}}}

  - <<: *stateless
    test:
      - ops/test_op_cases.py::test_malformed_input[StatelessRandomUniformIntV2-int64]
      - ops/test_op_cases.py::test_second_gpu[StatelessRandomUniformIntV2-int64]
      - ops/test_op_cases.py::test_variations[StatelessRandomUniformIntV2-int64]
    fails: {status: crashed, message: "SIGSEGV", observed: {failed: {plain: crashed}}}

  - <<: *scatter_nd
    test: ops/test_op_cases.py::test_variations[ScatterNd-float32]
    fails: {status: failed, observed: {failed: {nan: no NaN}}}

  - test:
      - ops/test_op_cases.py::test_second_gpu[AssignAddVariableOp-float32]
      - ops/test_op_cases.py::test_second_gpu[AssignSubVariableOp-float32]
    when: *plugin
    reason: >-
      AssignAddVariableOp and AssignSubVariableOp never free the memory of their two tensors.
      TensorFlow makes a TF_Tensor of each for the plugin's callback, and neither side deletes them.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_assign_variable_op.cc, UpdateVariable; tensorflow/tensorflow
      04e9b36c8663, tensorflow/c/kernels_experimental.cc, TF_AssignUpdateVariable
    fails: {status: failed, observed: {failed: {plain: leak}}}

  - test: ops/test_op_cases.py::test_variations[ResourceGatherNd-float32]
    when: *plugin
    reason: >-
      ResourceGatherNd reads the wrong variable when it is called again with indices of the same shape.
      The cached kernel keeps the first call's variable, which is no part of the cache's key.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_gather_nd_op.cc, GatherNdInitHelper; tfdml/core/dml_kernel_wrapper.cc,
      DmlKernelWrapperBase::CreateKernelKey
    fails: {status: failed, observed: {failed: {nan: no NaN, rows_size_5_to_1: wrong shape}}}

  - &empty_buffer
    test: ops/test_op_cases.py::test_malformed_input[ResourceGather-float32]
    when: *plugin
    reason: >-
      FusedBatchNorm with running averages, ResourceGather and the scatters abort the process on an empty tensor, and Where on a scalar.
      The kernels look up a GPU buffer that an empty tensor does not have.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_batch_norm_ops.cc, FusedBatchNormInitializationHelper::IsNoOpKernel;
      dml_gather_op.cc and dml_scatter_ops.cc, which have no IsNoOpKernel; dml_where_op.cc, DmlWhereKernel
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {resource_empty: crashed}}}

  - <<: *empty_buffer
    test: ops/test_op_cases.py::test_malformed_input[Where-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {input_scalar: crashed}}}

  - <<: *empty_buffer
    test:
      - ops/test_op_cases.py::test_variations[FusedBatchNorm-float32]
      - ops/test_op_cases.py::test_variations[FusedBatchNormV2-float32]
      - ops/test_op_cases.py::test_variations[FusedBatchNormV3-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {running_averages_size_7_to_0: crashed}}}

  - <<: *empty_buffer
    test:
      - ops/test_op_cases.py::test_variations[ResourceScatterAdd-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterDiv-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterMax-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterMin-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterMul-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterSub-float32]
      - ops/test_op_cases.py::test_variations[ResourceScatterUpdate-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: it != allocations_by_id_.end()", observed: {failed: {scalar_update_size_5_to_0: crashed}}}

  - &pool_lengths
    test:
      - ops/test_op_cases.py::test_malformed_input[AvgPool3DGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[AvgPoolGrad-float32]
    when: *plugin
    reason: >-
      AvgPoolGrad and MaxPoolV2 abort the process if orig_input_shape or ksize is too short. They index it before checking its length.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_pooling_ops.cc, AvgPoolGradInitHelper and PoolInitHelper
    fails: {status: crashed, message: "SIGABRT ... Check failed: index >= 0 && index < num_total_dims", observed: {failed: {orig_input_shape_scalar: crashed}}}

  - <<: *pool_lengths
    test: ops/test_op_cases.py::test_malformed_input[MaxPoolV2-float32]
    fails: {status: crashed, message: "SIGABRT ... Check failed: index >= 0 && index < num_total_dims", observed: {failed: {ksize_empty: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[BlockLSTM-float32]
      - ops/test_op_cases.py::test_malformed_input[BlockLSTMV2-float32]
    when: *plugin
    reason: BlockLSTM aborts the process for a negative seq_len_max, which it gives to vector::reserve.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_lstm_ops.cc, DmlBlockLstmOp
    fails: {status: crashed, message: "SIGABRT ... terminate called after throwing an instance of 'std::length_error'", observed: {failed: {seq_len_max_negative: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[ClipByValue-float32]
    when: *plugin
    reason: ClipByValue aborts the process for a bound that cannot be broadcast.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_operator_helper.cc, BroadcastTensorShape
    fails: {status: crashed, message: "SIGABRT ... Check failed: (in_dim_0 == in_dim_1) || (in_dim_0 == 1) || (in_dim_1 == 1)", observed: {failed: {clip_value_min_empty: crashed}}}

  - test: ops/test_op_cases.py::test_malformed_input[Conv2DBackpropFilter-float32]
    when: *plugin
    reason: Conv2DBackpropFilter aborts the process for an input whose rank is not 4.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, DmlConv2DBackpropFilterKernel
    fails: {status: crashed, message: "SIGABRT ... Check failed: ctx->GetInputTensorShape(0).dims() == kDimensionCount", observed: {failed: {input_of_higher_rank: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[DynamicStitch-float32]
      - ops/test_op_cases.py::test_malformed_input[ParallelDynamicStitch-float32]
    when: *plugin
    reason: DynamicStitch aborts the process for a negative index. Only the greatest index is looked at.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_dynamic_stitch_op.cc, DmlDynamicStitchKernel
    fails: {status: crashed, message: "SIGABRT ... Check failed: offset < size_in_bytes_", observed: {failed: {indices_negative: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[Pad-float32]
      - ops/test_op_cases.py::test_malformed_input[PadV2-float32]
    when: *plugin
    reason: Pad aborts the process if the output's size overflows. It builds the shape with AddDim, which cannot return an error.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_pad_op.cc, PadInitHelper
    fails: {status: crashed, message: "SIGABRT ... Non-OK-status: InitDims(dim_sizes) status: INVALID_ARGUMENT: Encountered", observed: {failed: {paddings_huge: crashed}}}

  - test:
      - ops/test_op_cases.py::test_malformed_input[MatrixDiagV2-float32]
      - ops/test_op_cases.py::test_malformed_input[MatrixDiagV3-float32]
      - ops/test_op_cases.py::test_malformed_input[Roll-float32]
      - ops/test_op_cases.py::test_malformed_input[Slice-float32]
      - ops/test_op_cases.py::test_malformed_input[Tile-float32]
    when: *plugin
    reason: >-
      Roll, Slice, Tile, MatrixDiagV2 and MatrixDiagV3 read outside their parameters, and so may crash or hang.
      Roll does not check that an axis is at least -rank, and the others do not check the lengths of begin, size, multiples, num_rows
      and num_cols.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_roll_op.cc, RollInitHelper; dml_slice_op.cc, SliceShapeHelper;
      dml_tile_op.cc, TileShapeHelper; dml_matrix_diag_ops.cc, MatrixDiagInitHelper
    fails:
      - {status: crashed, message: "in ... (float32), sample"}
      - {status: timeout, message: "in ... (float32), sample"}
      - {status: passed}

  - test:
      - ops/test_op_cases.py::test_variations[BlockLSTM-float32]
      - ops/test_op_cases.py::test_variations[BlockLSTMV2-float32]
    when: *plugin
    reason: The CPU's BlockLSTM, which is the reference, aborts the process if seq_len_max exceeds the steps of x.
    vendor: TensorFlow
    confirmed: [host, source]
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/rnn/lstm_ops.cc, BlockLSTMOp::Compute
    fails: {status: crashed, message: "SIGABRT ... Check failed: limit <= dim0_size", observed: {failed: {plain_size_3_to_0: crashed on the CPU}}}

  - test: ops/test_op_cases.py::test_variations[Conv3DBackpropInputV2-float32]
    when: *plugin
    reason: The CPU's Conv3DBackpropInput, which is the reference, divides by zero for a filter without output channels.
    vendor: TensorFlow
    confirmed: host
    fails: {status: crashed, message: "SIGFPE", observed: {failed: {tensor_float_size_8_to_0: crashed on the CPU}}}

undecided:
  - test:
      - ops/test_op_cases.py::test_placement[BatchMatrixSetDiag-*]
      - ops/test_op_cases.py::test_values[BatchMatrixSetDiag-*]
      - ops/test_op_cases.py::test_placement[MatrixSetDiag-*]
      - ops/test_op_cases.py::test_values[MatrixSetDiag-*]
      - ops/test_op_cases.py::test_placement[MatrixSetDiagV2-*]
      - ops/test_op_cases.py::test_values[MatrixSetDiagV2-*]
    when: *plugin
    lacks: a DirectML tensor that is larger than its buffer
    reason: >-
      The plugin's MatrixSetDiag describes one element as a whole tensor.
      What real DirectML then does has not been seen. tf.linalg.set_diag uses MatrixSetDiagV3, which runs on the CPU.

  - test: ops/test_op_cases.py::test_values[LSTMBlockCellGrad-*]
    when: *plugin
    lacks: a DirectML tensor that is larger than its buffer
    reason: >-
      With peepholes, DmlLstmCellBlockGradOp sums the peephole gradients over axis 0, but the batch is axis 2.
      The result does not fit its output, and what real DirectML then does has not been seen.

  - test: ops/test_op_cases.py::test_bad_input[AddN-shapes]
    when: *plugin
    lacks: a DirectML tensor that is larger than its buffer
    reason: >-
      DmlAddNKernel does not compare its inputs' shapes, and describes each as having the first one's.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_bad_input[LogSoftmax-scalar]
      - ops/test_op_cases.py::test_bad_input[Softmax-scalar]
    when: *plugin
    lacks: a DirectML tensor without elements
    reason: >-
      DmlMaxActivationKernel does not refuse a scalar, and reads the size of its axis -1.
      DirectML does not allow the tensor that it then describes.

  - test: ops/test_op_cases.py::test_bad_input[Transpose-repeated]
    when: *plugin
    lacks: a DirectML tensor without elements
    reason: >-
      TransposeInitHelper does not refuse a repeated axis.
      DirectML does not allow the tensor that the kernel then describes.

  - test:
      - ops/test_op_cases.py::test_malformed_input[MatrixSetDiag-float32]
      - ops/test_op_cases.py::test_malformed_input[MatrixSetDiagV2-float32]
      - ops/test_op_cases.py::test_placement[MatrixSetDiag-bool]
      - ops/test_op_cases.py::test_placement[MatrixSetDiag-float16]
      - ops/test_op_cases.py::test_placement[MatrixSetDiag-float32]
      - ops/test_op_cases.py::test_placement[MatrixSetDiagV2-bool]
      - ops/test_op_cases.py::test_placement[MatrixSetDiagV2-float16]
      - ops/test_op_cases.py::test_placement[MatrixSetDiagV2-float32]
      - ops/test_op_cases.py::test_second_gpu[MatrixSetDiag-float32]
      - ops/test_op_cases.py::test_second_gpu[MatrixSetDiagV2-float32]
      - ops/test_op_cases.py::test_values[MatrixSetDiag-bool]
      - ops/test_op_cases.py::test_values[MatrixSetDiag-float16]
      - ops/test_op_cases.py::test_values[MatrixSetDiag-float32]
      - ops/test_op_cases.py::test_values[MatrixSetDiagV2-bool]
      - ops/test_op_cases.py::test_values[MatrixSetDiagV2-float16]
      - ops/test_op_cases.py::test_values[MatrixSetDiagV2-float32]
      - ops/test_op_cases.py::test_variations[MatrixSetDiag-float32]
      - ops/test_op_cases.py::test_variations[MatrixSetDiagV2-float32]
    when: *plugin
    lacks: a DirectML tensor that is larger than its buffer
    reason: >-
      The plugin's MatrixSetDiag describes one element as a whole tensor.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_malformed_input[AvgPool-float32]
      - ops/test_op_cases.py::test_malformed_input[AvgPool3D-float32]
      - ops/test_op_cases.py::test_malformed_input[MaxPool-float32]
      - ops/test_op_cases.py::test_malformed_input[MaxPool3D-float32]
    when: *plugin
    lacks: host memory for a DirectML operator
    reason: >-
      The pooling kernels refuse a ksize of zero, but not a negative one, which DirectML is given as an unsigned number.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_malformed_input[AddN-float32]
      - ops/test_op_cases.py::test_malformed_input[EluGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[LeakyReluGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[Relu6Grad-float32]
      - ops/test_op_cases.py::test_malformed_input[ReluGrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdaMax-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdadelta-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdagrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdagradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdam-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAdamWithAmsgrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyAddSign-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyGradientDescent-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyKerasMomentum-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyMomentum-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyPowerSign-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceApplyRMSProp-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterAdd-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterDiv-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterMax-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterMin-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterMul-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterSub-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterUpdate-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyAdagrad-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceSparseApplyAdagradV2-float32]
      - ops/test_op_cases.py::test_malformed_input[SeluGrad-float32]
      - ops/test_op_cases.py::test_variations[AdjustContrastv2-float32]
    when: *plugin
    lacks: a DirectML tensor that is larger than its buffer
    reason: >-
      The kernels do not refuse every input of the wrong rank or size, and then describe tensors that DirectML does not allow.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_malformed_input[LogSoftmax-float32]
      - ops/test_op_cases.py::test_malformed_input[ReverseSequence-float32]
      - ops/test_op_cases.py::test_malformed_input[Softmax-float32]
      - ops/test_op_cases.py::test_malformed_input[Transpose-float32]
    when: *plugin
    lacks: a DirectML tensor without elements
    reason: >-
      The kernels do not refuse every input of the wrong rank or size, and then describe tensors that DirectML does not allow.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_malformed_input[Conv3D-float32]
      - ops/test_op_cases.py::test_malformed_input[Conv3DBackpropFilterV2-float32]
      - ops/test_op_cases.py::test_malformed_input[ResourceScatterNdUpdate-float32]
      - ops/test_op_cases.py::test_variations[AvgPool3DGrad-float32]
      - ops/test_op_cases.py::test_variations[AvgPoolGrad-float32]
    when: *plugin
    lacks: a DirectML operator whose tensors do not fit together
    reason: >-
      The kernels do not refuse every input of the wrong rank or size, and then describe tensors that DirectML does not allow.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_malformed_input[ResourceStridedSliceAssign-float32]
      - ops/test_op_cases.py::test_malformed_input[TensorStridedSliceUpdate-float32]
    when: *plugin
    lacks: a DirectML tensor of 2^32 elements or more
    reason: >-
      The kernels do not refuse every input of the wrong rank or size, and then describe tensors that DirectML does not allow.
      What real DirectML then does has not been seen.

  - test:
      - ops/test_op_cases.py::test_variations[ResourceStridedSliceAssign-float32]
      - ops/test_op_cases.py::test_variations[TensorStridedSliceUpdate-float32]
    when: *plugin
    lacks: a DirectML tensor of 2^32 elements or more, a DirectML tensor without elements
    reason: >-
      The kernels do not refuse every input of the wrong rank or size, and then describe tensors that DirectML does not allow.
      What real DirectML then does has not been seen.
