"""A quick Kohn-Sham calculation of one molecule, on PySCF's basis sets, grids and functionals. In bohr."""
