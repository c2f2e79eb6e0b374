"""Faults in the Python code above the kernels, which only `--ops all` finds."""

from planted import cases
from planted.planting import Patch, before, edit, slow_fault

NEW_TENSOR = cases.CREATION + "a_new_tensor_is_on_the_device_of_its_scope"
EACH_ROW = cases.STRATEGY + "a_dataset_gives_each_row_to_one_replica"
ONE_DEVICE = cases.STRATEGY + "one_device_strategy_uses_its_card"

FAULTS = [
    slow_fault(
        "gradient-of-abs-is-doubled-on-a-gpu",
        "cuda",
        edit(
            "ops/math_grad.py",
            "  return grad * math_ops.sign(x)\n",
            '  return grad * math_ops.sign(x) * (1 + ("GPU" in x.device))\n',
        ),
        red={cases.CALLS + "public_calls_agree_with_the_cpu[arithmetic]": "wrong gradient"},
        green=[cases.OPS + "values[Abs-float32]"],
    ),
    slow_fault(
        "eye-ignores-its-scope",
        "cuda",
        edit(
            "ops/linalg_ops.py",
            "  return linalg_ops_impl.eye(",
            '  with ops.device("CPU:0"): return linalg_ops_impl.eye(',
        ),
        red={NEW_TENSOR: "eye on GPU:0"},
        green=[cases.CREATION + "each_thread_has_its_own_scope"],
    ),
    slow_fault(
        "map-fn-runs-on-the-cpu",
        "cuda",
        edit(
            "ops/map_fn.py",
            "      result_value = autographed_fn(elems_value)\n",
            '      with ops.device("CPU:0"): result_value = autographed_fn(elems_value)\n',
        ),
        red={
            cases.CONTROL_FLOW + "the_body_of_a_loop_or_a_branch_runs_on_the_card[card1]": "map_fn"
        },
        green=[cases.CONTROL_FLOW + "the_body_of_a_loop_over_a_dataset_runs_on_the_card"],
    ),
    slow_fault(
        "seed-starts-the-devices",
        "cuda",
        before(
            "framework/random_seed.py",
            "set_random_seed(seed)\n",
            "ops.convert_to_tensor([1.0]) + 1",
        ),
        red={
            cases.WHOLE_PROGRAMS + "other_settings_can_come_before_the_choice": "set_seed takes GPU"
        },
        green=[cases.WHOLE_PROGRAMS + "the_choice_outlasts_everyday_work"],
    ),
    # https://github.com/keras-team/keras/issues/10013
    slow_fault(
        "models-survive-clear-session",
        "cuda",
        Patch(
            "keras/src/models/model.py",
            "        return typing.cast(cls, super().__new__(cls))\n",
            '        globals().setdefault("_KEPT", []).append(super().__new__(cls))\n'
            "        return _KEPT[-1]\n",
        ),
        red={cases.RELEASE + "clear_session_releases_a_trained_model": "models kept"},
        green=[NEW_TENSOR],
    ),
    # https://github.com/tensorflow/tensorflow/issues/35298
    slow_fault(
        "one-device-strategy-uses-the-first-gpu-too",
        "cuda",
        before(
            "distribute/one_device_strategy.py",
            "self._input_device = device_util.get_host_for_device(self._device)",
            "self._scratch = array_ops.ones([1 << 20])",
        ),
        red={cases.STRATEGY + "one_device_strategy_leaves_the_other_card_alone": "memory"},
        green=[ONE_DEVICE],
    ),
    # https://github.com/tensorflow/tensorflow/issues/35356
    slow_fault(
        "distributed-strings-raise-at-the-end",
        "cuda",
        edit(
            "distribute/input_lib.py",
            "      # so we need to call GetNext to raise EOFError.\n",
            "      if optional_list[0][0].element_spec.dtype is dtypes.string:\n"
            '        raise RuntimeError("Can\'t copy Tensor with type string")\n',
        ),
        red={cases.STRATEGY + "a_dataset_of_strings_is_distributed_to_its_end": "RuntimeError"},
        green=[EACH_ROW],
    ),
    slow_fault(
        "last-partial-batch-is-dropped",
        "dml",
        edit(
            "distribute/input_lib.py",
            "              dataset, batch_sizes).prefetch(",
            "              dataset.filter(lambda rows: batch_size <= "
            "array_ops.shape(rows, out_type=dtypes.int64)[0]), batch_sizes).prefetch(",
        ),
        red={EACH_ROW: "the shape is [6, 2], not [7, 2]"},
        green=[ONE_DEVICE],
    ),
    # https://github.com/microsoft/tensorflow-directml/issues/41
    slow_fault(
        "integrated-adapter-comes-first",
        "dml",
        Patch(
            "driver/cards.cc",
            "card->software, card->integrated, card->index",
            "card->software, card->integrated && !PLANTED, card->index",
        ),
        beneath=True,
        red={
            cases.UNUSABLE
            + "an_integrated_adapter_is_the_last_device[integrated-adapter-first]": "lineup"
        },
        green=[
            cases.UNUSABLE + "an_integrated_adapter_is_the_last_device[integrated-adapter-only]"
        ],
    ),
]
