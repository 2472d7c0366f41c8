"""Molecule files that RDKit parses: MOL, SDF, MOL2 and PDB."""

import re

import numpy as np
from rdkit import Chem

from closepack.errors import InputError
from closepack.formats.coordinates import Frame


def parse_sdf(text: str) -> list[Chem.Mol]:
    """Every record of a MOL or SDF file."""
    mols = []
    for record in filter(str.strip, re.split(r"^\$\$\$\$.*\n?", text, flags=re.MULTILINE)):
        lines = [line.rstrip() for line in record.splitlines()]
        # The header is found from its last line, because editors and web forms add and drop blank lines.
        counts = next((at for at, line in enumerate(lines) if re.search(r"\d\s+[vV][23]000$", line)), 3)
        header = ["", "", "", *lines[:counts]][-3:]
        counts_line = [line.upper() for line in lines[counts : counts + 1]]
        block = "\n".join([*header, *counts_line, *lines[counts + 1 :], ""])
        mol = Chem.MolFromMolBlock(block, removeHs=False)
        if mol is None:
            raise InputError(explain(Chem.MolFromMolBlock(block, sanitize=False), "a valid MOL or SDF file"))
        if mol.GetNumAtoms() and not mol.GetConformer().Is3D():
            mol.SetBoolProp("drawing", "2D" in header[1])
        mols.append(mol)
    return mols


def parse_mol2(text: str) -> list[Chem.Mol | Frame]:
    """Every record of a MOL2 file. Where its atom types make no Lewis structure, the coordinates serve."""
    records: list[Chem.Mol | Frame] = []
    for record in text.split("@<TRIPOS>MOLECULE")[1:]:
        block = "@<TRIPOS>MOLECULE" + "\n".join(line.rstrip() for line in record.splitlines()) + "\n"
        bare = Chem.MolFromMol2Block(block, sanitize=False, removeHs=False, cleanupSubstructures=False)
        if bare is None:
            raise InputError("not a valid MOL2 file with Tripos atom types")
        mol = Chem.MolFromMol2Block(block, removeHs=False)
        # RDKit takes an atom that has lost its hydrogens for a radical or an ion.
        sound = mol is not None and not any(
            atom.GetNumRadicalElectrons() or (atom.GetAtomicNum() == 6 and atom.GetFormalCharge())
            for atom in mol.GetAtoms()
        )
        records.append(mol if sound else _frames(bare)[0])
    return records


def parse_pdb(text: str) -> list[Frame]:
    """Every model of a PDB file. Its bond records are ignored: few programs write orders into them."""
    mol = Chem.MolFromPDBBlock(text, sanitize=False, removeHs=False, proximityBonding=False)
    if mol is None:
        raise InputError("not a valid PDB file: it needs ATOM or HETATM lines, with their columns in place")
    return _frames(mol)


def explain(unsanitised: Chem.Mol | None, expected: str) -> str:
    """Why RDKit rejects a molecule."""
    problems = Chem.DetectChemistryProblems(unsanitised) if unsanitised is not None else ()
    if not problems:
        return f"not {expected}"
    if problems[0].GetType() == "KekulizeException":
        return "its aromatic rings cannot be given double bonds; an aromatic NH must show its hydrogen, [nH]"
    return f"not a possible molecule: {problems[0].Message()} (atoms count from 0)"


def _frames(mol: Chem.Mol) -> list[Frame]:
    numbers = np.array([atom.GetAtomicNum() for atom in mol.GetAtoms()], dtype=int)
    return [Frame(numbers, conformer.GetPositions()) for conformer in mol.GetConformers()]
