# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
# First what holds for both DirectML builds, then what holds only for the plugin. dml1 reads this file too.
schema: 1

expectations:
  - test:
      - memory/test_reservation.py::test_memory_is_taken_as_the_backend_documents
      - memory/test_reservation.py::test_nearly_all_of_a_large_gpu_is_reserved
      - memory/test_each_card.py::test_memory_is_taken_alike_on_every_card
    reason: The DirectML FAQ says that GPU memory is allocated on demand.
    answer: on demand

  - test: placement/test_scopes.py::test_float64_runs_where_there_is_a_kernel_for_it
    reason: DirectML has no float64 kernel for MatMul, and its FAQ says that some dtypes are unsupported.
    answer: host

  - test: identity/test_unusable_cards.py::test_an_amd_card_is_used_through_directml_alone
    reason: DirectML supports any vendor's DirectX 12 GPU.
    answer: card

  - test: visibility/test_variable.py::test_an_empty_value_hides_every_card
    reason: DirectML treats an empty DML_VISIBLE_DEVICES as unset. Its FAQ says to hide every GPU with -1.
    answer: [0, 1]

  - test: visibility/test_variable.py::test_a_card_listed_twice_is_not_two_devices
    reason: >-
      DML_VISIBLE_DEVICES=0,0 creates two devices on one adapter.
      The check for repeated indices compares a set's size with itself, so it never fails.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_adapter_impl.cc, ParseVisibleDeviceList;
      microsoft/tensorflow-directml 0e72919db39c, tensorflow/core/common_runtime/dml/dml_adapter_impl.cc, ParseVisibleDeviceList
    fails: {status: failed, observed: {devices: [card 0, card 0]}}

  - test: errors/test_lost_device.py::test_losing_a_card_is_an_error_that_python_can_catch
    when: {evidence: emulated}
    reason: &lost_adapter >-
      A removed or hung adapter aborts the process instead of raising an error.
      Microsoft chose to abort. On the emulator an op may first return a stale result, which has not been seen on a real adapter.
    link: https://github.com/microsoft/tensorflow-directml/issues/28
    confirmed: upstream
    fails:
      - &aborts {status: crashed, message: "SIGABRT ... HRESULT failed with 0x887a000", observed: {fault: device-...}}
      - {status: failed, observed: &stale {fault: device-..., stale result: true}}

  - test: memory/test_exhaustion.py::test_a_card_that_another_process_has_filled_is_an_error
    when: {evidence: emulated}
    vendor: TensorFlow
    reason: >-
      The GPU allocator retries forever when the driver refuses every allocation.
      It logs each refusal. The emulated driver still reports free memory meanwhile, which a real driver may not.
    confirmed: emulator
    fails:
      - {status: crashed, message: cut off after printing, observed: {fault: out-of-memory}}
      - {status: timeout, observed: {fault: out-of-memory}}

  - test: several_devices/test_processes.py::test_a_fork_that_uses_its_parents_card_works_or_raises
    when: {evidence: emulated}
    reason: >-
      A process that is forked after its parent has used a GPU hangs at its first op, instead of raising an error.
      The thread that submits work to the GPU does not exist in the child. What a real driver does in a fork has not been seen.
    confirmed: emulator
    fails: {status: failed, observed: {child: running}}

  - test: several_devices/test_processes.py::test_a_fork_that_uses_its_parents_card_works_or_raises
    when: {evidence: hardware}
    reason: What a real adapter's driver does in a fork has not been seen.
    fails: {status: passed}

  - test: visibility/test_timing.py::test_the_variable_can_be_set_after_import
    when: &plugin {packages: {tensorflow-directml-plugin: ">0"}}
    reason: The plugin enumerates its adapters during `import tensorflow`, so DML_VISIBLE_DEVICES must be set before it.
    link: https://github.com/microsoft/tensorflow-directml-plugin/issues/258
    answer: [0, 1]

  - test: placement/test_compiled.py::test_a_compiled_function_runs_on_its_callers_card
    when: *plugin
    reason: The plugin has no XLA compiler and promises none, so jit_compile=True on a GPU raises UnimplementedError.
    answer: refused

  - test: errors/test_lost_device.py::test_losing_a_card_is_an_error_that_python_can_catch
    when: &emulated_plugin {<<: *plugin, evidence: emulated}
    reason: *lost_adapter
    link: https://github.com/microsoft/tensorflow-directml-plugin/issues/341
    confirmed: [upstream, source]
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/core/dml_error_handling.cc, HandleFailedHr
    fails:
      - *aborts
      - {status: failed, observed: *stale}
      # After a stale result, the plugin's unfinished readback can write to freed memory.
      - {status: crashed, message: SIGABRT, observed: *stale}
      - {status: crashed, message: SIGSEGV, observed: *stale}

  - test:
      - memory/test_reservation.py::test_the_variable_switches_growth_off
      - memory/test_reservation.py::test_the_variable_overrides_the_program
    when: *plugin
    reason: >-
      TF_FORCE_GPU_ALLOW_GROWTH is ignored, although the FAQ says that "false" reserves memory up front.
      The plugin forces memory growth on purpose and TensorFlow logs that, so the FAQ may be what needs to change.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/plugin/plugin_device.cc, SE_InitPlugin
    fails: {status: failed, observed: {policy: on demand}}

  - &shared_memory
    test: identity/test_listing.py::test_a_device_claims_no_more_memory_than_its_card_has
    when: {<<: *plugin, evidence: hardware}
    reason: >-
      A GPU's memory limit is larger than its dedicated memory, because it includes shared system memory.
      Microsoft added shared memory on purpose, as a short-term way to run large models.
    link: https://github.com/microsoft/tensorflow-directml-plugin/issues/381
    confirmed: [upstream, source]
    source_location: &memory_usage microsoft/tensorflow-directml-plugin v0.4.0, tfdml/plugin/plugin_device.cc, plugin_device_memory_usage
    # An integrated GPU is not over capacity, since shared memory is its own.
    fails:
      - {status: failed, observed: {over capacity: [true, true]}}
      - {status: failed, observed: {over capacity: [true, false]}}
      - {status: failed, observed: {over capacity: [false, true]}}

  # On the emulator the sizes are known: dedicated plus shared memory, less the 6% that TensorFlow holds back.
  - {<<: *shared_memory, when: *emulated_plugin, fails: {status: failed, observed: {memory: [5534, 4812]}}}

  - test:
      - memory/test_reservation.py::test_a_fraction_limits_what_a_session_may_take
      - memory/test_reservation.py::test_a_fraction_and_growth_hold_together
    when: *emulated_plugin
    reason: per_process_gpu_memory_fraction is applied to dedicated plus shared system memory, not to the GPU's own memory.
    confirmed: source
    source_location: *memory_usage
    # A quarter of 1792 MiB of dedicated and 4096 MiB of shared memory.
    fails: {status: failed, observed: {limit: 1472}}

  - &logical_devices
    test: memory/test_logical_devices.py::test_one_card_can_be_two_devices
    when: *plugin
    vendor: TensorFlow
    reason: set_logical_device_configuration is silently ignored for a PluggableDevice of type GPU.
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 079e16663a0a, tensorflow/core/common_runtime/pluggable_device/pluggable_device_factory.cc,
      PluggableDeviceFactory::CreateDevices
    fails: {status: failed, observed: {devices: [card 0]}}

  - <<: *logical_devices
    test: memory/test_logical_devices.py::test_the_one_visible_card_can_be_split
    fails: {status: failed, observed: {devices: [card 1]}}

  - <<: *logical_devices
    test: memory/test_logical_devices.py::test_splitting_one_card_keeps_the_other
    fails: {status: failed, observed: {devices: [card 0, card 1]}}

  - <<: *logical_devices
    test: memory/test_logical_devices.py::test_a_limit_is_all_that_is_taken
    fails: {status: failed, observed: {held the whole tensor: true}}

  - <<: *logical_devices
    test: memory/test_exhaustion.py::test_a_copy_past_a_devices_limit_is_an_error
    fails: {status: failed, observed: {error: none}}

  - <<: *logical_devices
    test: memory/test_each_card.py::test_each_card_is_split_in_its_own_way
    fails: {status: failed, observed: {devices: [card 0, card 1, card 2]}}

  - <<: *logical_devices
    test: memory/test_each_card.py::test_each_device_has_its_own_limit
    fails: {status: failed, observed: {error: none}}

  - &leak
    test: memory/test_release.py::test_finished_work_holds_no_memory
    when: *plugin
    reason: >-
      AssignAddVariableOp and AssignSubVariableOp leak GPU memory: the variable's buffer and the value are never freed.
      TF_AssignUpdateVariable hands both tensors to the plugin's callback, which does not call TF_DeleteTensor.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_assign_variable_op.cc, UpdateVariable
    fails: {status: failed, observed: {memory: {assign_add: 2}}}

  - <<: *leak
    test: memory/test_release.py::test_repeated_work_takes_no_more_memory[assign_add]
    fails: {status: failed, observed: {grew: [device]}}

  - test: visibility/test_dlpack.py::test_a_directml_tensor_is_not_passed_off_as_cudas
    when: *plugin
    vendor: TensorFlow
    reason: to_dlpack labels a PluggableDevice's tensor as CUDA memory, because its device type is GPU.
    confirmed: source
    source_location: tensorflow/tensorflow 0406598a59a7, tensorflow/c/eager/dlpack.cc, GetDlContext
    fails: {status: failed, observed: {DLPack device type: 2}}

  - test: identity/test_listing.py::test_details_name_the_card
    when: *plugin
    vendor: TensorFlow
    reason: >-
      get_device_details returns a PluggableDevice's platform name as its device_name.
      The plugin supplies each adapter's name, but every GPU is reported as "DML".
    confirmed: source
    source_location: >-
      tensorflow/tensorflow 01de70430566, tensorflow/c/experimental/stream_executor/stream_executor.cc,
      CPlatform::DescriptionForDevice
    fails: {status: failed, observed: {value: [DML, DML]}}

  - &recurrent_layers
    test:
      - placement/test_layers.py::test_a_default_recurrent_layer_runs
      - placement/test_export.py::test_a_model_exported_on_a_card_is_served_on_the_cpu[lstm]
    when: *plugin
    reason: >-
      Keras LSTM and GRU layers with default arguments fail because CudnnRNN has no kernel.
      Keras uses CudnnRNN on any device of type GPU.
    link: https://github.com/microsoft/tensorflow-directml-plugin/issues/327
    confirmed: [upstream, source]
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cudnn_rnn_ops.cc, RegisterKernels_CudnnRNN
    fails: {status: failed, message: "NotFoundError ... Could not find device for node ... CudnnRNN"}

  - <<: *recurrent_layers
    test: placement/test_models.py::test_a_model_trains_on_its_card[lstm]
    fails: {status: failed, message: "InvalidArgumentError: No OpKernel was registered to support Op 'CudnnRNN'"}

  - test:
      - several_devices/test_mirrored.py::test_an_all_reduce_gives_each_replica_the_sum[default]
      - several_devices/test_mirrored.py::test_training_on_two_devices_takes_the_right_step[default]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      MirroredStrategy chooses NcclAllReduce although the build has no NCCL kernel.
      Its fallback never runs, because it tests a KernelList proto, which is true even when it is empty.
    link: https://github.com/tensorflow/tensorflow/issues/33656
    confirmed: [upstream, source]
    source_location: tensorflow/tensorflow 2.10.0, tensorflow/python/distribute/cross_device_ops.py, select_cross_device_ops
    fails: {status: failed, message: "No OpKernel was registered to support Op 'NcclAllReduce'"}

  - <<: *logical_devices
    test: memory/test_logical_devices.py::test_a_limit_holds_on_the_one_visible_card
    fails: {status: failed, observed: {held the whole tensor: true}}

  - test: visibility/test_whole_programs.py::test_the_choice_outlasts_everyday_work
    when: *plugin
    reason: >-
      Model.fit fails after set_visible_devices has chosen the second GPU, with "is being mapped to multiple devices".
      The int32 kernels of StridedSlice, Pack and Fill make an eager context of their own, whose GPU:0 is the first adapter.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_strided_slice_op.cc, dml_pack_op.cc and dml_fill_op.cc,
      where they call TFE_NewContext
    fails:
      - {status: failed, message: "AlreadyExistsError ... is being mapped to multiple devices ... strided_slice"}
      # Keras can hide the error, which is then only in the log.
      - {status: failed, message: "Unexpected result of `train_function` (Empty logs)"}

  - &public_calls
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[arithmetic]
    when: *plugin
    reason: // and % give wrong values for 64-bit integers that do not fit in 32 bits. The kernels cast their operands to 32 bits.
    confirmed: source
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_cwise_ops.cc, RegisterFloorMod
    fails: {status: failed, observed: {failed: {wide // 7 + wide % 7 - wide: wrong value}}}

  - <<: *public_calls
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[dense_layers]
    reason: >-
      BatchNormalization of a 5-D input updates its moving variance wrongly. Bessel's correction counts only three of the four reduced axes.
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_batch_norm_ops.cc, norm_elem_count
    fails: {status: failed, observed: {failed: {"layers.BatchNormalization()(images[None], training=True)": wrong state}}}

  - &depthwise
    <<: *public_calls
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[image_layers]
    reason: >-
      DepthwiseConv2dNativeBackpropFilter gives a wrong gradient for a stride over 1.
      DirectML is given the strides as strides, where the calculation needs them as dilations.
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_conv_ops.cc, DmlDepthwiseConv2DBackpropFilterKernel
    fails: {status: failed, observed: {failed: {'layers.SeparableConv2D(3, 3, 2, "same")(images)': wrong gradient}}}

  - <<: *depthwise
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[networks]
    fails: {status: failed, observed: {failed: {'tf.nn.depthwise_conv2d(images, window, [1, 2, 2, 1], "SAME")': wrong gradient}}}

  - <<: *public_calls
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[losses]
    reason: Keras's MeanIoU is wrong, since ScatterNd keeps one update of a repeated index instead of their sum.
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_scatter_nd_ops.cc, DmlScatterNdUnaryKernel
    fails: {status: failed, observed: {failed: {"metrics.MeanIoU(2)(tf.round(p), tf.round(p[::-1]))": wrong value}}}

  - <<: *public_calls
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[optimizers]
    reason: >-
      Several of Keras's optimizers cannot update a variable on the GPU.
      The kernel of centered RMSprop reads an attribute that the op lacks, and Ftrl and sparse momentum have no kernel.
      Sparse Adam and Adagrad compute on the CPU, with Unique, which has no kernel either.
    source_location: microsoft/tensorflow-directml-plugin v0.4.0, tfdml/kernels/dml_training_ops.cc, DmlApplyCenteredRMSPropKernel and
      RegisterKernels_Training
    fails:
      status: failed
      observed:
        failed:
          optimizers.RMSprop(0.1, momentum=0.5, centered=True).apply_gradients([(m, variable)]): NotFoundError
          optimizers.Ftrl(0.1).apply_gradients([(m, variable)]): InvalidArgumentError
          optimizers.SGD(0.1, 0.9).apply_gradients([(rows, variable)]): InvalidArgumentError
          optimizers.Adam(0.1).apply_gradients([(rows, variable)]): misplaced
          optimizers.Adagrad(0.1).apply_gradients([(rows, variable)]): misplaced

  - <<: *recurrent_layers
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[recurrent_layers]
    fails:
      status: failed
      message: "NotFoundError ... CudnnRNN"
      observed:
        failed:
          layers.LSTM(3, return_state=True)(sequences): NotFoundError
          layers.LSTM(3, go_backwards=True, return_sequences=True)(sequences): NotFoundError
          layers.LSTM(3, stateful=True)(sequences): NotFoundError
          layers.LSTM(3, return_sequences=True)(sequences, mask=padded): NotFoundError
          layers.LSTM(3, dropout=0.5)(sequences, training=False): NotFoundError
          layers.GRU(4, return_state=True)(sequences, initial_state=[matrices[:, 0]]): NotFoundError
          layers.GRU(3, go_backwards=True)(sequences, mask=padded): NotFoundError
          layers.Bidirectional(layers.LSTM(3, return_sequences=True))(sequences, mask=padded): NotFoundError
          layers.Bidirectional(layers.GRU(3), "sum")(sequences): NotFoundError

  - <<: *leak
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[variables]
    fails: {status: failed, observed: {failed: {variable.assign_add(m): leak, variable.assign_sub(m): leak}}}

  - &zeros_like
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[irregular]
    when: *plugin
    vendor: TensorFlow
    reason: >-
      ZerosLike of int32 crashes with SIGSEGV on a PluggableDevice, and many public functions and gradients call it.
      TensorFlow's kernel has its output in host memory but not its input, and it may reuse the input's buffer for the output.
    confirmed: source
    source_location: tensorflow/tensorflow, tensorflow/core/kernels/constant_op.cc, ZerosLikeOp and its registration for DEVICE_DEFAULT
    fails:
      status: failed
      observed:
        failed:
          tf.nn.ctc_loss([[1, 2], [3, 0]], sequences, [2, 1], [6, 4], False, blank_index=0): crashed
          tf.nn.ctc_loss(tf.sparse.from_dense([[1], [3]]), sequences, None, [6, 4], False, None, 0): crashed

  - <<: *zeros_like
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[reductions]
    fails:
      status: failed
      observed:
        failed:
          tf.math.unsorted_segment_sum(m, [0, 2, 0, 1], 4): crashed
          tf.math.unsorted_segment_mean(m, [0, 2, 0, 1], 4): crashed
          tf.math.unsorted_segment_max(m, [0, 2, 0, 1], 3): crashed

  - <<: *zeros_like
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[shapes]
    fails: {status: failed, observed: {failed: {"tf.range(0.0, 3.0, 0.25) + tf.linspace(-1.0, 1.0, 12)": crashed}}}

  - <<: *zeros_like
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[signals]
    fails:
      status: failed
      observed: {failed: {"tf.signal.stft(m, 8, 4)": crashed, "tf.signal.frame(m, 6, 4, pad_end=True)": crashed}}
