"""Rivals from closepack's own search. Those of CPOSS are another model's choice, which flatters any other.

    python -m fitting.shaped.rivals

For each rigid molecule with a known crystal, the same jams are relaxed with `w99-static` and with `shaped`,
and the lowest of each are added to `data/rivals.npz`. It can be stopped and started again.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from closepack.arrays import Floats
from closepack.crystal.compound import Compound
from closepack.crystal.groups import space_group
from closepack.energy.forcefield import exp6_parameters
from closepack.energy.lattice import QUICK, SCREENING, Accuracy, Relaxer
from closepack.energy.settings import ForceFieldSettings
from closepack.energy.sites import Sites, molecule_sites
from closepack.formats.atomic import atomic_path
from closepack.molecule.radii import RadiiSettings
from closepack.search.history import History
from closepack.search.plan import Shard
from closepack.search.settings import SearchSettings
from closepack.search.shard import search_shard
from fitting.library import DATA
from fitting.shaped.monomers import Conformer, Placed, placed_systems
from fitting.shaped.systems import System

STORE = DATA / "rivals.npz"
_STARTS = {14: 1000, 2: 200, 19: 250, 4: 150, 61: 300, 15: 300, 33: 200}  # by space group
_SCREENED, _KEPT = 150, 15
_SAME_KJ_MOL = 0.015


def _lowest(
    sites: Sites, accuracy: Accuracy, groups: Floats, poses: Floats, count: int
) -> tuple[Floats, Floats]:
    energies, poses = np.empty(len(groups)), poses.copy()
    for number in np.unique(groups):
        found = Relaxer([sites], space_group(int(number)), accuracy).relax(poses[groups == number])
        poses[groups == number], energies[groups == number] = (
            found.poses,
            np.where(found.converged, found.energies, 0),
        )
    order = np.argsort(energies)
    order = order[
        np.diff(energies[order], prepend=-np.inf) > _SAME_KJ_MOL / (1 + 4 * (accuracy is SCREENING))
    ]
    return groups[order[:count]], poses[order[:count]]


def searched(conformer: Conformer) -> Floats:
    """Rows of a space group's number and a flattened pose."""
    molecule, rows = conformer.molecule, []
    shards = (Shard(number, 1, 0, count) for number, count in _STARTS.items())
    jams = [
        search_shard(
            Compound.of_rigid([molecule]), shard, SearchSettings(), RadiiSettings(), False, 0, History()
        )
        for shard in shards
    ]
    start = np.repeat(list(_STARTS), list(map(len, jams))), np.concatenate([one.poses for one in jams])
    for name in "w99-static", "shaped":
        exp6 = exp6_parameters(molecule, ForceFieldSettings.model_validate({"name": name}))
        sites = molecule_sites(molecule, exp6, conformer.multipoles)
        groups, poses = _lowest(sites, QUICK, *_lowest(sites, SCREENING, *start, _SCREENED), _KEPT)
        rows.append(np.column_stack([groups, poses.reshape(len(poses), -1)]))
    return np.vstack(rows)


def _stored() -> dict[str, Floats]:
    return dict(np.load(STORE)) if STORE.exists() else {}


def _known(conformers: list[Conformer], placed: dict[System, list[Placed]]) -> dict[System, list[Placed]]:
    """The known crystals of each molecule that is alone in them and keeps one conformation."""
    found: dict[str, tuple[System, list[Placed]]] = {}
    for system, own in sorted(placed.items(), key=lambda item: item[0].kind != "forms"):
        known = [
            replace(one, observed=True) for one in own if one.observed or system.kind in ("x23", "measured")
        ]
        rigid = system.rigid if system.kind == "forms" else system.kind in ("x23", "measured")
        if known and rigid and "." not in system.smiles and system.heavy_atoms > 3:
            found.setdefault(conformers[known[0].conformers[0]].monomer.species, (system, known))
    return dict(found.values())


def with_own_rivals(
    conformers: list[Conformer], placed: dict[System, list[Placed]]
) -> dict[System, list[Placed]]:
    """Return systems of the kind `searched`."""
    stored, found = _stored(), {}
    for system, known in _known(conformers, placed).items():
        like = replace(
            known[0], name="own", energy=np.nan, observed=False, conformers=known[0].conformers[:1]
        )
        rivals = [
            replace(
                like,
                group=space_group(int(row[0])),
                pose=row[1:].reshape(-1, 3).astype(float),
                formula_units=1,
            )
            for row in stored.get(system.name, [])
        ]
        if rivals:
            found[replace(system, kind="searched", rigid=True)] = known + rivals
    return found


def main() -> None:
    (conformers, placed), stored = placed_systems(), _stored()
    for system, known in _known(conformers, placed).items():
        if system.name not in stored:
            stored[system.name] = searched(conformers[known[0].conformers[0]]).astype(np.float32)
            with atomic_path(STORE) as partial, partial.open("wb") as file:
                np.savez_compressed(file, **stored)
            print(system.name, flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
