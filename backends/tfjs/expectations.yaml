# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
schema: 1

expectations:
  - test: browser/test_choice.py::test_get_backend_never_names_a_backend_that_failed_to_start[*]
    reason: >-
      tf.getBackend() names a backend after tf.setBackend() has failed to start it.
      The engine stores the name before it initializes the backend, and does not restore it.
    confirmed: [host, source]
    source_location: tensorflow/tfjs 4.22.0, tfjs-core/src/engine.ts, Engine.setBackend
    fails: {status: failed, message: "which failed to start", observed: {started: false}}

  - test: browser/test_errors.py::test_losing_the_gpu_is_an_error_that_the_page_can_catch[webgl-dataSync]
    reason: >-
      dataSync() returns zeros, with no error, after the WebGL context is lost.
      readPixels leaves the new array as it is, and WebGL's errors are checked only in debug mode.
    link: https://github.com/tensorflow/tfjs/issues/756
    confirmed: [upstream, source]
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/gpgpu_util.ts, downloadMatrixFromPackedOutputTexture
    fails: {status: failed, observed: {read: [0, 0, 0, 0]}}

  - test: browser/test_errors.py::test_losing_the_gpu_is_an_error_that_the_page_can_catch[webgl-data]
    reason: >-
      data() never settles after the WebGL context is lost.
      The fence is polled until it is signaled, which it never is, and the promise has no way to reject.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/gpgpu_context.ts, GPGPUContext.createFence and pollFence
    fails: {status: failed, observed: {read: no answer}}

  - test: browser/test_placement.py::test_an_int32_does_not_depend_on_where_the_op_ran[webgl]
    reason: >-
      An int32 above 2^24 is rounded on webgl, and exact where a small tensor is forwarded to the CPU.
      Every dtype is uploaded into a float32 texture.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/gpgpu_util.ts, uploadDenseMatrixToTexture
    fails: {status: failed, observed: {sums: {1 on cpu: [16777217], 2000 on webgl: [16777216]}}}

  - test: browser/test_placement.py::test_an_int32_does_not_depend_on_where_the_op_ran[webgpu]
    reason: >-
      An int32 above 2^24 is rounded on webgpu, and exact where a small tensor is forwarded to the CPU.
      A shader converts each input to f32 as it reads it.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/webgpu_program.ts, getInputByOutputSnippet
    fails: {status: failed, observed: {sums: {1 on cpu: [16777217], 2000 on webgpu: [16777216]}}}

  - test: browser/test_placement.py::test_a_flag_moves_the_threshold[tf.env-webgl]
    reason: >-
      tf.env().set('CPU_HANDOFF_SIZE_THRESHOLD', n) has no effect.
      The flag is read once, as the script loads, so only ?tfjsflags= in the page's address can set it.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgl/src/backend_webgl.ts, CPU_HANDOFF_SIZE_THRESHOLD
    fails: {status: failed, observed: {placed: [cpu, cpu]}}

  - test: browser/test_placement.py::test_a_flag_moves_the_threshold[tf.env-webgpu]
    reason: >-
      tf.env().set('WEBGPU_CPU_HANDOFF_SIZE_THRESHOLD', n) does not change which ops are forwarded to the CPU.
      The backend reads the flag once, as its script loads.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/backend_webgpu.ts, CPU_HANDOFF_SIZE_THRESHOLD
    fails: {status: failed, observed: {placed: [cpu, cpu]}}

  - test: browser/test_errors.py::test_a_64_bit_array_is_refused_for_what_it_is[*]
    reason: >-
      tf.tensor() refuses a Float64Array or a BigInt64Array with a message that asks for a TypedArray.
      Only four kinds of typed array count as one, and the message does not name them.
    confirmed: [host, source]
    source_location: tensorflow/tfjs 4.22.0, tfjs-core/src/ops/tensor_ops_util.ts, makeTensor
    fails: {status: failed, observed: {error: "values passed to tensor(values) must be ... or a TypedArray"}}

  - test: browser/test_errors.py::test_losing_the_gpu_is_an_error_that_the_page_can_catch[webgpu-dataSync]
    reason: >-
      dataSync() returns zeros, with no error, after the WebGPU device is lost.
      It reads through a canvas, which stays blank, and nothing watches device.lost.
    confirmed: source
    source_location: tensorflow/tfjs 4.22.0, tfjs-backend-webgpu/src/backend_webgpu.ts, WebGPUBackend.readSync
    fails: {status: failed, message: after the GPU was lost, observed: {read: [0, 0, 0, 0]}}
