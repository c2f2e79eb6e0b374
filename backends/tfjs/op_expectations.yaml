# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
# What the op cases find in TensorFlow.js. An anchor joins the entries that have one cause.
schema: 1

expectations:
  - test:
      - ops/test_op_cases.py::test_placement[Bincount-webgl]
      - ops/test_op_cases.py::test_placement[BroadcastArgs-webgl]
      - ops/test_op_cases.py::test_placement[DenseBincount-webgl]
      - ops/test_op_cases.py::test_placement[LinSpace-webgl]
      - ops/test_op_cases.py::test_placement[NonMaxSuppressionV3-webgl]
      - ops/test_op_cases.py::test_placement[NonMaxSuppressionV4-webgl]
      - ops/test_op_cases.py::test_placement[Range-webgl]
      - ops/test_op_cases.py::test_placement[SparseFillEmptyRows-webgl]
      - ops/test_op_cases.py::test_placement[SparseReshape-webgl]
      - ops/test_op_cases.py::test_placement[SparseSegmentMean-webgl]
      - ops/test_op_cases.py::test_placement[SparseSegmentSum-webgl]
      - ops/test_op_cases.py::test_placement[Unique-webgl]
    reason: These kernels are registered for webgl, and compute in JavaScript by design.
    answer: cpu

  - test:
      - ops/test_op_cases.py::test_placement[NonMaxSuppressionV3-webgpu]
      - ops/test_op_cases.py::test_placement[Range-webgpu]
    reason: These kernels are registered for webgpu, and compute in JavaScript by design.
    answer: cpu

  - &resize_gradient
    test:
      - ops/test_op_cases.py::test_values[ResizeBilinearGrad-wasm]
      - ops/test_op_cases.py::test_values[ResizeBilinearGrad-webgl]
      - ops/test_op_cases.py::test_values[ResizeBilinearGrad-webgpu]
    reason: >-
      ResizeBilinearGrad of the cpu backend swaps the height and the width in its result's shape. The other backends have the right
      shape, and differ from it.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/ResizeBilinearGrad.ts
    fails:
      status: failed
      observed:
        failed:
          {plain_up: wrong shape, corners_up: wrong shape, centres_up: wrong shape, plain_down: wrong shape, corners_down: wrong shape,
           centres_down: wrong shape, doubled: wrong shape, large: wrong shape}

  - <<: *resize_gradient
    test:
      - ops/test_op_cases.py::test_edge_values[ResizeBilinearGrad-wasm]
      - ops/test_op_cases.py::test_edge_values[ResizeBilinearGrad-webgl]
      - ops/test_op_cases.py::test_edge_values[ResizeBilinearGrad-webgpu]
    fails: {status: failed, observed: {failed: {same_size: wrong shape, to_one_pixel: wrong shape}}}

  - &nearest_gradient
    test:
      - ops/test_op_cases.py::test_edge_values[ResizeNearestNeighborGrad-wasm]
      - ops/test_op_cases.py::test_edge_values[ResizeNearestNeighborGrad-webgl]
      - ops/test_op_cases.py::test_edge_values[ResizeNearestNeighborGrad-webgpu]
    reason: >-
      ResizeNearestNeighborGrad of the cpu backend is wrong for every image but the first. It reads the gradient at the offset of the
      image's batch, and so the other backends differ from it.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/ResizeNearestNeighborGrad.ts
    fails: {status: failed, observed: {failed: {one_pixel: wrong value, to_one_pixel: wrong value}}}

  - <<: *nearest_gradient
    test:
      - ops/test_op_cases.py::test_values[ResizeNearestNeighborGrad-wasm]
      - ops/test_op_cases.py::test_values[ResizeNearestNeighborGrad-webgl]
      - ops/test_op_cases.py::test_values[ResizeNearestNeighborGrad-webgpu]
    fails:
      status: failed
      observed:
        failed:
          {plain_up: wrong value, corners_up: wrong value, centres_up: wrong value, plain_down: wrong value, corners_down: wrong value,
           centres_down: wrong value, doubled: wrong value, large: wrong value}

  - &batch_broadcast
    test: ops/test_op_cases.py::test_values[BatchMatMulV2-webgl]
    reason: >-
      matMul cannot broadcast the batch dimensions of both operands. Each backend flattens them and takes the larger count, so the
      result has too few values.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/BatchMatMul.ts, and the same in each backend's BatchMatMul
    fails: {status: failed, observed: {failed: {broadcast: error}}}

  - <<: *batch_broadcast
    test: ops/test_op_cases.py::test_values[BatchMatMulV2-cpu]
    fails: {status: failed, observed: {failed: {broadcast: wrong shape}}}

  - <<: *batch_broadcast
    test: ops/test_op_cases.py::test_values[BatchMatMulV2-webgpu]
    reason: >-
      matMul cannot broadcast the batch dimensions of both operands. Each backend flattens them and takes the larger count, so the
      result has too few values. Also: matMul on webgpu throws for a batch of more than 65,535 matrices.
    fails: {status: failed, observed: {failed: {many_matrices: error, broadcast: error}}}

  - &negative_axis
    test:
      - ops/test_op_cases.py::test_values[Cumprod-wasm]
      - ops/test_op_cases.py::test_values[Cumprod-webgl]
      - ops/test_op_cases.py::test_values[Cumprod-webgpu]
      - ops/test_op_cases.py::test_values[Cumsum-wasm]
      - ops/test_op_cases.py::test_values[Cumsum-webgl]
      - ops/test_op_cases.py::test_values[Cumsum-webgpu]
    reason: >-
      cumsum and cumprod do not take a negative axis. It reaches getAxesPermutation as it is, and gives a shape with an undefined size.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-core/src/ops/cumsum.ts and cumprod.ts, and each backend's kernel
    fails: {status: failed, observed: {failed: {reverse: error, reverse_int32: error}}}

  - <<: *negative_axis
    test:
      - ops/test_op_cases.py::test_values[Cumprod-cpu]
      - ops/test_op_cases.py::test_values[Cumsum-cpu]
    fails: {status: failed, observed: {failed: {reverse: wrong shape, reverse_int32: wrong shape}}}

  - test: ops/test_op_cases.py::test_values[BitwiseAnd-cpu]
    reason: >-
      BitwiseAnd throws in every converted model. The list of ops names its inputs x and y, and the executor asks for a and b.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/executors/logical_executor.ts
    fails: {status: failed, observed: {failed: {plain: error}}}

  - test: ops/test_op_cases.py::test_values[EnsureShape-cpu]
    reason: >-
      EnsureShape throws in every converted model. The list of ops takes its shape for a second input, and in TensorFlow it is an
      attribute.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/op_list/transformation.ts
    fails: {status: failed, observed: {failed: {plain: error}}}

  - test: ops/test_op_cases.py::test_values[MatrixBandPart-cpu]
    reason: >-
      MatrixBandPart of a converted model uses num_lower for num_upper too. The list of ops gives both the index 1.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/op_list/matrices.ts
    fails: {status: failed, observed: {failed: {band: wrong value, lower: wrong value, large: wrong value}}}

  - test: ops/test_op_cases.py::test_values[ClipByValue-cpu]
    reason: >-
      ClipByValue of a converted model clips every element to the first of its bounds. The bounds are read as numbers.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/op_list/basic_math.ts
    fails: {status: failed, observed: {failed: {tensors: wrong value, tensors_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_values[RFFT-cpu]
    reason: >-
      RFFT of a converted model ignores fft_length.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/executors/spectral_executor.ts
    fails: {status: failed, observed: {failed: {cropped: wrong shape}}}

  - &div
    test: ops/test_op_cases.py::test_values[Div-cpu]
    reason: >-
      Div of integers in a converted model rounds down, where TensorFlow rounds towards zero.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-core/src/ops/div.ts
    fails: {status: failed, observed: {failed: {plain_int32: wrong value, broadcast_int32: wrong value, scalar_operand_int32: wrong value}}}

  - <<: *div
    test: ops/test_op_cases.py::test_edge_values[Div-cpu]
    fails: {status: failed, observed: {failed: {rank_7_int32: wrong value, extremes_int32: wrong value}}}

  - &mod
    test: ops/test_op_cases.py::test_values[Mod-cpu]
    reason: >-
      Mod of a converted model has the sign of the divisor, where TensorFlow's has that of the dividend. It runs as FloorMod.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-converter/src/operations/executors/arithmetic_executor.ts
    fails:
      status: failed
      observed:
        failed:
          {plain: wrong value, broadcast: wrong value, scalar_operand: wrong value, large: wrong value, plain_int32: wrong value,
           broadcast_int32: wrong value, scalar_operand_int32: wrong value}

  - <<: *mod
    test: ops/test_op_cases.py::test_edge_values[Mod-cpu]
    fails:
      status: failed
      observed:
        failed:
          {rank_7: wrong value, zeros: wrong value, nan: wrong value, infinities: wrong value, rank_7_int32: wrong value,
           extremes_int32: wrong value}

  - test: ops/test_op_cases.py::test_edge_values[FloorMod-cpu]
    reason: >-
      mod gives NaN for an infinite divisor of the other sign.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Mod.ts
    fails: {status: failed, observed: {failed: {infinities: wrong value}}}

  - &floor_div
    test: ops/test_op_cases.py::test_edge_values[FloorDiv-cpu]
    reason: >-
      floorDiv of floats gives an int32, so a NaN or an infinity becomes a number that depends on the backend.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, kernels/FloorDiv.ts of each backend
    fails: {status: failed, observed: {failed: {zeros: wrong value, nan: wrong value, infinities: wrong value}}}

  - <<: *floor_div
    test: ops/test_op_cases.py::test_edge_values[FloorDiv-webgpu]
    reason: >-
      floorDiv of floats gives an int32, so a NaN or an infinity becomes a number that depends on the backend. Also: An int32 above 2^24
      is rounded on webgpu, whose shaders convert each input to f32.
    fails:
      status: failed
      observed:
        failed:
          {zeros: wrong value, nan: wrong value, infinities: wrong value, extremes_int32: wrong value}

  - test: ops/test_op_cases.py::test_edge_values[All-cpu]
    reason: >-
      all over an empty axis gives false.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/All.ts
    fails: {status: failed, observed: {failed: {empty: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[BroadcastTo-cpu]
    reason: >-
      broadcastTo does not broadcast a size of 1 to 0.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-core/src/ops/broadcast_to.ts
    fails: {status: failed, observed: {failed: {empty: wrong shape, empty_int32: wrong shape, empty_bool: wrong shape}}}

  - test: ops/test_op_cases.py::test_edge_values[Sign-cpu]
    reason: >-
      sign of a NaN is 0 on the cpu backend.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Sign.ts
    fails: {status: failed, observed: {failed: {nan: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[Pow-cpu]
    reason: >-
      pow of -1 and an infinity is NaN, as in JavaScript, where TensorFlow gives 1.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Pow.ts
    fails: {status: failed, observed: {failed: {infinities: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[Abs-cpu]
    reason: >-
      abs of a large int32 is rounded on the cpu backend, which stores it in a Float32Array.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Abs.ts
    fails: {status: failed, observed: {failed: {extremes_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Mul-cpu]
      - ops/test_op_cases.py::test_edge_values[Square-cpu]
      - ops/test_op_cases.py::test_edge_values[SquaredDifference-cpu]
    reason: >-
      A product of int32 that overflows loses its low bits on the cpu backend, which multiplies in float64.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Multiply.ts, Square.ts and SquaredDifference.ts
    fails: {status: failed, observed: {failed: {extremes_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Erf-cpu]
      - ops/test_op_cases.py::test_edge_values[Erf-webgl]
      - ops/test_op_cases.py::test_edge_values[Erf-webgpu]
    reason: >-
      erf has an absolute error of up to 1e-7, which near zero is all of its value. The polynomial is subtracted from 1.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-cpu/src/kernels/Erf.ts, and the same formula in the shaders
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - test: ops/test_op_cases.py::test_values[CropAndResize-webgl]
    reason: >-
      cropAndResize on webgl crops from the image with the box's number, and not from the one that boxInd names.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/crop_and_resize_gpu.ts
    fails: {status: failed, observed: {failed: {plain: wrong value, nearest: wrong value}}}

  - test: ops/test_op_cases.py::test_values[CropAndResize-webgpu]
    reason: >-
      cropAndResize on webgpu leaves a crop unwritten if its image's index is not below the number of boxes.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/crop_and_resize_webgpu.ts
    fails: {status: failed, observed: {failed: {nearest: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_values[ImageProjectiveTransformV3-webgl]
      - ops/test_op_cases.py::test_values[ImageProjectiveTransformV3-webgpu]
    reason: >-
      image.transform on a GPU is wrong past the first image when one transform is given for all. The shader reads the transform at the
      image's index.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/transform_gpu.ts, and tfjs-backend-webgpu/src/transform_webgpu.ts
    fails: {status: failed, observed: {failed: {plain: wrong value, reflected: wrong value, bilinear: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[FloorDiv-webgl]
    reason: >-
      floorDiv on webgl rounds its operands to integers first, so 1.5 by 2 is 1. Also: An int32 above 2^24 is rounded on webgl, where
      every dtype is kept in a float32 texture.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/FloorDiv.ts
    fails:
      status: failed
      observed:
        failed:
          {zeros: wrong value, nan: wrong value, infinities: wrong value, extremes_int32: wrong value}

  - &zero_by_zero
    test: ops/test_op_cases.py::test_edge_values[DivNoNan-webgl]
    reason: >-
      div on webgl gives 1 for 0 by 0, and for an infinity by itself.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/RealDiv.ts
    fails: {status: failed, observed: {failed: {infinities: wrong value}}}

  - <<: *zero_by_zero
    test: ops/test_op_cases.py::test_edge_values[RealDiv-webgl]
    fails: {status: failed, observed: {failed: {zeros: wrong value, infinities: wrong value}}}

  - <<: *zero_by_zero
    test: ops/test_op_cases.py::test_edge_values[Div-webgl]
    reason: >-
      div on webgl gives 1 for 0 by 0, and for an infinity by itself. Also: An int32 above 2^24 is rounded on webgl, where every dtype
      is kept in a float32 texture.
    fails: {status: failed, observed: {failed: {zeros: wrong value, infinities: wrong value, extremes_int32: wrong value}}}

  - &relu
    test:
      - ops/test_op_cases.py::test_edge_values[LeakyRelu-webgl]
      - ops/test_op_cases.py::test_edge_values[Relu6-webgl]
    reason: >-
      relu, relu6 and leakyRelu on webgl turn an infinity into NaN. The packed shaders select by multiplying with 0.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/Relu.ts, Relu6.ts and LeakyRelu.ts
    fails: {status: failed, observed: {failed: {infinities: wrong value}}}

  - <<: *relu
    test: ops/test_op_cases.py::test_edge_values[Relu-webgl]
    reason: >-
      relu, relu6 and leakyRelu on webgl turn an infinity into NaN. The packed shaders select by multiplying with 0. Also: An int32
      above 2^24 is rounded on webgl, where every dtype is kept in a float32 texture.
    fails: {status: failed, observed: {failed: {infinities: wrong value, extremes_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[ClipByValue-webgl]
    reason: >-
      clipByValue on webgl does not clip the values that share a texel with a NaN.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/clip_packed_gpu.ts
    fails: {status: failed, observed: {failed: {nan: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[ReverseV2-webgl]
    reason: >-
      reverse on webgl reverses a vector although no axis is given. Also: An int32 above 2^24 is rounded on webgl, where every dtype is
      kept in a float32 texture.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/reverse_packed_gpu.ts
    fails: {status: failed, observed: {failed: {no_axes: wrong value, no_axes_int32: wrong value, extremes_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Pad-webgl]
      - ops/test_op_cases.py::test_edge_values[PadV2-webgl]
    reason: >-
      pad on webgl cannot compile its shader above rank 4. It compares the coordinates with lessThan, which takes only vectors. Also: An
      int32 above 2^24 is rounded on webgl, where every dtype is kept in a float32 texture.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/pad_packed_gpu.ts
    fails: {status: failed, observed: {failed: {rank_6: error, rank_6_int32: error, extremes_int32: wrong value}}}

  - &cancellation
    test: ops/test_op_cases.py::test_edge_values[Asinh-webgl]
    reason: >-
      asinh, atanh, expm1, log1p, sinh and tanh on webgl lose their precision near zero, and asinh far below it. Their formulas cancel
      in float32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/Asinh.ts, Atanh.ts, Expm1.ts, Log1p.ts, Sinh.ts and Tanh.ts
    fails: {status: failed, observed: {failed: {far: wrong value, tiny: wrong value}}}

  - <<: *cancellation
    test:
      - ops/test_op_cases.py::test_edge_values[Atanh-webgl]
      - ops/test_op_cases.py::test_edge_values[Expm1-webgl]
      - ops/test_op_cases.py::test_edge_values[Log1p-webgl]
      - ops/test_op_cases.py::test_edge_values[Sinh-webgl]
      - ops/test_op_cases.py::test_edge_values[Tanh-webgl]
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Expm1-webgpu]
      - ops/test_op_cases.py::test_edge_values[Log1p-webgpu]
      - ops/test_op_cases.py::test_edge_values[Sinh-webgpu]
      - ops/test_op_cases.py::test_edge_values[Tanh-webgpu]
    reason: >-
      expm1, log1p, sinh and tanh on webgpu lose their precision near zero. Their formulas cancel in float32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/unary_op_util.ts
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - &empty_reduction
    test:
      - ops/test_op_cases.py::test_edge_values[Min-webgl]
      - ops/test_op_cases.py::test_edge_values[UnsortedSegmentSum-webgl]
    reason: >-
      A reduction over an empty axis throws on webgl, since the number of rows is found by dividing by its size.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/Sum_impl.ts, Max_impl.ts, Mean_impl.ts, All.ts, UnsortedSegmentSum.ts and
      the like
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error}}}

  - <<: *empty_reduction
    test:
      - ops/test_op_cases.py::test_edge_values[All-webgl]
      - ops/test_op_cases.py::test_edge_values[Any-webgl]
      - ops/test_op_cases.py::test_edge_values[Einsum-webgl]
      - ops/test_op_cases.py::test_edge_values[EuclideanNorm-webgl]
      - ops/test_op_cases.py::test_edge_values[Mean-webgl]
    fails: {status: failed, observed: {failed: {empty: error}}}

  - <<: *empty_reduction
    test:
      - ops/test_op_cases.py::test_edge_values[Max-webgl]
      - ops/test_op_cases.py::test_edge_values[Prod-webgl]
      - ops/test_op_cases.py::test_edge_values[Sum-webgl]
    reason: >-
      A reduction over an empty axis throws on webgl, since the number of rows is found by dividing by its size. Also: An int32 above
      2^24 is rounded on webgl, where every dtype is kept in a float32 texture.
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error, extremes_int32: wrong value}}}

  - &empty_reduction_webgpu
    test: ops/test_op_cases.py::test_edge_values[Min-webgpu]
    reason: >-
      A reduction over an empty axis throws on webgpu, since the number of rows is found by dividing by its size.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernel_utils/reduce.ts
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error}}}

  - <<: *empty_reduction_webgpu
    test:
      - ops/test_op_cases.py::test_edge_values[All-webgpu]
      - ops/test_op_cases.py::test_edge_values[Any-webgpu]
      - ops/test_op_cases.py::test_edge_values[Einsum-webgpu]
      - ops/test_op_cases.py::test_edge_values[EuclideanNorm-webgpu]
      - ops/test_op_cases.py::test_edge_values[Mean-webgpu]
    fails: {status: failed, observed: {failed: {empty: error}}}

  - <<: *empty_reduction_webgpu
    test:
      - ops/test_op_cases.py::test_edge_values[Max-webgpu]
      - ops/test_op_cases.py::test_edge_values[Prod-webgpu]
      - ops/test_op_cases.py::test_edge_values[Sum-webgpu]
    reason: >-
      A reduction over an empty axis throws on webgpu, since the number of rows is found by dividing by its size. Also: An int32 above
      2^24 is rounded on webgpu, whose shaders convert each input to f32.
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error, extremes_int32: wrong value}}}

  - &empty_input
    test: ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilterV2-webgl]
    reason: >-
      A kernel on webgl throws if an input is empty and its output is not. Only an empty output is spared the shader.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/backend_webgl.ts, runWebGLProgram
    fails: {status: failed, observed: {failed: {empty_batch: error, empty_output: error}}}

  - <<: *empty_input
    test:
      - ops/test_op_cases.py::test_edge_values[BatchMatMul-webgl]
      - ops/test_op_cases.py::test_edge_values[BatchMatMulV2-webgl]
      - ops/test_op_cases.py::test_edge_values[MatMul-webgl]
    fails: {status: failed, observed: {failed: {empty_inner: error}}}

  - <<: *empty_input
    test:
      - ops/test_op_cases.py::test_edge_values[Conv2DBackpropInput-webgl]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropInputV2-webgl]
    fails: {status: failed, observed: {failed: {empty_output: error}}}

  - <<: *empty_input
    test: ops/test_op_cases.py::test_edge_values[ScatterNd-webgl]
    reason: >-
      A kernel on webgl throws if an input is empty and its output is not. Only an empty output is spared the shader. Also: An int32
      above 2^24 is rounded on webgl, where every dtype is kept in a float32 texture.
    fails: {status: failed, observed: {failed: {no_indices: error, no_indices_int32: error, extremes_int32: wrong value}}}

  - &empty_input_webgpu
    test:
      - ops/test_op_cases.py::test_edge_values[Bincount-webgpu]
      - ops/test_op_cases.py::test_edge_values[DenseBincount-webgpu]
    reason: >-
      A kernel on webgpu returns an earlier tensor's values if an input is empty and its output is not. It binds a buffer of no bytes,
      which makes the commands invalid.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/backend_webgpu.ts, runWebGPUProgram
    fails: {status: failed, observed: {failed: {empty: wrong value}}}

  - <<: *empty_input_webgpu
    test:
      - ops/test_op_cases.py::test_edge_values[Conv2DBackpropFilter-webgpu]
      - ops/test_op_cases.py::test_edge_values[Conv3DBackpropFilterV2-webgpu]
      - ops/test_op_cases.py::test_edge_values[DepthwiseConv2dNativeBackpropFilter-webgpu]
    fails: {status: failed, observed: {failed: {empty_batch: wrong value}}}

  - <<: *empty_input_webgpu
    test:
      - ops/test_op_cases.py::test_edge_values[BatchMatMul-webgpu]
      - ops/test_op_cases.py::test_edge_values[BatchMatMulV2-webgpu]
      - ops/test_op_cases.py::test_edge_values[MatMul-webgpu]
    fails: {status: failed, observed: {failed: {empty_inner: wrong value}}}

  - <<: *empty_input_webgpu
    test: ops/test_op_cases.py::test_edge_values[TensorScatterUpdate-webgpu]
    fails: {status: failed, observed: {failed: {no_indices: wrong value, no_indices_int32: wrong value}}}

  - <<: *empty_input_webgpu
    test: ops/test_op_cases.py::test_edge_values[UnsortedSegmentSum-webgpu]
    reason: >-
      A kernel on webgpu returns an earlier tensor's values if an input is empty and its output is not. It binds a buffer of no bytes,
      which makes the commands invalid. Also: unsortedSegmentSum on webgpu gives the bits of floats for int32, and the wrong shape for a
      matrix of ids.
    fails:
      status: failed
      observed:
        failed:
          {empty: error, empty_segment_int32: wrong value, dropped_row_int32: wrong value, empty_int32: error}

  - <<: *empty_input_webgpu
    test: ops/test_op_cases.py::test_edge_values[ScatterNd-webgpu]
    reason: >-
      A kernel on webgpu returns an earlier tensor's values if an input is empty and its output is not. It binds a buffer of no bytes,
      which makes the commands invalid. Also: An int32 above 2^24 is rounded on webgpu, whose shaders convert each input to f32.
    fails: {status: failed, observed: {failed: {no_indices: wrong value, no_indices_int32: wrong value, extremes_int32: wrong value}}}

  - <<: *empty_input_webgpu
    test: ops/test_op_cases.py::test_edge_values[GatherNd-webgpu]
    reason: >-
      A kernel on webgpu returns an earlier tensor's values if an input is empty and its output is not. It binds a buffer of no bytes,
      which makes the commands invalid. Also: gatherND on webgpu returns an earlier tensor's values for indices of more than four
      coordinates. Also: An int32 above 2^24 is rounded on webgpu, whose shaders convert each input to f32.
    fails:
      status: failed
      observed:
        failed:
          {whole_tensor: wrong value, rank_6: wrong value, whole_tensor_int32: wrong value, rank_6_int32: wrong value,
           extremes_int32: wrong value, whole_tensor_bool: wrong value, rank_6_bool: wrong value}

  - test: ops/test_op_cases.py::test_edge_values[Conv2D-webgpu]
    reason: >-
      conv2d of an empty batch throws on webgpu. Its matMul takes the larger of the two batch sizes, which is the filter's 1.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernels/BatchMatMul_impl.ts
    fails: {status: failed, observed: {failed: {empty_batch: error}}}

  - &transpose
    test:
      - ops/test_op_cases.py::test_values[ArgMax-webgpu]
      - ops/test_op_cases.py::test_values[ArgMin-webgpu]
    reason: >-
      transpose on webgpu returns an earlier tensor's values for int32 and bool, unless it swaps a matrix's axes. The shader passes an
      i32 for an f32, and does not compile. Reductions over an outer axis use it.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/transpose_webgpu.ts
    fails: {status: failed, observed: {failed: {columns_int32: wrong value}}}

  - <<: *transpose
    test: ops/test_op_cases.py::test_values[Transpose-webgpu]
    fails:
      status: failed
      observed:
        failed:
          {images_int32: wrong value, tiles_int32: wrong value, images_bool: wrong value, tiles_bool: wrong value,
           large_bool: wrong value}

  - <<: *transpose
    test:
      - ops/test_op_cases.py::test_values[All-webgpu]
      - ops/test_op_cases.py::test_values[Any-webgpu]
    fails: {status: failed, observed: {failed: {middle: wrong value, outer: wrong value}}}

  - <<: *transpose
    test:
      - ops/test_op_cases.py::test_values[Max-webgpu]
      - ops/test_op_cases.py::test_values[Min-webgpu]
      - ops/test_op_cases.py::test_values[Prod-webgpu]
      - ops/test_op_cases.py::test_values[Sum-webgpu]
    fails: {status: failed, observed: {failed: {middle_int32: wrong value, outer_int32: wrong value}}}

  - <<: *transpose
    test: ops/test_op_cases.py::test_edge_values[Transpose-webgpu]
    reason: >-
      transpose on webgpu returns an earlier tensor's values for int32 and bool, unless it swaps a matrix's axes. The shader passes an
      i32 for an f32, and does not compile. Reductions over an outer axis use it. Also: An int32 above 2^24 is rounded on webgpu, whose
      shaders convert each input to f32.
    fails: {status: failed, observed: {failed: {unchanged_int32: wrong value, extremes_int32: wrong value, unchanged_bool: wrong value}}}

  - test: ops/test_op_cases.py::test_values[AddN-webgpu]
    reason: >-
      addN of many tensors on webgpu returns an earlier tensor's values. It binds them all at once, past the device's limit of 8 storage
      buffers.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernels/AddN.ts
    fails: {status: failed, observed: {failed: {nineteen: wrong value, nineteen_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_values[BatchMatMul-webgpu]
    reason: >-
      matMul on webgpu throws for a batch of more than 65,535 matrices.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/backend_webgpu.ts, reshapeDispatch
    fails: {status: failed, observed: {failed: {many_matrices: error}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[ArgMax-webgpu]
      - ops/test_op_cases.py::test_edge_values[ArgMin-webgpu]
    reason: >-
      argMax and argMin on webgpu do not give the first of equal values in a row of 32 or more.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/argminmax_webgpu.ts
    fails: {status: failed, observed: {failed: {ties: wrong value, ties_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[BiasAdd-webgpu]
    reason: >-
      Broadcasting a short vector to rank 5 on webgpu returns an earlier tensor's values. The shader indexes the coordinates, which are
      then a struct, and does not compile.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/binary_op_webgpu.ts
    fails: {status: failed, observed: {failed: {rank_5: wrong value, rank_5_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_values[DenseBincount-webgpu]
    reason: >-
      denseBincount of a matrix is wrong on webgpu. The shader finds an input's row and column with the output's strides.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/bincount_webgpu.ts
    fails: {status: failed, observed: {failed: {rows: wrong value, binary: wrong value}}}

  - &unchecked_gradient
    test:
      - ops/test_op_cases.py::test_bad_input[DepthwiseConv2dNativeBackpropFilter-webgl-depths]
      - ops/test_op_cases.py::test_bad_input[DepthwiseConv2dNativeBackpropFilter-webgpu-depths]
    reason: >-
      The kernels of gradients do not check their inputs' shapes. The cpu backend throws only because it reads outside a buffer.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, the kernels of that name in each backend
    fails: {status: failed, observed: {failed: {depths: no error}}}

  - <<: *unchecked_gradient
    test:
      - ops/test_op_cases.py::test_bad_input[Conv2DBackpropFilter-webgl-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[Conv2DBackpropFilter-webgpu-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[DepthwiseConv2dNativeBackpropFilter-webgl-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[DepthwiseConv2dNativeBackpropFilter-webgpu-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPool3DGrad-wasm-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPool3DGrad-webgl-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPool3DGrad-webgpu-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPoolGrad-wasm-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPoolGrad-webgl-gradient_shape]
      - ops/test_op_cases.py::test_bad_input[MaxPoolGrad-webgpu-gradient_shape]
    fails: {status: failed, observed: {failed: {gradient_shape: no error}}}

  - <<: *unchecked_gradient
    test:
      - ops/test_op_cases.py::test_bad_input[AvgPool3DGrad-wasm-rank]
      - ops/test_op_cases.py::test_bad_input[AvgPool3DGrad-webgpu-rank]
      - ops/test_op_cases.py::test_bad_input[AvgPoolGrad-wasm-rank]
      - ops/test_op_cases.py::test_bad_input[AvgPoolGrad-webgpu-rank]
    fails: {status: failed, observed: {failed: {rank: no error}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[SparseSegmentMean-wasm-lengths]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentMean-webgl-lengths]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentSum-wasm-lengths]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentSum-webgl-lengths]
      - ops/test_op_cases.py::test_bad_input[UnsortedSegmentSum-webgl-lengths]
      - ops/test_op_cases.py::test_bad_input[UnsortedSegmentSum-webgpu-lengths]
    reason: >-
      Segment sums accept too few segment ids on backends other than cpu.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, kernels/SparseSegmentSum.ts, SparseSegmentMean.ts and UnsortedSegmentSum.ts of each backend
    fails: {status: failed, observed: {failed: {lengths: no error}}}

  - test:
      - ops/test_op_cases.py::test_bad_input[SparseToDense-wasm-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseToDense-webgl-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseToDense-webgpu-index_out_of_range]
    reason: >-
      sparseToDense accepts an index out of range on backends other than cpu.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, kernels/SparseToDense.ts of each backend
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - test: ops/test_op_cases.py::test_edge_values[LinSpace-webgpu]
    reason: >-
      linspace of one value is NaN on webgpu. The step is divided by 0.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernels/LinSpace.ts
    fails: {status: failed, observed: {failed: {one: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Pad-webgpu]
      - ops/test_op_cases.py::test_edge_values[PadV2-webgpu]
    reason: >-
      pad above rank 4 on webgpu returns an earlier tensor's values. The shader treats the coordinates as a vector, and does not
      compile. Also: An int32 above 2^24 is rounded on webgpu, whose shaders convert each input to f32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/pad_webgpu.ts
    fails: {status: failed, observed: {failed: {rank_6: wrong value, rank_6_int32: wrong value, extremes_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_values[Pow-webgpu]
    reason: >-
      pow of int32 on webgpu can be one too small, as 124 for the cube of 5. The inexact result of pow() is truncated, and not rounded.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/binary_op_util.ts, POW
    may_pass: true
    fails:
      status: failed
      observed:
        failed:
          {plain_int32: wrong value, broadcast_int32: wrong value, scalar_operand_int32: wrong value, negative_base_int32: wrong value}

  - test: ops/test_op_cases.py::test_edge_values[ReverseV2-webgpu]
    reason: >-
      reverse above rank 4 throws on webgpu, with a message about sizes. It reshapes to the last four axes. Also: An int32 above 2^24 is
      rounded on webgpu, whose shaders convert each input to f32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernels/Reverse.ts
    fails: {status: failed, observed: {failed: {rank_7: error, rank_7_int32: error, extremes_int32: wrong value, rank_7_bool: error}}}

  - &rank_wasm
    test:
      - ops/test_op_cases.py::test_edge_values[Add-wasm]
      - ops/test_op_cases.py::test_edge_values[AddV2-wasm]
      - ops/test_op_cases.py::test_edge_values[DivNoNan-wasm]
      - ops/test_op_cases.py::test_edge_values[Mul-wasm]
      - ops/test_op_cases.py::test_edge_values[RealDiv-wasm]
      - ops/test_op_cases.py::test_edge_values[Sub-wasm]
    reason: >-
      Arithmetic of rank 7 on wasm returns unwritten memory. When XNNPACK refuses the shapes, the kernel only logs a warning.
    confirmed: source
    source_location: >-
      tensorflow/tfjs, tfjs-backend-wasm/src/cc/binary.cc, binary_xnn_f32
    fails: {status: failed, observed: {failed: {rank_7: wrong value}}}

  - <<: *rank_wasm
    test: ops/test_op_cases.py::test_edge_values[Div-wasm]
    reason: >-
      Arithmetic of rank 7 on wasm returns unwritten memory. When XNNPACK refuses the shapes, the kernel only logs a warning. Also: Some
      kernels on wasm round an int32 above 2^24, or overflow otherwise than on cpu.
    fails: {status: failed, observed: {failed: {rank_7: wrong value, extremes_int32: wrong value}}}

  - &empty_reduction_wasm
    test:
      - ops/test_op_cases.py::test_edge_values[Max-wasm]
      - ops/test_op_cases.py::test_edge_values[Min-wasm]
      - ops/test_op_cases.py::test_edge_values[Prod-wasm]
    reason: >-
      A reduction over an empty axis returns unwritten memory on wasm. The kernel is not called for an empty input.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/All.ts, Max.ts and the like
    fails: {status: failed, observed: {failed: {empty: wrong value, empty_int32: wrong value}}}

  - <<: *empty_reduction_wasm
    test:
      - ops/test_op_cases.py::test_edge_values[All-wasm]
      - ops/test_op_cases.py::test_edge_values[Any-wasm]
    fails: {status: failed, observed: {failed: {empty: wrong value}}}

  - <<: *empty_reduction_wasm
    test: ops/test_op_cases.py::test_edge_values[Sum-wasm]
    fails: {status: failed, observed: {failed: {empty_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[AvgPool-wasm]
      - ops/test_op_cases.py::test_edge_values[Conv2D-wasm]
      - ops/test_op_cases.py::test_edge_values[DepthwiseConv2dNative-wasm]
      - ops/test_op_cases.py::test_edge_values[MaxPool-wasm]
      - ops/test_op_cases.py::test_edge_values[MaxPoolGrad-wasm]
    reason: >-
      A convolution or pooling with an empty output traps on wasm, with a memory access out of bounds. No kernel returns early for it.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/Conv2D.ts, AvgPool.ts and the like
    fails: {status: failed, observed: {failed: {empty_output: error}}}

  - &cast_wasm
    test: ops/test_op_cases.py::test_edge_values[Where-wasm]
    reason: >-
      cast on wasm copies the values, so a bool can be 24 and -1 becomes 255. A cast to complex64 throws.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/Cast.ts
    fails: {status: failed, observed: {failed: {nan: wrong shape}}}

  - <<: *cast_wasm
    test: ops/test_op_cases.py::test_edge_values[Cast-wasm]
    fails: {status: failed, observed: {failed: {nan_to_bool: wrong value}}}

  - <<: *cast_wasm
    test: ops/test_op_cases.py::test_values[Cast-wasm]
    fails:
      status: failed
      observed:
        failed:
          {to_bool: wrong value, to_complex64: error, to_bool_int32: wrong value, to_complex64_int32: error, to_complex64_bool: error}

  - test: ops/test_op_cases.py::test_values[ClipByValue-wasm]
    reason: >-
      clipByValue of int32 on wasm gives the bits of floats. The kernel is not told the dtype.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/ClipByValue.ts
    fails: {status: failed, observed: {failed: {plain_int32: wrong value, tensors_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[ClipByValue-wasm]
      - ops/test_op_cases.py::test_edge_values[Maximum-wasm]
      - ops/test_op_cases.py::test_edge_values[Minimum-wasm]
      - ops/test_op_cases.py::test_edge_values[Relu6-wasm]
    reason: >-
      clipByValue, maximum, minimum and relu on wasm can turn a NaN into a number.
    confirmed: host
    fails: {status: failed, observed: {failed: {nan: wrong value}}}

  - test: ops/test_op_cases.py::test_values[Conv2D-wasm]
    reason: >-
      conv2d on wasm refuses NCHW, which the other backends take.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/Conv2D.ts
    fails: {status: failed, observed: {failed: {channels_first: error}}}

  - &conv3d_wasm
    test: ops/test_op_cases.py::test_values[Conv3DBackpropInputV2-wasm]
    reason: >-
      The gradients of conv3d are wrong on wasm. The ends of their loops are rounded down, and one lacks the corner's offset.
    confirmed: source
    source_location: >-
      tensorflow/tfjs, tfjs-backend-wasm/src/cc/conv3d_impl.h
    fails:
      status: failed
      observed:
        failed:
          {plain: wrong value, strided: wrong value, pointwise: wrong value, many_images: wrong value}

  - <<: *conv3d_wasm
    test: ops/test_op_cases.py::test_values[Conv3DBackpropFilterV2-wasm]
    fails: {status: failed, observed: {failed: {strided: wrong value}}}

  - &lowest_wasm
    test:
      - ops/test_op_cases.py::test_values[MaxPool3D-wasm]
      - ops/test_op_cases.py::test_values[MaxPool3DGrad-wasm]
    reason: >-
      Several pooling kernels on wasm give 1.2e-38 as the maximum of negative values, and their gradients drop such windows. They start
      at std::numeric_limits<float>::min(). dilation2d gives the same number.
    confirmed: source
    source_location: >-
      tensorflow/tfjs, tfjs-backend-wasm/src/cc/kernels/MaxPool3D.cc
    fails: {status: failed, observed: {failed: {overlapping: wrong value, many_images: wrong value}}}

  - <<: *lowest_wasm
    test: ops/test_op_cases.py::test_values[MaxPoolWithArgmax-wasm]
    fails:
      status: failed
      observed:
        failed:
          {plain: wrong value, uneven: wrong value, large: wrong value, many_images: wrong value, batch_in_index: wrong value}

  - <<: *lowest_wasm
    test: ops/test_op_cases.py::test_values[MaxPoolGrad-wasm]
    fails: {status: failed, observed: {failed: {plain: wrong value, uneven: wrong value, large: wrong value, many_images: wrong value}}}

  - <<: *lowest_wasm
    test:
      - ops/test_op_cases.py::test_values[Dilation2D-wasm]
      - ops/test_op_cases.py::test_values[Dilation2DBackpropFilter-wasm]
      - ops/test_op_cases.py::test_values[Dilation2DBackpropInput-wasm]
    fails: {status: failed, observed: {failed: {plain: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Gather-wasm]
      - ops/test_op_cases.py::test_edge_values[GatherV2-wasm]
    reason: >-
      gather from an empty tensor has the wrong rank on wasm. It returns before it sets the shape.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/GatherV2.ts
    fails: {status: failed, observed: {failed: {empty_rows: wrong shape, empty_rows_int32: wrong shape, empty_rows_bool: wrong shape}}}

  - test: ops/test_op_cases.py::test_values[GatherV2-wasm]
    reason: >-
      gather with batchDims is wrong past the first batch on wasm.
    confirmed: host
    fails: {status: failed, observed: {failed: {batches: wrong value, batches_int32: wrong value, batches_bool: wrong value}}}

  - &one_hot_wasm
    test: ops/test_op_cases.py::test_values[OneHot-wasm]
    reason: >-
      oneHot of float32 on wasm gives the bits of integers, such as 1e-45 for 1.
    confirmed: source
    source_location: >-
      tensorflow/tfjs, tfjs-backend-wasm/src/cc/kernels/OneHot.cc
    fails: {status: failed, observed: {failed: {plain: wrong value, large: wrong value}}}

  - <<: *one_hot_wasm
    test: ops/test_op_cases.py::test_edge_values[OneHot-wasm]
    fails: {status: failed, observed: {failed: {scalar: wrong value, out_of_range: wrong value}}}

  - test: ops/test_op_cases.py::test_values[ImageProjectiveTransformV3-wasm]
    reason: >-
      image.transform on wasm is wrong past the first image when one transform is given for all.
    confirmed: host
    fails: {status: failed, observed: {failed: {plain: wrong value, reflected: wrong value, bilinear: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[Log1p-wasm]
    reason: >-
      log1p on wasm loses its precision near zero.
    confirmed: host
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[MatMul-wasm]
    reason: >-
      matMul with an inner size of 0 returns unwritten memory on wasm.
    confirmed: host
    fails: {status: failed, observed: {failed: {empty_inner: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[FloorDiv-wasm]
      - ops/test_op_cases.py::test_edge_values[Neg-wasm]
      - ops/test_op_cases.py::test_edge_values[Pow-wasm]
    reason: >-
      Some kernels on wasm round an int32 above 2^24, or overflow otherwise than on cpu.
    confirmed: host
    fails: {status: failed, observed: {failed: {extremes_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[SquaredDifference-wasm]
    reason: >-
      squaredDifference of rank 7 on wasm returns unwritten memory.
    confirmed: host
    fails: {status: failed, observed: {failed: {rank_7: wrong value}}}

  - &bool_wasm
    test: ops/test_op_cases.py::test_values[ReverseV2-wasm]
    reason: >-
      reverse and where of bool on wasm give wrong values, or trap. The kernels are not told the dtype, and a bool takes one byte.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/Reverse.ts and Select.ts
    fails: {status: failed, observed: {failed: {plain_bool: error, several_bool: error, large_bool: error}}}

  - <<: *bool_wasm
    test: ops/test_op_cases.py::test_values[SelectV2-wasm]
    fails: {status: failed, observed: {failed: {plain_bool: wrong value, large_bool: wrong value, broadcast_bool: wrong value}}}

  - <<: *bool_wasm
    test: ops/test_op_cases.py::test_values[Select-wasm]
    fails: {status: failed, observed: {failed: {plain_bool: wrong value, large_bool: wrong value}}}

  - <<: *bool_wasm
    test:
      - ops/test_op_cases.py::test_edge_values[Select-wasm]
      - ops/test_op_cases.py::test_edge_values[SelectV2-wasm]
    fails: {status: failed, observed: {failed: {rank_6_bool: wrong value}}}

  - <<: *bool_wasm
    test: ops/test_op_cases.py::test_edge_values[ReverseV2-wasm]
    fails: {status: failed, observed: {failed: {rank_7_bool: error}}}

  - test: ops/test_op_cases.py::test_edge_values[Sign-wasm]
    reason: >-
      sign of a number below 1e-7 is 0 on wasm.
    confirmed: host
    fails: {status: failed, observed: {failed: {tiny: wrong value}}}

  - test: ops/test_op_cases.py::test_values[StridedSlice-wasm]
    reason: >-
      stridedSlice of int32 or bool with strides on wasm gives their bits as floats. The output is always made as float32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-wasm/src/kernels/StridedSlice.ts
    fails:
      status: failed
      observed:
        failed:
          {plain_int32: wrong value, backwards_int32: wrong value, plain_bool: wrong value, backwards_bool: wrong value,
           large_bool: wrong value}

  - test: ops/test_op_cases.py::test_values[_FusedMatMul-wasm]
    reason: >-
      The fused matMul on wasm is wrong with transposeA.
    confirmed: host
    fails: {status: failed, observed: {failed: {transposed: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[TopKV2-webgl]
    reason: >-
      topk of no rows throws on a GPU, with a message about a shape of NaN. Also: An int32 above 2^24 is rounded on webgl, where every
      dtype is kept in a float32 texture.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/TopK.ts, and tfjs-backend-webgpu/src/kernels/TopK.ts
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error, extremes_int32: wrong value}}}

  - test: ops/test_op_cases.py::test_edge_values[TopKV2-webgpu]
    reason: >-
      topk of no rows throws on a GPU, with a message about a shape of NaN. Also: An int32 above 2^24 is rounded on webgpu, whose
      shaders convert each input to f32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/kernels/TopK.ts, and tfjs-backend-webgpu/src/kernels/TopK.ts
    fails: {status: failed, observed: {failed: {empty: error, empty_int32: error, extremes_int32: wrong value}}}

  - &unchecked_wasm
    test:
      - ops/test_op_cases.py::test_bad_input[GatherNd-wasm-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[ScatterNd-wasm-index_out_of_range]
      - ops/test_op_cases.py::test_bad_input[TensorScatterUpdate-wasm-index_out_of_range]
    reason: >-
      Kernels on wasm accept bad inputs that the cpu backend refuses, such as an index out of range or too large a window.
    confirmed: host
    fails: {status: failed, observed: {failed: {index_out_of_range: no error}}}

  - <<: *unchecked_wasm
    test: ops/test_op_cases.py::test_bad_input[Multinomial-wasm-negative_count]
    fails: {status: failed, observed: {failed: {negative_count: no error}}}

  - <<: *unchecked_wasm
    test:
      - ops/test_op_cases.py::test_bad_input[Bincount-wasm-negative_value]
      - ops/test_op_cases.py::test_bad_input[DenseBincount-wasm-negative_value]
    fails: {status: failed, observed: {failed: {negative_value: no error}}}

  - <<: *unchecked_wasm
    test: ops/test_op_cases.py::test_bad_input[Softmax-wasm-scalar]
    fails: {status: failed, observed: {failed: {scalar: no error}}}

  - <<: *unchecked_wasm
    test: ops/test_op_cases.py::test_bad_input[Slice-wasm-too_long]
    fails: {status: failed, observed: {failed: {too_long: no error}}}

  - <<: *unchecked_wasm
    test:
      - ops/test_op_cases.py::test_bad_input[MaxPool-wasm-window_too_large]
      - ops/test_op_cases.py::test_bad_input[MaxPoolWithArgmax-wasm-window_too_large]
    fails: {status: failed, observed: {failed: {window_too_large: no error}}}

  - test: ops/test_op_cases.py::test_values[UnsortedSegmentSum-webgpu]
    reason: >-
      unsortedSegmentSum on webgpu gives the bits of floats for int32, and the wrong shape for a matrix of ids.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/shader_util.ts, atomicAddSnippet, and kernels/UnsortedSegmentSum.ts
    fails: {status: failed, observed: {failed: {matrix_of_ids: wrong shape, plain_int32: wrong value, matrix_of_ids_int32: wrong shape}}}

  - &unchecked_webgpu
    test:
      - ops/test_op_cases.py::test_bad_input[Bincount-webgpu-negative_value]
      - ops/test_op_cases.py::test_bad_input[DenseBincount-webgpu-negative_value]
    reason: >-
      Kernels on webgpu accept bad inputs that the cpu backend refuses, such as a negative value to count. Their shaders cannot throw.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/kernels/Bincount.ts and DenseBincount.ts
    fails: {status: failed, observed: {failed: {negative_value: no error}}}

  - <<: *unchecked_webgpu
    test:
      - ops/test_op_cases.py::test_bad_input[SparseSegmentMean-webgpu-row_out_of_range]
      - ops/test_op_cases.py::test_bad_input[SparseSegmentSum-webgpu-row_out_of_range]
    fails: {status: failed, observed: {failed: {row_out_of_range: no error}}}

  - <<: *unchecked_webgpu
    test: ops/test_op_cases.py::test_bad_input[BroadcastArgs-webgpu-shapes]
    fails: {status: failed, observed: {failed: {shapes: no error}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Add-webgl]
      - ops/test_op_cases.py::test_edge_values[AddN-webgl]
      - ops/test_op_cases.py::test_edge_values[AddV2-webgl]
      - ops/test_op_cases.py::test_edge_values[BroadcastTo-webgl]
      - ops/test_op_cases.py::test_edge_values[Concat-webgl]
      - ops/test_op_cases.py::test_edge_values[ConcatV2-webgl]
      - ops/test_op_cases.py::test_edge_values[Equal-webgl]
      - ops/test_op_cases.py::test_edge_values[Fill-webgl]
      - ops/test_op_cases.py::test_edge_values[FloorMod-webgl]
      - ops/test_op_cases.py::test_edge_values[Gather-webgl]
      - ops/test_op_cases.py::test_edge_values[GatherNd-webgl]
      - ops/test_op_cases.py::test_edge_values[GatherV2-webgl]
      - ops/test_op_cases.py::test_edge_values[Greater-webgl]
      - ops/test_op_cases.py::test_edge_values[GreaterEqual-webgl]
      - ops/test_op_cases.py::test_edge_values[Less-webgl]
      - ops/test_op_cases.py::test_edge_values[LessEqual-webgl]
      - ops/test_op_cases.py::test_edge_values[Maximum-webgl]
      - ops/test_op_cases.py::test_edge_values[Minimum-webgl]
      - ops/test_op_cases.py::test_edge_values[Mod-webgl]
      - ops/test_op_cases.py::test_edge_values[Mul-webgl]
      - ops/test_op_cases.py::test_edge_values[Neg-webgl]
      - ops/test_op_cases.py::test_edge_values[NotEqual-webgl]
      - ops/test_op_cases.py::test_edge_values[Pack-webgl]
      - ops/test_op_cases.py::test_edge_values[Pow-webgl]
      - ops/test_op_cases.py::test_edge_values[Slice-webgl]
      - ops/test_op_cases.py::test_edge_values[Split-webgl]
      - ops/test_op_cases.py::test_edge_values[SquaredDifference-webgl]
      - ops/test_op_cases.py::test_edge_values[Sub-webgl]
      - ops/test_op_cases.py::test_edge_values[Tile-webgl]
      - ops/test_op_cases.py::test_edge_values[Transpose-webgl]
      - ops/test_op_cases.py::test_edge_values[Unpack-webgl]
    reason: >-
      An int32 above 2^24 is rounded on webgl, where every dtype is kept in a float32 texture.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/gpgpu_util.ts, uploadDenseMatrixToTexture
    fails: {status: failed, observed: {failed: {extremes_int32: wrong value}}}

  - test:
      - ops/test_op_cases.py::test_edge_values[Abs-webgpu]
      - ops/test_op_cases.py::test_edge_values[Add-webgpu]
      - ops/test_op_cases.py::test_edge_values[AddN-webgpu]
      - ops/test_op_cases.py::test_edge_values[AddV2-webgpu]
      - ops/test_op_cases.py::test_edge_values[BroadcastTo-webgpu]
      - ops/test_op_cases.py::test_edge_values[Concat-webgpu]
      - ops/test_op_cases.py::test_edge_values[ConcatV2-webgpu]
      - ops/test_op_cases.py::test_edge_values[Div-webgpu]
      - ops/test_op_cases.py::test_edge_values[Equal-webgpu]
      - ops/test_op_cases.py::test_edge_values[Fill-webgpu]
      - ops/test_op_cases.py::test_edge_values[FloorMod-webgpu]
      - ops/test_op_cases.py::test_edge_values[Gather-webgpu]
      - ops/test_op_cases.py::test_edge_values[GatherV2-webgpu]
      - ops/test_op_cases.py::test_edge_values[Greater-webgpu]
      - ops/test_op_cases.py::test_edge_values[GreaterEqual-webgpu]
      - ops/test_op_cases.py::test_edge_values[Less-webgpu]
      - ops/test_op_cases.py::test_edge_values[LessEqual-webgpu]
      - ops/test_op_cases.py::test_edge_values[Maximum-webgpu]
      - ops/test_op_cases.py::test_edge_values[Minimum-webgpu]
      - ops/test_op_cases.py::test_edge_values[Mod-webgpu]
      - ops/test_op_cases.py::test_edge_values[Mul-webgpu]
      - ops/test_op_cases.py::test_edge_values[Neg-webgpu]
      - ops/test_op_cases.py::test_edge_values[NotEqual-webgpu]
      - ops/test_op_cases.py::test_edge_values[Pack-webgpu]
      - ops/test_op_cases.py::test_edge_values[Pow-webgpu]
      - ops/test_op_cases.py::test_edge_values[Relu-webgpu]
      - ops/test_op_cases.py::test_edge_values[Slice-webgpu]
      - ops/test_op_cases.py::test_edge_values[Split-webgpu]
      - ops/test_op_cases.py::test_edge_values[Square-webgpu]
      - ops/test_op_cases.py::test_edge_values[SquaredDifference-webgpu]
      - ops/test_op_cases.py::test_edge_values[Sub-webgpu]
      - ops/test_op_cases.py::test_edge_values[Tile-webgpu]
      - ops/test_op_cases.py::test_edge_values[Unpack-webgpu]
    reason: >-
      An int32 above 2^24 is rounded on webgpu, whose shaders convert each input to f32.
    confirmed: source
    source_location: >-
      tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/webgpu_program.ts, getInputByOutputSnippet
    fails: {status: failed, observed: {failed: {extremes_int32: wrong value}}}

undecided:
  - test:
      - ops/test_op_cases.py::test_edge_values[Sin-webgl]
      - ops/test_op_cases.py::test_edge_values[Sin-webgpu]
      - ops/test_op_cases.py::test_values[Cos-webgl]
      - ops/test_op_cases.py::test_values[Cos-webgpu]
      - ops/test_op_cases.py::test_values[Sin-webgl]
      - ops/test_op_cases.py::test_values[Sin-webgpu]
    lacks: a real GPU's sin() and cos()
    reason: SwiftShader's own error in sin() and cos() is above the tolerance, and the shading language allows that.
