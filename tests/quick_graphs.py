"""Tests run each graph for a few steps, so optimising it would take longer than it saves."""

import runpy
import sys

from models.framework import load_framework


def skip_graph_optimisation():
    load_framework()
    import tensorflow as tf

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})


if __name__ == "__main__":  # runs the script that is named next
    skip_graph_optimisation()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
