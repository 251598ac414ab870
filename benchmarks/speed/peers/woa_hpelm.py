"""mealpy's whale optimiser searching the hidden layer of hpelm's ELM, on a .npz file's problem."""

import sys
import time

import numpy as np
from hpelm import ELM
from mealpy import WOA, FloatVar

given = dict(np.load(sys.argv[1]))
features, targets, nodes = given["features"], given["targets"], int(given["nodes"])
evaluations = 0


def fitness(position: np.ndarray) -> float:
    global evaluations
    evaluations += 1
    layer = position.reshape(-1, nodes)
    machine = ELM(features.shape[1], targets.shape[1], norm=1 / float(given["C"]))
    machine.add_neurons(nodes, "sigm", layer[:-1], layer[-1])
    machine.train(features, targets, "r")
    return float(np.sqrt(np.mean((machine.predict(features) - targets) ** 2)))


limits = np.ones((features.shape[1] + 1) * nodes)
problem = {"obj_func": fitness, "bounds": FloatVar(-limits, limits), "log_to": None}
for _ in sys.stdin:
    evaluations, started = 0, time.process_time()
    WOA.OriginalWOA(int(given["iterations"]), int(given["agents"])).solve(problem, seed=0)
    print((time.process_time() - started) / evaluations, flush=True)
