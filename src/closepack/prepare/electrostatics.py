"""A molecule's multipoles, from DFT, from a force field or from the user."""

from dataclasses import replace
from functools import cache

import numpy as np

from closepack.errors import InputError
from closepack.molecule.chemistry import formula, require_closed_shell
from closepack.molecule.mirror import inverted, is_mirror_image
from closepack.molecule.molecule import Molecule
from closepack.molecule.multipoles import Multipoles
from closepack.prepare.cache import cached
from closepack.prepare.charges import mmff_charges, read_charges
from closepack.prepare.pieces import largest_piece
from closepack.prepare.settings import PrepareSettings
from closepack.prepare.single_point import dft_multipoles
from closepack.progress import note

MAX_DFT_ATOMS, MAX_ATOMS_IN_A_PIECE = 400, 200
_note_once = cache(note)  # and not for every conformer


def multipoles(molecule: Molecule, settings: PrepareSettings) -> Multipoles:
    """The electrostatic model that the settings choose. A charges file must hold this molecule alone."""
    if len(molecule.numbers) == 1:
        return Multipoles.from_charges(np.array([float(molecule.charge)]))
    if settings.charges_file is not None:
        return Multipoles.from_charges(read_charges(settings.charges_file, [molecule])[0])
    if settings.suited_to(molecule).electrostatics == "mmff":
        if settings.electrostatics == "auto":
            _note_once(
                f"{formula(molecule)} gets MMFF94 charges, since quantum chemistry could take hours. "
                "To have it all the same, set prepare.electrostatics: multipoles."
            )
        return Multipoles.from_charges(mmff_charges(molecule))
    require_closed_shell(molecule)
    if len(molecule.numbers) > MAX_DFT_ATOMS or len(largest_piece(molecule).numbers) > MAX_ATOMS_IN_A_PIECE:
        raise InputError(
            f"{formula(molecule)} is past DFT's limit of {MAX_DFT_ATOMS} atoms, or of {MAX_ATOMS_IN_A_PIECE} "
            "that cannot be parted: use `electrostatics: mmff`"
        )
    if molecule.origin == "built" and is_mirror_image(molecule):
        mirrored = cached(dft_multipoles, inverted(molecule), settings.for_dft())
        return replace(mirrored, dipoles=-mirrored.dipoles)
    return cached(dft_multipoles, molecule, settings.for_dft())
