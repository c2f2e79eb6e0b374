"""The half of this package that runs inside the environment under test, and imports TensorFlow."""
