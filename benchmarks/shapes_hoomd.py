"""Print HOOMD-blue's CPU seconds per success with a floppy box. Run by peers.py, in HOOMD's own Python.

A run raises the pressure geometrically from a dilute start, and succeeds once within 1e-3 of the optimum.
"""

import json
import sys
import time

import hoomd
import numpy as np

STAGES, PRESSURES = 60, (5.0, 1e5)  # βP times the volume of one body


def succeeds(vertices, volume, bodies, optimum, sweeps, seed):
    flat = len(vertices[0]) == 2
    edge, rng = 2.5 * bodies * np.linalg.norm(vertices, axis=1).max(), np.random.default_rng(seed)
    snapshot = hoomd.Snapshot()
    snapshot.configuration.box = [edge, edge, 0 if flat else edge, 0, 0, 0]
    snapshot.particles.N, snapshot.particles.types = bodies, ["body"]
    snapshot.particles.position[:, :2] = edge * (np.arange(bodies)[:, None] / bodies - 0.25)
    turns = rng.normal(size=(bodies, 4)) * ([1, 0, 0, 1] if flat else 1)
    snapshot.particles.orientation[:] = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    simulation = hoomd.Simulation(hoomd.device.CPU(notice_level=0), seed=seed)
    simulation.create_state_from_snapshot(snapshot)
    integrator = (hoomd.hpmc.integrate.ConvexPolygon if flat else hoomd.hpmc.integrate.ConvexPolyhedron)(
        nselect=1
    )
    integrator.shape["body"] = {"vertices": vertices}
    box = hoomd.hpmc.update.BoxMC(trigger=1, P=1.0)
    simulation.operations.integrator = integrator
    simulation.operations.updaters.append(box)
    for pressure in np.geomspace(*PRESSURES, STAGES):
        step = min(0.1, 2 / pressure)
        integrator.d["body"] = integrator.a["body"] = 2 * step
        box.P = pressure / volume
        box.length = {"weight": 1, "delta": (step, step, 0 if flat else step)}
        box.shear = {"weight": 1, "delta": (step, 0, 0) if flat else (step,) * 3, "reduce": 0.6}
        simulation.run(sweeps // STAGES)
        if bodies * volume / simulation.state.box.volume > optimum - 1e-3:
            return True
    return False


if __name__ == "__main__":
    case = json.loads(sys.argv[1])
    runs, started = case.pop("runs"), time.process_time()
    successes = sum(succeeds(**case, seed=seed) for seed in range(runs))
    print(successes, time.process_time() - started)
