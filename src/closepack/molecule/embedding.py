"""Conformers and hydrogen positions from distance geometry and a force field."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

from closepack.arrays import Floats
from closepack.molecule.elements import COVALENT_RADII
from closepack.molecule.lewis import from_rdkit, to_rdkit
from closepack.molecule.molecule import Molecule
from closepack.molecule.vsepr import hypervalent_atoms, ideal_angles
from closepack.units import KJ_PER_KCAL

_STRAINED_CONFORMERS = 12
_CADMIUM = 48  # tetrahedral in UFF, and with no limit to its valence
_HUB = "[!D1;!$(*#*);!$([CX4;H3])]"
_ROTORS = [Chem.MolFromSmarts(f"{_HUB}-;!@{'C#C-' * alkynes}{_HUB}") for alkynes in range(3)]
_ALLENE = Chem.MolFromSmarts("*-[CX3]=C=[CX3]-*")
_PUCKER = Chem.MolFromSmarts("[X4;R;!r3]")


def rotatable_bonds(mol: Chem.Mol) -> list[tuple[int, ...]]:
    """Single bonds outside rings whose torsion changes the shape: OH and NH₂ rotors count, methyls do not.

    Each is a path of atoms, which is longer where it runs through one or two alkynes.
    """
    return [path for pattern in _ROTORS for path in mol.GetSubstructMatches(pattern)]


def conformer_count(mol: Chem.Mol) -> int:
    """How many random conformers to try: more for a floppy molecule, fewer for one that is dear to embed."""
    freedom = len(rotatable_bonds(mol)) + len(mol.GetSubstructMatches(_PUCKER)) // 2
    return max(2, min(2 + 12 * freedom, 200_000 // mol.GetNumAtoms() ** 2, 200))


def embed_conformers(mol: Chem.Mol, count: int) -> tuple[Floats, Floats]:
    """Up to `count` force-field minima, lowest first and with repeats: positions, and energies in kJ/mol."""
    mol = Chem.Mol(mol)
    with rdBase.BlockLogs():
        parameters = next(
            (one for one in _ways_to_embed() if rdDistGeom.EmbedMultipleConfs(mol, 1, one)), None
        )
        if parameters is None:
            return np.empty((0, mol.GetNumAtoms(), 3)), np.empty(0)
        if not parameters.useBasicKnowledge:  # a bent ring often ends in a poor minimum
            count = max(count, _STRAINED_CONFORMERS)
        allenes = {match[2]: match[:2] + match[3:] for match in mol.GetSubstructMatches(_ALLENE)}.values()
        centres, minima, energies = hypervalent_atoms(mol), [], []
        for conformer in rdDistGeom.EmbedMultipleConfs(mol, count, parameters):
            field = _force_field(mol, conformer)
            for centre in centres:
                _restrain(field, centre, mol.GetConformer(conformer).GetPositions())
            for ends in allenes:  # whose twist the force field leaves free
                twist = 90 if rdMolTransforms.GetDihedralDeg(mol.GetConformer(conformer), *ends) > 0 else -90
                field.UFFAddTorsionConstraint(*ends, False, twist - 2, twist + 2, 0.1)
            minima.append(_minimised(field))
            energies.append(field.CalcEnergy() * KJ_PER_KCAL)
    order = np.argsort(np.round(energies, 3), kind="stable")
    return np.array(minima)[order], np.array(energies)[order]


def _ways_to_embed() -> Iterator[Any]:
    """ETKDG (Riniker and Landrum, J. Chem. Inf. Model. 55, 2562, 2015), then ever less of what it assumes."""
    parameters = rdDistGeom.ETKDGv3()
    parameters.randomSeed = 1
    parameters.maxIterations = 50
    yield parameters
    parameters.useRandomCoords = True
    parameters.useExpTorsionAnglePrefs = False
    yield parameters
    parameters.useBasicKnowledge = False  # that aromatic rings are flat, which a cyclophane's are not
    parameters.ignoreSmoothingFailures = True
    yield parameters
    parameters.enforceChirality = False  # this also rejects the flattened carbons of a strained cage
    yield parameters


def _restrain(field: Any, centre: Chem.Atom, positions: Floats) -> None:
    """Hold a hypervalent atom's bonds and angles, for which the force field has wrong terms or none."""
    for other in centre.GetNeighbors():
        length = float(COVALENT_RADII[[centre.GetAtomicNum(), other.GetAtomicNum()]].sum())
        field.UFFAddDistanceConstraint(centre.GetIdx(), other.GetIdx(), False, length, length, 2000.0)
    for first, second, degrees in ideal_angles(centre, positions):
        field.UFFAddAngleConstraint(
            first, centre.GetIdx(), second, False, degrees - 2, min(degrees + 2, 180), 2.0
        )


def has_mmff_types(mol: Chem.Mol) -> bool:
    with rdBase.BlockLogs():
        return bool(rdForceFieldHelpers.MMFFHasAllMoleculeParams(mol))


def add_hydrogens(mol: Chem.Mol) -> Molecule:
    """Complete a 3D geometry, moving none of the atoms that it has."""
    whole = Chem.AddHs(mol, addCoords=True)
    with rdBase.BlockLogs():
        field = _force_field(whole, -1)
    for index in range(mol.GetNumAtoms()):
        field.AddFixedPoint(index)
    if whole.GetNumAtoms() > mol.GetNumAtoms():
        whole.GetConformer().SetPositions(_minimised(field))
    return from_rdkit(whole, whole.GetConformer().GetPositions(), "completed")


def force_field_energy(molecule: Molecule) -> Callable[[Floats], float]:
    """Return the force field's energy in kJ/mol, as a function of the positions."""
    field = _force_field_of(molecule)
    return lambda positions: field.CalcEnergy(positions.ravel().tolist()) * KJ_PER_KCAL


def force_field_surface(molecule: Molecule) -> Callable[[Floats], tuple[float, Floats]]:
    """The same with its gradient."""
    field = _force_field_of(molecule)

    def surface(positions: Floats) -> tuple[float, Floats]:
        flat = positions.ravel().tolist()
        return field.CalcEnergy(flat) * KJ_PER_KCAL, np.reshape(field.CalcGrad(flat), (-1, 3)) * KJ_PER_KCAL

    return surface


def _force_field_of(molecule: Molecule) -> Any:
    with rdBase.BlockLogs():
        return _force_field(to_rdkit(molecule), -1)


def _force_field(mol: Chem.Mol, conformer: int) -> Any:
    """MMFF94 or else UFF, for a copy of the conformer."""
    # Typing rewrites the bonds by MMFF's own rule of aromaticity, and the terms must be looked up with those.
    typed = Chem.Mol(mol, confId=conformer)
    properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(typed)
    if properties is None:
        field = _uff(typed := Chem.Mol(mol, confId=conformer))
    else:
        field = rdForceFieldHelpers.MMFFGetMoleculeForceField(typed, properties)
    field.molecule = typed  # the field points into its coordinates, so it must keep them alive
    return field


def _minimised(field: Any) -> Floats:
    field.Minimize(maxIts=2000)
    return field.molecule.GetConformer().GetPositions()


def _uff(mol: Chem.Mol) -> Any:
    # UFF's angles at a halogen are infinitely stiff and straight, so a metal stands in for it.
    for atom in list(hypervalent_atoms(mol)):
        atom.SetAtomicNum(_CADMIUM)
        atom.SetHybridization(Chem.HybridizationType.SP3)
    return rdForceFieldHelpers.UFFGetMoleculeForceField(mol)
