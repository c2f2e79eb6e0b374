"""`backend.watch()` reports the ops of its own block, and no others."""

from support.suite_runs import Project

RULES = """
    def test_two_blocks(backend, tf):
        with backend.watch():
            tf.negative(tf.constant(1.0))
        tf.exp(tf.constant(1.0))
        tf.function(tf.sin, autograph=False)(1.0)
        x = tf.constant(1.0)

        with backend.watch() as watch:
            tf.function(tf.cos, autograph=False)(x)

        backend.observe("ops", sorted({"Neg", "Exp", "Sin", "Cos"} & watch.placed.keys()))
"""


def test_what_ran_between_two_blocks_is_not_in_the_second(tmp_path, env_python):
    results = Project(tmp_path, env_python("cpu"), RULES).pytest(status=0).results

    assert results["two_blocks"]["observed"] == {"ops": ["Cos"]}
