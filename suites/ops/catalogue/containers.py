"""TensorFlow 1's containers: tensor arrays, stacks, queues and staging areas."""

from tfmatrix.ops.catalogue import entry, sample
from tfmatrix.ops.expressions import DTYPE, call, op, steps
from tfmatrix.ops.inputs import x

VALUE, ROW = x(3, 5), x(1, 5)


def in_session(ops, result, like=VALUE, bad=None, others=(), **options):
    """`others` reach the op through other ops, which a build may have for other dtypes."""
    plain = sample(result, like=None if "gives" in options else like, **options)
    return entry(ops, dict(plain=plain, **dict(others)), bad=bad, slack=0, mode="session")


def tensor_arrays(version):
    """The three generations differ only in their handle."""

    def new():
        array = call(f"TensorArray{version}", 3)
        return array[0] if version == "V3" else array

    def do(name, *inputs, **attributes):
        return call(f"TensorArray{name}{version}", *inputs, **attributes)

    array = new()
    filled = do("Scatter", array, [0, 1, 2], VALUE, 0)
    written = do("Write", array, 1, VALUE, 0)
    split = do("Split", array, VALUE, [1, 0, 2], 0)
    gradient = do("Grad", array, written, source="it")
    gradient = gradient[0] if version == "V3" else gradient
    names = "TensorArray{0}" + version
    read, bad = do("Read", array, 1, written), dict(index=do("Read", array, 3, written))
    gathered = do("Gather", array, [0, 1, 2], filled)
    row = do("Read", array, 2, do("Scatter", array, [2], ROW, 0))
    scattered = dict(scattered=sample(row, like=call("Reshape", ROW, [5])))
    joined = do("Concat", array, do("Split", array, VALUE, [1, 1, 1], 0))[0]
    unwritten = sample(do("Size", array, 0), gives=[3])
    return [
        in_session(names.format(""), read, bad=bad, others=dict(unwritten=unwritten)),
        in_session(names.format("Write"), read, bad=bad),
        in_session(names.format("Read"), read, bad=bad, others=scattered),
        in_session(names.format("Scatter"), gathered, others=scattered),
        in_session(names.format("Gather"), gathered),
        in_session(
            names.format("Split"),
            do("Read", array, 0, do("Split", array, VALUE, [3, 0, 0], 0)),
            others=dict(joined=sample(joined, like=VALUE)),
        ),
        in_session(names.format("Concat"), do("Concat", array, split)[0]),
        in_session(names.format("Size"), do("Size", array, 0), gives=[3]),
        in_session(names.format("Close"), steps(written, do("Close", array), VALUE)),
        in_session(names.format("Grad"), do("Size", gradient, written), gives=[3]),
    ]


def stacks(version):
    stack = call(f"Stack{version}", *([2] if version else []))
    pushed = call(f"StackPush{version}", stack, VALUE)
    closed = call(f"StackClose{version}", stack)
    return [
        in_session(
            f"StackPush{version} StackPop{version}",
            steps(pushed, call(f"StackPop{version}", stack)),
        ),
        in_session(f"Stack{version}", steps(closed, VALUE)),
        in_session(f"StackClose{version}", steps(pushed, closed, VALUE)),
    ]


def staged_maps(prefix):
    area = dict(dtypes=[DTYPE], shared_name="it")

    def do(name, *inputs):
        return call(f"{prefix}Map{name}", *inputs, **area)

    stage = do("Stage", 7, [0], [VALUE])
    return [
        in_session(f"{prefix}MapStage {prefix}MapUnstage", steps(stage, do("Unstage", 7, [0]))),
        in_session(f"{prefix}MapPeek", steps(stage, do("Peek", 7, [0]))),
        in_session(f"{prefix}MapUnstageNoKey", steps(stage, do("UnstageNoKey", [0])[1])),
        in_session(f"{prefix}MapSize", steps(stage, do("Size")), gives=[1]),
        in_session(f"{prefix}MapIncompleteSize", steps(stage, do("IncompleteSize")), gives=[0]),
        in_session(f"{prefix}MapClear", steps(stage, do("Clear"), do("Size")), gives=[0]),
    ]


AREA = dict(dtypes=[DTYPE], shared_name="it")
STAGED = call("Stage", [VALUE], shared_name="it")
QUEUE = call("FIFOQueueV2", component_types=[DTYPE])
ENQUEUED = call("QueueEnqueueV2", QUEUE, [VALUE])
OLD_ARRAY, NEW_ARRAY = call("TensorArray", 3), call("TensorArrayV3", 3)[0]
SHAPED = op(NEW_ARRAY, call("TensorArrayWriteV3", NEW_ARRAY, 0, VALUE, 0), [2], source="it")

ENTRIES = [
    *tensor_arrays(""),
    *tensor_arrays("V2"),
    *tensor_arrays("V3"),
    in_session(
        "TensorArrayUnpack TensorArrayPack",
        call("TensorArrayPack", OLD_ARRAY, call("TensorArrayUnpack", OLD_ARRAY, VALUE, 0)),
    ),
    in_session(
        "TensorArrayGradWithShape", call("TensorArraySizeV3", SHAPED[0], SHAPED[1]), gives=[3]
    ),
    *stacks(""),
    *stacks("V2"),
    *staged_maps(""),
    *staged_maps("Ordered"),
    in_session("Stage Unstage", steps(STAGED, call("Unstage", **AREA))),
    in_session("StagePeek", steps(STAGED, op(0, **AREA))),
    in_session("StageSize", steps(STAGED, op(**AREA)), gives=[1]),
    in_session("StageClear", steps(STAGED, op(**AREA), call("StageSize", **AREA)), gives=[0]),
    in_session(
        "FIFOQueueV2 QueueEnqueueV2 QueueDequeueV2",
        steps(ENQUEUED, call("QueueDequeueV2", QUEUE, component_types=[DTYPE])),
    ),
    in_session("QueueSizeV2", steps(ENQUEUED, op(QUEUE)), gives=[1]),
    in_session("QueueCloseV2", steps(ENQUEUED, op(QUEUE), call("QueueSizeV2", QUEUE)), gives=[1]),
    in_session(
        "QueueIsClosedV2",
        steps(call("QueueCloseV2", QUEUE), call("QueueIsClosedV2", QUEUE)),
        gives=[True],
    ),
]
