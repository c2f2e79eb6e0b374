# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
schema: 1

expectations:
  - test:
      - identity/test_unusable_cards.py::test_a_card_of_few_multiprocessors_is_passed_over[eager-small-card-first]
      - identity/test_unusable_cards.py::test_a_card_of_few_multiprocessors_is_passed_over[function-small-card-first]
    reason: >-
      Eager ops run on the ignored GPU when GPU 0 is ignored for its multiprocessor count.
      The eager context numbers the GPUs that remain after filtering, and the runtime reads those numbers as CUDA ordinals.
    confirmed: source
    source_location: &device_options tensorflow/tensorflow 2.22.0, tensorflow/python/eager/context.py, Context._compute_device_options
    fails: {status: failed, observed: {listed: [NVIDIA Tesla T4], devices: [card 0]}}

  - test:
      - identity/test_unusable_cards.py::test_a_card_of_too_low_a_capability_is_passed_over[eager-old-card-first]
      - identity/test_unusable_cards.py::test_a_card_of_too_low_a_capability_is_passed_over[function-old-card-first]
    reason: >-
      No logical GPU is created when GPU 0 is ignored for its compute capability.
      The eager context numbers the GPUs that remain after filtering, and the runtime reads those numbers as CUDA ordinals.
    confirmed: source
    source_location: *device_options
    fails: {status: failed, observed: {listed: [NVIDIA Tesla T4], devices: []}}

  - test: identity/test_driver.py::test_a_working_card_never_vanishes_in_silence
    when: {packages: {tensorflow: ">=2.21"}, evidence: emulated}
    reason: No GPU is listed, and nothing is logged, when NVML fails to initialize.
    confirmed: emulator
    fails: {status: failed, observed: {value: 0}}

  - test: identity/test_driver.py::test_a_card_without_virtual_memory_management_works
    when: {packages: {tensorflow: ">=2.22"}}
    reason: TensorFlow 2.22 and later require CUDA virtual memory management on purpose, and their error says so.
    answer: refused

  - test: identity/test_build.py::test_a_cuda_build_names_the_libraries_that_it_needs
    when: {packages: {tensorflow: ">=2.22"}}
    reason: tf.sysconfig.get_build_info no longer has cuda_version and cudnn_version in the CUDA wheel.
    confirmed: host
    fails: {status: failed, observed: {value: []}}

  - test: memory/test_reservation.py::test_asking_whether_there_is_a_gpu_does_not_undo_later_limits
    reason: >-
      allow_growth is ignored after a call to tf.test.is_gpu_available.
      Listing the local devices creates the process's only GPU allocator, with the default options.
    link: https://github.com/tensorflow/tensorflow/issues/8021
    confirmed: upstream
    fails: {status: failed, observed: {policy: up front}}

  - test: memory/test_exhaustion.py::test_a_card_that_another_process_has_filled_is_an_error
    when: {packages: {tensorflow: "<2.22"}, evidence: emulated}
    reason: >-
      The GPU allocator retries forever when the driver refuses every allocation.
      It logs each refusal. The emulated driver still reports free memory meanwhile, which a real driver may not.
    confirmed: emulator
    fails:
      - {status: crashed, message: cut off after printing, observed: {fault: out-of-memory}}
      - {status: timeout, observed: {fault: out-of-memory}}

  - test:
      - memory/test_exhaustion.py::test_a_card_that_another_process_has_filled_is_an_error[function]
      - memory/test_exhaustion.py::test_a_card_that_another_process_has_filled_is_an_error[session]
    when: {packages: {tensorflow: ">=2.22"}, evidence: emulated}
    reason: >-
      A graph raises FailedPreconditionError instead of ResourceExhaustedError when the driver refuses every allocation.
      Code that handles running out of memory does not catch it.
    confirmed: emulator
    fails:
      status: failed
      message: "FailedPreconditionError ... Failed to allocate scratch buffer"
      observed: {fault: out-of-memory}

  - test: errors/test_lost_device.py::test_losing_a_card_is_an_error_that_python_can_catch
    when: {packages: {tensorflow: "<2.16"}, evidence: emulated}
    reason: The thread that polls GPU events aborts the process when a GPU is lost.
    confirmed: emulator
    fails: {status: crashed, message: "SIGABRT ... Unexpected Event status", observed: {fault: device-...}}

  - test: placement/test_compiled.py::test_a_compiled_function_runs_on_its_callers_card[card1]
    when: {packages: {tensorflow: ">=2.23.0.dev0"}, evidence: emulated}
    reason: >-
      jit_compile=True compiles for GPU:0's compute capability when the function runs on GPU:1.
      The emulated driver refuses that kernel, TensorFlow only logs the refusal, and the caller gets an output that nothing wrote.
      This rests on the emulator's model of the driver, and has not been seen on real GPUs.
    confirmed: emulator
    fails: {status: failed, observed: {wrong value: [0, 0, 0]}}

  - test: several_devices/test_processes.py::test_a_fork_that_uses_its_parents_card_works_or_raises
    reason: A process that is forked after its parent has used a GPU aborts at its first op, instead of raising an error.
    link: https://github.com/tensorflow/tensorflow/issues/57877
    confirmed: [upstream, hardware]
    fails: {status: failed, observed: {child: SIGABRT}}

  - &dlpack
    test: visibility/test_dlpack.py::test_an_imported_tensor_is_found_by_its_cuda_device
    reason: >-
      DLPack tensors name the wrong GPU after set_visible_devices.
      TensorFlow's own index of a GPU is written and read as DLPack's device_id, which is a CUDA ordinal.
    link: https://github.com/tensorflow/tensorflow/issues/47866
    confirmed: [upstream, source]
    source_location: tensorflow/tensorflow 0406598a59a7, tensorflow/c/eager/dlpack.cc, GetDlContext and DeviceNameFromDlContext
    fails: {status: failed, message: "InvalidArgumentError: GPU:2 unknown device"}

  - <<: *dlpack
    test: visibility/test_dlpack.py::test_an_imported_tensor_is_found_on_the_second_of_two_cards
    fails: {status: failed, message: "InvalidArgumentError: GPU:1 unknown device"}

  - <<: *dlpack
    test:
      - visibility/test_dlpack.py::test_an_exported_tensor_names_its_cuda_device
      - visibility/test_dlpack.py::test_an_exported_tensor_names_the_second_of_two_cards
    fails: {status: failed, observed: {CUDA device: 0}}

  - test: memory/test_allocators.py::test_another_allocator_serves_every_card[memory_guard]
    reason: >-
      TF_GPU_ALLOCATOR=memory_guard aborts the process at the first op.
      The allocator puts a guard of 16 bytes before each tensor, which then lacks the alignment of 64 bytes that TensorFlow checks.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 04addf8fd8c2, tensorflow/core/common_runtime/gpu/gpu_debug_allocator.cc, GPUDebugAllocator::AllocateRaw
    fails: {status: crashed, message: "SIGABRT ... Check failed: IsAligned()"}

  - &exported_lstm
    test: placement/test_export.py::test_a_model_exported_on_a_card_is_served_on_the_cpu[lstm]
    when: {packages: {keras: ">=3"}}
    vendor: Keras
    reason: >-
      An LSTM that is exported on a machine with a GPU cannot be served on a CPU.
      Keras 3 chooses cuDNN's op when it traces the layer, and the SavedModel has no other implementation.
    link: https://github.com/tensorflow/tensorflow/issues/77442
    confirmed: [upstream, source]
    source_location: keras-team/keras 3.16.0, keras/src/backend/tensorflow/rnn.py, cudnn_ok
    fails: {status: failed, message: "No OpKernel was registered to support Op 'CudnnRNNV3' ... Registered devices: [CPU]"}

  - {<<: *exported_lstm, when: {packages: {keras-nightly: ">=3"}}}

  - test:
      - ops/test_op_cases.py::test_values[Pow-int8]
      - ops/test_op_cases.py::test_values[Pow-int16]
      - ops/test_op_cases.py::test_values[Pow-int64]
    reason: >-
      Pow of integers uses only the low six bits of the exponent, so 0 ** 64 is 1.
      The generated kernel squares six times, on the grounds that any higher power overflows.
    link: https://github.com/tensorflow/tensorflow/issues/118202
    confirmed: source
    source_location: tensorflow/tensorflow 2.22.0, xla/mlir_hlo/mhlo/transforms/map_mhlo_to_scalar_op.h, mapMhloOpToStdScalarOp<mhlo::PowOp>
    fails: {status: failed, observed: {failed: {high_exponents: wrong value}}}

  - &lstm_scope
    test: placement/test_control_flow.py::test_a_model_under_a_cpu_scope_leaves_the_cards_alone[LSTM]
    when: {packages: {keras: ">=3"}}
    vendor: Keras
    reason: >-
      An LSTM under tf.device("/CPU:0") runs on a GPU.
      Keras 3 chooses cuDNN's op whenever a GPU exists, and soft placement then moves the op there.
    confirmed: source
    source_location: keras-team/keras 3.16.0, keras/src/backend/tensorflow/rnn.py, cudnn_ok
    fails: {status: failed, observed: {cards: [card 0]}}

  - {<<: *lstm_scope, when: {packages: {keras-nightly: ">=3"}}}

  - test: placement/test_calls.py::test_compiled_calls_agree_with_the_cpu[precision]
    when: {packages: {tensorflow: ">=2.20"}}
    reason: With jit_compile=True, the gradient of tf.image.resize is garbage for a float16 image, on the CPU too.
    confirmed: host
    fails: {status: failed, observed: {failed: {"tf.image.resize(halves, [9, 4])": wrong gradient}}}

  - test: placement/test_calls.py::test_compiled_calls_agree_with_the_cpu[optimizers]
    when: {packages: {tensorflow: ">=2.22"}}
    reason: >-
      With jit_compile=True, Adagrad's update from IndexedSlices raises InternalError on a GPU.
      XLA's dynamic padder refuses the scatter of a varying number of unique rows.
    confirmed: emulator
    fails:
      status: failed
      observed: {failed: {"optimizers.Adagrad(0.1).apply_gradients([(rows, variable)])": InternalError}}

  - test: placement/test_calls.py::test_compiled_calls_agree_with_the_cpu[shapes]
    when: {packages: {tensorflow: ">=2.20,<2.21"}}
    reason: >-
      With jit_compile=True, the gradient of tf.split is wrong for parts of unlike sizes.
      The PTX that XLA generates for the concatenation finds an offset with `or` in place of `add`, where the two share bits.
    confirmed: emulator
    fails: {status: failed, observed: {failed: {"tf.split(m, [3, -1, 5], 1)": wrong gradient}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[recurrent_layers]
    when: {packages: {keras: "<3"}}
    vendor: Keras
    reason: On a GPU, a masked LSTM with return_sequences gives zeros for the masked steps. On the CPU it repeats the last output.
    confirmed: source
    source_location: keras-team/keras 2.15.0, keras/layers/rnn/lstm.py, gpu_lstm
    fails: {status: failed, observed: {failed: {"layers.LSTM(3, return_sequences=True)(sequences, mask=padded)": wrong value}}}

  - test: memory/test_release.py::test_clear_session_releases_a_trained_model
    when: {packages: {tensorflow: "<2.22"}}
    reason: The weights of a trained Keras model stay in GPU memory after clear_session.
    link: https://github.com/tensorflow/tensorflow/issues/61791
    confirmed: upstream
    fails: {status: failed, observed: {models kept: true}}

undecided:
  - test:
      - several_devices/test_mirrored.py::test_an_all_reduce_gives_each_replica_the_sum[default]
      - several_devices/test_mirrored.py::test_an_all_reduce_gives_each_replica_the_sum[NcclAllReduce]
      - several_devices/test_mirrored.py::test_training_on_two_devices_takes_the_right_step[default]
      - several_devices/test_mirrored.py::test_training_on_two_devices_takes_the_right_step[NcclAllReduce]
      - several_devices/test_many_replicas.py::test_an_all_reduce_counts_every_replica_once[NcclAllReduce-6]
      - several_devices/test_mirrored.py::test_collectives_can_be_repeated
    when: {packages: {tensorflow: "<2.20"}}
    lacks: the NCCL inside this wheel, whose kernels are machine code
    reason: These wheels call their own copy of NCCL directly, and its kernels come with no PTX to interpret.
