"""Print HOOMD-blue's hard-disk trial moves per CPU second. Run by peers.py, in HOOMD's own Python."""

import sys
import time

import hoomd
import numpy as np

TRIALS = 6_000_000


def best_rate(positions, diameters, box, step):
    """Return the rate at the best `nselect`, from the same configuration and with a disc of trial moves."""
    sizes, kinds = np.unique(diameters, return_inverse=True)
    snapshot = hoomd.Snapshot()
    snapshot.configuration.box = [box, box, 0, 0, 0, 0]
    snapshot.particles.N = len(positions)
    snapshot.particles.types = [f"size{kind}" for kind in range(len(sizes))]
    snapshot.particles.typeid[:] = kinds
    snapshot.particles.position[:, :2] = positions - box / 2
    simulation = hoomd.Simulation(hoomd.device.CPU(notice_level=0), seed=1)
    simulation.create_state_from_snapshot(snapshot)
    integrator = hoomd.hpmc.integrate.Sphere(default_d=step)
    for name, size in zip(snapshot.particles.types, sizes, strict=True):
        integrator.shape[name] = {"diameter": size}
    simulation.operations.integrator = integrator
    rates = []
    for nselect in (1, 2, 4, 8, 16, 32):
        integrator.nselect = nselect
        simulation.run(1)
        started = time.process_time()
        simulation.run(max(2, TRIALS // (3 * nselect * len(positions))))
        rates.append((sum(integrator.translate_moves) / (time.process_time() - started), nselect))
    return max(rates)


if __name__ == "__main__":
    state = np.load(sys.argv[1])
    rate, nselect = best_rate(
        state["positions"], state["diameters"], float(state["box"]), float(state["step"])
    )
    print(rate, nselect)
