"""Where behaviour is promised. Rules link these with the `source` marker."""

GPU_GUIDE = "https://www.tensorflow.org/guide/gpu"
DISTRIBUTED_GUIDE = "https://www.tensorflow.org/guide/distributed_training"
DIRECTML_FAQ = "https://learn.microsoft.com/en-us/windows/ai/directml/gpu-faq"
CUDA_GUIDE = "https://docs.nvidia.com/cuda/cuda-c-programming-guide/index.html#env-vars"
TENSORFLOW_CORE = "https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core"
NO_GPU_FOUND = "https://stackoverflow.com/questions/51729853"
CONFIG_PROTO = f"{TENSORFLOW_CORE}/protobuf/config.proto"


def api_page(name: str) -> str:
    """The reference page of a name such as tf.config.set_visible_devices."""
    return f"https://www.tensorflow.org/api_docs/python/{name.replace('.', '/')}"


def issue(number: int, repository: str = "tensorflow/tensorflow") -> str:
    return f"https://github.com/{repository}/issues/{number}"


def plugin_issue(number: int) -> str:
    return issue(number, "microsoft/tensorflow-directml-plugin")


def directml_issue(number: int) -> str:
    return issue(number, "microsoft/DirectML")
