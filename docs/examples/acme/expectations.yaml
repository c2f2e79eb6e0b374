schema: 1
expectations:
  # This takes the place of the built-in entry, which names TensorFlow as the vendor.
  - test: placement/test_soft.py::test_soft_placement_can_be_switched_off_later
    reason: Our fork accepts the late setting and ignores it, and 1.15 gets no more fixes upstream.
    fails: {status: failed, message: no InvalidArgumentError was raised}
