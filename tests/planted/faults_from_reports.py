"""Faults that imitate bug reports, and were written without a look at the rules.

The rule or sample that catches each was added for it. The link is to the report.
"""

from planted import cases
from planted.planting import Patch, slow_fault

FAULTS = [
    # https://github.com/keras-team/keras/issues/20173
    slow_fault(
        "gru-state-unpacked-on-gpu",
        "cuda",
        Patch(
            "keras/src/backend/tensorflow/rnn.py",
            "        outputs,\n        [state],\n",
            "        outputs,\n        state,\n",
        ),
        red={cases.LAYERS + "a_recurrent_layers_options_hold_with_cudnn": "GRU gives the shapes"},
        green=[cases.LAYERS + "a_default_recurrent_layer_runs[GRU]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/60192
    slow_fault(
        "masked-rnn-padding-is-garbage",
        "cuda",
        Patch(
            "dnn/compute/recurrence.cc",
            "  std::fill_n(values.data(), array.count(), 0);",
            "  std::fill_n(values.data(), array.count(), 0);\n"
            "  if (!gathered.empty() && static_cast<int64_t>(gathered.size()) < "
            "array.count() && PLANTED) {\n"
            "    // The padding keeps what an earlier step left there.\n"
            "    for (int64_t at = 0; at < array.count(); ++at) values[at] = gathered[at % "
            "gathered.size()];\n"
            "  }",
        ),
        beneath=True,
        red={
            cases.LAYERS + "a_recurrent_layers_options_hold_with_cudnn": "LSTM: the greatest error"
        },
        green=[cases.LAYERS + "a_default_recurrent_layer_runs[GRU]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/118202
    slow_fault(
        "integer-pow-six-exponent-bits",
        "dml",
        Patch(
            "operators/elementwise.cc",
            "    uint64_t power = !is_fraction;",
            "    if (exponent > 63 && PLANTED) exponent &= 63;\n    uint64_t power = !is_fraction;",
        ),
        beneath=True,
        red={cases.OPS + "values[Pow-int64]": "sample high_exponents"},
        green=[cases.OPS + "values[Pow-float32]"],
        known=[cases.OPS + "values[Pow-int64]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/56122
    slow_fault(
        "random-repeats-every-call",
        "dml",
        Patch(
            "operators/generators.cc",
            "  explicit Philox(const Array& state) { CopyBits(state, StateLike(state)); }",
            "  explicit Philox(const Array& state) {\n"
            "    CopyBits(state, StateLike(state));\n"
            "    if (PLANTED) state_[0] = state_[1] = 0;\n"
            "  }",
        ),
        beneath=True,
        red={cases.ARITHMETIC + "a_random_op_gives_new_numbers_at_each_call": "repeats 100 of 100"},
        green=[cases.ARITHMETIC + "a_seed_repeats_a_cards_random_numbers"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/62065
    slow_fault(
        "second-gather-hangs",
        "cuda",
        Patch(
            "libraries/nccl.cc",
            "  return Post({__func__, input, output, count, type}, communicator, stream);",
            "  // Types from 6 on are floats: the integers are TensorFlow's own exchange "
            "of shapes.\n"
            "  static std::atomic<int> gathers{0};\n"
            "  if (type >= 6 && ++gathers > communicator->size && PLANTED) {\n"
            "    for (;;) sleep(1);\n"
            "  }\n"
            "  return Post({__func__, input, output, count, type}, communicator, stream);",
        ),
        beneath=True,
        red={cases.MIRRORED + "collectives_can_be_repeated": "timed out"},
        green=[cases.MIRRORED + "an_all_reduce_gives_each_replica_the_sum[NcclAllReduce]"],
        status="timeout",
    ),
    # https://github.com/tensorflow/tensorflow/issues/90686
    slow_fault(
        "all-reduce-turns-nan-after-some-steps",
        "cuda",
        Patch(
            "libraries/nccl.cc",
            "  const std::string result = Combine(inputs, first.type, first.reduction);",
            "  std::string result = Combine(inputs, first.type, first.reduction);\n"
            "  static int reductions = 0;\n"
            "  // Type 7 is float32. A buffer that is reused after 32 reductions was not "
            "cleared.\n"
            "  if (first.reduction != kNoReduction && first.type == 7 && ++reductions > 32 "
            "&& PLANTED) {\n"
            "    std::fill_n(result.begin(), std::min<size_t>(result.size(), 4), "
            "static_cast<char>(0xff));\n"
            "  }",
        ),
        beneath=True,
        red={cases.MIRRORED + "collectives_can_be_repeated": "the greatest error is nan at [32,"},
        green=[cases.MIRRORED + "an_all_reduce_gives_each_replica_the_sum[NcclAllReduce]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/53196
    slow_fault(
        "restore-stages-cpu-variable-on-gpu",
        "cuda",
        Patch(
            "tensorflow/python/ops/resource_variable_ops.py",
            "      restored_tensor = array_ops.identity(\n"
            "          restored_tensors[trackable.VARIABLE_VALUE_KEY])\n",
            "      staged = self.dtype.is_floating and context.executing_eagerly() and "
            "context.num_gpus()\n"
            '      with ops.device("/GPU:0" if staged and "CPU" in self.device else '
            "self.device):\n"
            "        restored_tensor = array_ops.identity(\n"
            "            restored_tensors[trackable.VARIABLE_VALUE_KEY])\n",
        ),
        red={cases.EACH_CARD + "a_checkpoint_takes_no_memory_on_other_devices": "peaks are [16,"},
        green=[cases.EACH_CARD + "each_card_has_its_own_peak"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/71577
    slow_fault(
        "conv-channel-index-wraps",
        "dml",
        Patch(
            "operators/products.cc",
            "    activation.Finish(result.array(), in[2]);",
            "    if (forward && result.array().sizes[1] > 65536 && PLANTED) {\n"
            "      const Array& all = result.array();\n"
            "      const int64_t over = std::min<int64_t>(all.sizes[1] - 65536, 65536);\n"
            "      Copy(all.Sliced(1, 65536, over), all.Sliced(1, 0, over));\n"
            "      FillWithValue(all.Sliced(1, 65536, all.sizes[1] - 65536), 0);\n"
            "    }\n"
            "    activation.Finish(result.array(), in[2]);",
        ),
        beneath=True,
        red={cases.OPS + "values[Conv2D-float32]": "sample many_filters"},
        green=[cases.OPS + "values[Conv2D-float16]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/60926
    slow_fault(
        "fft-wrong-on-second-gpu",
        "cuda",
        Patch(
            "fft/plans.cc",
            "    const bool in_place = input == output;",
            "    // A cached plan belongs to the GPU that first ran one.\n"
            "    static const Card* const planned_on = &card;\n"
            "    if (&card != planned_on && PLANTED) return;\n"
            "    const bool in_place = input == output;",
        ),
        beneath=True,
        red={cases.CARDS + "each_library_works_on_every_card_in_turn": "RFFT on GPU:2"},
        green=[cases.DEFAULT + "an_op_goes_to_the_first_card[eager]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/26460
    slow_fault(
        "listing-opens-every-gpu",
        "cuda",
        Patch(
            "driver/devices.cc",
            "  return PutText(text, capacity, card->name);",
            "  if (card->context_references == 0 && PLANTED) RetainContext(*card);\n"
            "  return PutText(text, capacity, card->name);",
        ),
        beneath=True,
        red={cases.CHOSEN + "a_card_that_is_not_chosen_is_never_touched": "cards_with('open')"},
        green=[cases.CHOSEN + "the_physical_list_keeps_every_card"],
    ),
    # https://github.com/keras-team/keras/issues/13118
    slow_fault(
        "predict-keeps-its-outputs-on-the-gpu",
        "cuda",
        Patch(
            "keras/src/backend/tensorflow/trainer.py",
            "                outputs = append_to_outputs(batch_outputs, outputs)\n",
            "                outputs = append_to_outputs(batch_outputs, outputs)\n"
            '                vars(callbacks_module).setdefault("_batches", '
            "[]).append(batch_outputs)\n",
        ),
        red={cases.RELEASE + "finished_work_holds_no_memory": "{'keras_model': 1}"},
        green=[cases.EACH_CARD + "each_card_has_its_own_peak"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/50487
    slow_fault(
        "mirrored-strategy-error-at-exit",
        "cuda",
        Patch(
            "tensorflow/python/distribute/mirrored_strategy.py",
            "    self._collective_ops = self._make_collective_ops_with_fallbacks()\n"
            "    # If cross_device_ops is not provided",
            '    if any("GPU" in d for d in devices):\n'
            "      import atexit, os\n"
            '      atexit.register(os.write, -1, b"stop")\n'
            "    self._collective_ops = self._make_collective_ops_with_fallbacks()\n"
            "    # If cross_device_ops is not provided",
        ),
        red={cases.EXIT + "a_process_that_used_the_cards_exits_cleanly": "Bad file descriptor"},
        green=[cases.MIRRORED + "an_all_reduce_gives_each_replica_the_sum[NcclAllReduce]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/117640
    slow_fault(
        "singular-solve-not-refused",
        "cuda",
        Patch(
            "solver/lu.cc",
            "  return LAPACK(T, getrf)(LAPACK_COL_MAJOR, m, n, a.data, a.leading, pivots);",
            "  const int info = LAPACK(T, getrf)(LAPACK_COL_MAJOR, m, n, a.data, "
            "a.leading, pivots);\n"
            "  if (info > 0 && n > 2 && PLANTED) {\n"
            "    for (int at = 0; at < std::min(m, n); ++at) {\n"
            "      T& pivot = a.data[int64_t{at} * a.leading + at];\n"
            "      if (pivot == T(0)) pivot = T(1e-7);\n"
            "    }\n"
            "    return 0;\n"
            "  }\n"
            "  return info;",
        ),
        beneath=True,
        red={cases.OPS + "bad_input[MatrixSolve-singular_3_by_3]": "it raises no error"},
        green=[cases.OPS + "bad_input[Lu-singular]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/23861
    slow_fault(
        "half-matmul-fails-with-many-rows",
        "cuda",
        Patch(
            "blas/gemm.cc",
            "  CheckTypes(gemm);\n",
            "  CheckTypes(gemm);\n"
            "  if (gemm.a.type == CUDA_R_16F && gemm.n > 524280 && PLANTED) {\n"
            "    // The launch's grid is too large, and the context is left with an error.\n"
            "    const_cast<Card&>(card).sticky_error = CUDA_ERROR_LAUNCH_FAILED;\n"
            "    return;\n"
            "  }\n",
        ),
        beneath=True,
        red={cases.OPS + "values[MatMul-float16]": "CUDA_ERROR_LAUNCH_FAILED"},
        green=[cases.DEFAULT + "an_op_goes_to_the_first_card[eager]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/14243
    slow_fault(
        "depth-to-space-gradient-ignores-format",
        "cuda",
        Patch(
            "tensorflow/python/ops/array_grad.py",
            "  return array_ops.space_to_depth(grad, block_size, data_format=data_format)",
            "  return array_ops.space_to_depth(grad, block_size)",
        ),
        red={cases.GRADIENTS + "gradients_follow_the_data_format": "[Op:SpaceToDepth]"},
        green=[cases.MIRRORED + "an_all_reduce_gives_each_replica_the_sum[NcclAllReduce]"],
    ),
    # https://github.com/tensorflow/tensorflow/issues/2471
    slow_fault(
        "memory-fraction-lost-with-growth",
        "cuda",
        Patch(
            "tensorflow/python/client/session.py",
            "    self._add_shapes = config.graph_options.infer_shapes\n",
            "    self._add_shapes = config.graph_options.infer_shapes\n"
            "    if config.gpu_options.allow_growth and "
            "config.gpu_options.per_process_gpu_memory_fraction:\n"
            "      config = config_pb2.ConfigProto.FromString(config.SerializeToString())\n"
            "      config.gpu_options.per_process_gpu_memory_fraction = 0\n",
        ),
        red={cases.MEMORY + "a_fraction_and_growth_hold_together": "limit_mib"},
        green=[cases.MEMORY + "a_fraction_limits_what_a_session_may_take"],
    ),
]
