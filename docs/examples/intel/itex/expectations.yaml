schema: 1
expectations:
  - test:
      - identity/test_build.py::test_only_a_cuda_build_says_that_it_is_one
      - identity/test_build.py::test_gpu_support_is_what_was_compiled_in
    reason: The extension installs on top of the CUDA build of TensorFlow.
    answer: true
