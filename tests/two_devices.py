"""Run by test_distribution.py: TensorFlow's devices can be split only before its first use."""

import json
import sys

import numpy as np
import tensorflow as tf

from models.layers import named_variables
from scangan.commands import train
from training import session
from training.feed import Feed
from training.runner import Runner

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
runner = Runner(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]))
tasks = []
make_loop = session.make_loop
session.make_runner = lambda: runner
session.make_loop = lambda *arguments: tasks.append(make_loop(*arguments)) or tasks[0]
train(sys.argv[1:])
task = tasks[0].task


def noise(step):
    """Each replica reports its own draw, doubled because the runner averages."""
    own = tf.one_hot(tf.distribute.get_replica_context().replica_id_in_sync_group, 2)
    return {"noise": 2 * own * step.random.normal()}


task.phases = lambda number: (noise,)
draws = next(runner.steps(task, Feed(task.batch, 0, 1), 0, lambda: 0.0))["noise"].numpy().tolist()
copies = {
    name: runner.strategy.experimental_local_results(variable.value)
    for name, variable in named_variables(task)
}
differing = [name for name, (first, second) in copies.items() if not np.array_equal(first, second)]
print(json.dumps({"draws": draws, "variables": len(copies), "differing": differing}))
