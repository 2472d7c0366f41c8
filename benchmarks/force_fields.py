"""What the terms of the default force field cost.

    python benchmarks/force_fields.py

The same jams of each molecule are relaxed with `w99-static`, and with `shaped`, at every stage's accuracy.
"""

import time

from closepack.crystal.groups import space_group
from closepack.energy.lattice import FULL, QUICK, SCREENING
from closepack.energy.model import energy_model
from closepack.energy.settings import EnergySettings
from closepack.molecule.radii import RadiiSettings
from closepack.prepare.component import prepare_components
from closepack.prepare.compound import prepare_compound
from closepack.prepare.settings import PrepareSettings
from closepack.relax.stages import relaxed
from closepack.search.history import History
from closepack.search.plan import Shard
from closepack.search.settings import SearchSettings
from closepack.search.shard import search_shard

STAGES = {"screening": SCREENING, "quick": QUICK, "full": FULL}

for smiles in "O=C1NC(=O)c2ccccc21", "COC(=O)c1ccc(O)cc1":
    compound = prepare_compound([smiles], PrepareSettings())
    components = prepare_components(compound.spaces, PrepareSettings())
    shard = Shard(space_group("P21/c").number, 1, 0, 400)
    jams = search_shard(compound, shard, SearchSettings(), RadiiSettings(), False, 0, History())[:100]
    for name in "w99-static", "shaped":
        energy, found = energy_model(compound, components, EnergySettings(force_field={"name": name})), jams
        for stage, accuracy in STAGES.items():
            relaxed(found[:1], energy, accuracy)
            start, found = time.process_time(), relaxed(found, energy, accuracy)
            print(f"{smiles} {name} {stage}: {1e3 * (time.process_time() - start) / len(found):.2f} ms each")
