# yaml-language-server: $schema=../../src/tfmatrix/schemas/expectations.schema.json
# This file is read after ../dml/expectations.yaml.
schema: 1

expectations:
  - test: identity/test_build.py::test_gpu_support_is_what_was_compiled_in
    reason: DirectML is compiled into tensorflow-directml, so is_built_with_gpu_support is true.
    answer: true

  - test: identity/test_listing.py::test_code_that_asks_for_gpus_finds_the_cards
    reason: The DirectML FAQ says that the device type of tensorflow-directml 1.15 is DML.
    answer: DML

  - test: several_devices/test_mirrored.py::test_by_default_there_is_a_replica_on_each_card
    reason: MirroredStrategy() looks for devices of type GPU. This build's are of type DML, so it uses the CPU.
    answer: ["CPU:0"]

  - test: placement/test_device_strings.py::test_another_builds_device_type_is_refused
    reason: DML is this build's own device type, so the rule tries one that the build does not have.
    answer: /XPU:0

  - test: placement/test_layers.py::test_batch_normalisation_trains_on_the_card
    reason: FusedBatchNormV3 has no exponential_avg_factor attribute in TensorFlow 1.15.
    answer: false

  - test: errors/test_strict_placement.py::test_a_missing_kernel_is_named_with_its_device[eager-*]
    reason: TensorFlow 1.15 has an older wording for the eager error, which does not list the op's device types.
    answer: Could not satisfy device specification

  - test: memory/test_exhaustion.py::test_a_copy_past_a_devices_limit_is_an_error
    reason: Copying a tensor that exceeds a DML device's memory_limit aborts the process instead of raising an error.
    confirmed: emulator
    fails: {status: crashed, message: "SIGABRT ... Check failed: ptr != nullptr"}

  - test:
      - memory/test_logical_devices.py::test_the_one_visible_card_can_be_split
      - memory/test_logical_devices.py::test_a_limit_holds_on_the_one_visible_card[card1-function]
    reason: >-
      Segmentation fault when virtual devices are configured and only the second adapter is visible.
      The list of virtual devices is indexed by the adapter's index, not by its position among the visible adapters.
    confirmed: source
    source_location: &factory >-
      microsoft/tensorflow-directml 0107e4d8db9f, tensorflow/core/common_runtime/dml/dml_device_factory.cc,
      DmlDeviceFactory::CreateDevices
    fails: {status: crashed, message: SIGSEGV, observed: {step: creating the logical devices}}

  - test: placement/test_soft.py::test_a_missing_device_falls_back_to_the_best_there_is[function]
    vendor: TensorFlow
    reason: Soft placement does not apply to a missing device inside a tf.function.
    confirmed: host
    fails: {status: failed, message: "InvalidArgumentError ... Unable to find any devices for spec"}

  - test: placement/test_soft.py::test_soft_placement_can_be_switched_off_later
    vendor: TensorFlow
    reason: set_soft_device_placement(False) is silently ignored once an eager op has run.
    confirmed: host
    fails: {status: failed, observed: {error: none}}

  - test: placement/test_variables.py::test_a_variable_that_no_card_can_hold_stays_on_the_host[string]
    vendor: TensorFlow
    reason: Creating a string tf.Variable under a DML device scope raises an error, even with soft placement on.
    confirmed: emulator
    fails: {status: failed, message: "Can't copy Tensor with type string"}

  - test: placement/test_data.py::test_prefetching_to_a_card_puts_batches_there
    vendor: TensorFlow
    reason: In eager mode, prefetch_to_device yields tensors on the CPU instead of the requested device.
    link: https://github.com/tensorflow/tensorflow/issues/30929
    confirmed: upstream
    fails: {status: failed, observed: {placed: ["CPU:0", "CPU:0"]}}

  - test: placement/test_data.py::test_a_function_can_loop_over_a_dataset_inside_a_loop
    reason: >-
      Dataset.reduce inside tf.while_loop fails with "Op type not registered" when a DML device is present.
      The same tf.function works when there is no adapter.
    confirmed: emulator
    fails: {status: failed, message: "Op type not registered 'while_"}

  - test: several_devices/test_mirrored.py::test_a_loss_does_not_depend_on_the_number_of_replicas
    vendor: TensorFlow
    reason: >-
      Model.evaluate returns a wrong loss under MirroredStrategy when a batch does not split evenly.
      The replicas' losses are averaged as if every replica had the same number of rows.
    confirmed: host
    fails: {status: failed, observed: {wrong value: 10.293}}

  - test: several_devices/test_mirrored.py::test_each_kind_of_value_is_reduced_over_the_replicas
    vendor: TensorFlow
    reason: all_reduce of a mirrored variable counts only one replica. The variable is taken for a tensor on a single device.
    confirmed: source
    source_location: tensorflow-directml 1.15.8, python/distribute/cross_device_ops.py, _make_tensor_into_per_replica
    fails: {status: failed, observed: {wrong value: [3.0, 3.0]}}

  - test: several_devices/test_keras.py::test_batch_normalisation_trains_on_replicas
    vendor: TensorFlow
    reason: BatchNormalization raises RuntimeError when it is called in training mode in a strategy's scope.
    confirmed: source
    source_location: tensorflow-directml 1.15.8, python/keras/engine/base_layer.py, Layer.add_update
    fails: {status: failed, message: "`add_update` was called in a cross-replica context"}

  - test: placement/test_export.py::test_what_is_loaded_under_a_scope_is_on_that_card
    vendor: TensorFlow
    reason: >-
      A SavedModel cannot be loaded under the scope of a second GPU.
      The loader asks for the device "CPU", which takes the scope's index and becomes CPU:1.
    confirmed: source
    source_location: tensorflow-directml 1.15.8, python/saved_model/load.py, Loader._restore_checkpoint
    fails: {status: failed, message: "device:CPU:1 unknown device"}

  - test: visibility/test_session_config.py::test_a_bad_list_is_refused[duplicate]
    reason: >-
      visible_device_list="0,0" creates two devices on one adapter instead of raising an error.
      The check for repeated indices compares a set's size with itself, so it never fails.
    confirmed: source
    source_location: >-
      microsoft/tensorflow-directml 0e72919db39c, tensorflow/core/common_runtime/dml/dml_adapter_impl.cc,
      ParseVisibleDeviceList
    fails: {status: failed, observed: {devices: [card 0, card 0], error: none}}

  - &device_count
    test: visibility/test_session_config.py::test_device_count_keeps_the_first_cards
    reason: >-
      ConfigProto.device_count does not limit the number of DML devices unless it is 0.
      The limit is computed, but a device is then created on every visible adapter.
    confirmed: source
    source_location: *factory
    fails: {status: failed, observed: {devices: [card 0, card 1]}}

  - <<: *device_count
    test: visibility/test_session_config.py::test_device_count_applies_after_the_list
    fails: {status: failed, observed: {devices: [card 1, card 0]}}

  - test: placement/test_creation.py::test_a_new_tensor_is_on_the_device_of_its_scope
    reason: The kernel of Range is registered with its output in host memory.
    answer: {"range on DML:0": "CPU:0", "range on DML:1": "CPU:0"}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[arithmetic]
    reason: // and % give wrong values for 64-bit integers that do not fit in 32 bits.
    confirmed: emulator
    fails: {status: failed, observed: {failed: {wide // 7 + wide % 7 - wide: wrong value}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[reductions]
    reason: tf.reduce_sum of int64 gives wrong values for large integers. The kernel reduces them in float32.
    confirmed: source
    source_location: microsoft/tensorflow-directml 096cc36ab889, tensorflow/core/kernels/dml_reduce_ops.cc, DmlReduceKernel
    fails: {status: failed, observed: {failed: {tf.reduce_sum(wide): wrong value}}}

  - &depthwise
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[image_layers]
    reason: >-
      DepthwiseConv2dNativeBackpropFilter gives a wrong gradient for a stride over 1.
      DirectML is given the strides as strides, where the calculation needs them as dilations.
    confirmed: source
    source_location: microsoft/tensorflow-directml, tensorflow/core/kernels/dml_conv_ops.cc, DmlDepthwiseConv2DBackpropFilterKernel
    fails: {status: failed, observed: {failed: {'layers.SeparableConv2D(3, 3, 2, "same")(images)': wrong gradient}}}

  - <<: *depthwise
    test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[networks]
    fails: {status: failed, observed: {failed: {'tf.nn.depthwise_conv2d(images, window, [1, 2, 2, 1], "SAME")': wrong gradient}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[losses]
    reason: Keras's MeanIoU fails on a DML device. Its variable is float64, for which AssignAddVariableOp has no kernel.
    confirmed: emulator
    fails: {status: failed, observed: {failed: {"metrics.MeanIoU(2)(tf.round(p), tf.round(p[::-1]))": NotFoundError}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[optimizers]
    reason: Ftrl, sparse momentum and sparse Adagrad cannot update a variable on a DML device, since their ops have no kernel.
    confirmed: emulator
    fails:
      status: failed
      observed:
        failed:
          optimizers.Ftrl(0.1).apply_gradients([(m, variable)]): NotFoundError
          optimizers.SGD(0.1, 0.9).apply_gradients([(rows, variable)]): NotFoundError
          optimizers.Adagrad(0.1).apply_gradients([(rows, variable)]): NotFoundError

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[precision]
    vendor: TensorFlow
    reason: In a tf.function, x // 1 gives x without rounding it down, on the CPU too.
    confirmed: host
    fails: {status: failed, observed: {failed: {tf.round(far) / 5 // 1: wrong value}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[dense_layers]
    vendor: TensorFlow
    reason: BatchNormalization(axis=1) chooses NCHW, which the CPU's FusedBatchNorm, the reference, refuses.
    confirmed: host
    fails: {status: failed, observed: {failed: {"layers.BatchNormalization(axis=1)(images, training=True)": InternalError on the CPU}}}

  - test: placement/test_calls.py::test_public_calls_agree_with_the_cpu[host]
    vendor: TensorFlow
    reason: A constant of strings cannot be made under a DML device's scope, even with soft placement on.
    confirmed: emulator
    fails:
      status: failed
      message: "Can't copy Tensor with type string"
      observed: {failed: {'tf.gather(m, tf.strings.length(tf.constant(["a", "abc"])))': RuntimeError}}

  - test: visibility/test_whole_programs.py::test_the_choice_outlasts_everyday_work
    vendor: TensorFlow
    reason: >-
      MirroredStrategy() raises AlreadyExistsError after set_visible_devices has chosen the second GPU.
      It calls list_local_devices, which ignores that choice.
    confirmed: source
    source_location: tensorflow-directml 1.15.8, python/distribute/cross_device_ops.py, choose_the_best
    fails: {status: failed, message: "AlreadyExistsError ... is being mapped to multiple DML devices"}

  - test: placement/test_control_flow.py::test_the_body_of_a_loop_over_a_dataset_runs_on_the_card
    vendor: TensorFlow
    reason: In a tf.function, the body of a loop over a dataset runs on the CPU.
    link: https://github.com/tensorflow/tensorflow/issues/32138
    confirmed: upstream
    fails: {status: failed, observed: {cards: []}}

  - test: placement/test_control_flow.py::test_a_model_under_a_cpu_scope_leaves_the_cards_alone
    vendor: TensorFlow
    reason: Model.fit under tf.device("/CPU:0") runs some kernels on the first DML device.
    confirmed: emulator
    fails: {status: failed, observed: {cards: [card 0]}}

  - test: several_devices/test_strategy_calls.py::test_a_dataset_of_strings_is_distributed_to_its_end
    vendor: TensorFlow
    reason: A distributed dataset of strings raises RuntimeError, since TensorFlow copies a string to a GPU.
    link: https://github.com/tensorflow/tensorflow/issues/35356
    confirmed: upstream
    fails: {status: failed, message: "RuntimeError: Can't copy Tensor with type string"}
