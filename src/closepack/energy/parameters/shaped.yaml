# Written by `python -m fitting.shaped.fit`, in kJ/mol and Å. `forcefield.py` explains the fields.
source: >-
  closepack's own fit, which starts from W99. Its data are the dimer energies of the NCI Atlas (J. Řezáč and
  co-workers; DFT-SAPT by E. Masumian and A. D. Boese), S66x8, X40x10 and the ionic sets of refdata; the
  periodic DFT of S. R. Whittleton, A. Otero-de-la-Roza and E. R. Johnson, and of Genarris; X23b; the known
  forms, rivals and DFT of the CPOSS database (S. L. Price's group); and handbook values for simple salts.
fine_types: true
barely_tested: [Br, I, B, Si, P, F-, Cl-, Br-, I-, Li+, Na+, K+, Mg2+, Ca2+]
hydrogen_shift_angstrom: 0.1
atoms:
  B: {a: 79851, b: 3.2094, c: 1759.6, acceptor: 0.034, lean: 0.005, oblong: 0.085}
  Br: {a: 774124, b: 3.1849, c: 18610.8, donor: -0.153, acceptor: -0.046, lean: -0.167, oblong: -0.81, flat: -0.02}
  Br-: {a: 518189, b: 2.8513, c: 18883.7, acceptor: -0.334}
  C_2: {a: 51552, b: 3.3809, c: 1525.8, acceptor: -0.003, lean: -0.307, oblong: -0.556, flat: -0.004}
  C_3: {a: 71092, b: 3.3512, c: 2413.1, acceptor: 0.016, lean: -0.308, oblong: -0.549, flat: -0.004}
  C_3H: {a: 43649, b: 3.2226, c: 2061.2, acceptor: 0.063, lean: -0.324, oblong: -0.529, flat: -0.004}
  C_4: {a: 21505, b: 3.2797, c: 1460.3, acceptor: 0.06, lean: -0.289, oblong: -0.48, flat: -0.004}
  C_carbonyl: {a: 48801, b: 3.296, c: 2085.8, acceptor: -0.024, lean: -0.317, oblong: -0.41, flat: -0.004}
  Ca2+: {a: 793522, b: 3.8991, c: 628.8, donor: 0.5}
  Cl: {a: 538682, b: 3.3407, c: 9191.6, donor: -0.068, acceptor: -0.076, lean: -0.158, oblong: -0.68, flat: 0.009}
  Cl-: {a: 235896, b: 2.8692, c: 9706.9, acceptor: -0.301}
  F: {a: 106579, b: 3.7082, c: 769.4, acceptor: 0.44, lean: -0.114, oblong: 0.013, flat: -0.004}
  F-: {a: 42844, b: 3.2249, c: 1487.4, acceptor: -0.197}
  H_C: {a: 11250, b: 3.3062, c: 255.2, donor: 0.314, lean: 0.313, oblong: 0.054}
  H_C3: {a: 21971, b: 3.4866, c: 280.0, donor: 0.383, lean: 0.392, oblong: -0.012}
  H_N: {a: 32751, b: 4.5082, c: 69.0, donor: 1.5, lean: 0.155, oblong: -0.074}
  H_S: {a: 12501, b: 3.3535, c: 270.3, donor: 0.32, lean: 0.353, oblong: 0.012}
  H_acid: {a: 23219, b: 5.4266, c: 5.3, donor: 1.009, lean: 0.091, oblong: -0.107}
  H_alcohol: {a: 42129, b: 5.4545, c: 5.4, donor: 0.899, lean: 0.087, oblong: -0.109}
  H_cation: {a: 24231, b: 4.487, c: 96.7, donor: 1.537, lean: 0.151, oblong: -0.073}
  H_hydride: {a: 17604, b: 3.4164, c: 266.3, donor: 0.337, lean: 0.281, oblong: 0.072}
  I: {a: 1644423, b: 3.1593, c: 31669.1, donor: 0.034, acceptor: -0.309, lean: -0.194, oblong: -0.869, flat: -0.002}
  I-: {a: 1296044, b: 2.8195, c: 36592.5, acceptor: -0.61}
  K+: {a: 1206508, b: 3.9209, c: 946.6, donor: 0.5}
  Li+: {a: 23940, b: 3.9675, c: 5.2, donor: 0.5}
  Mg2+: {a: 343714, b: 4.3965, c: 41.5, donor: 0.5}
  N_3: {a: 132383, b: 3.4689, c: 1628.9, acceptor: 0.196, lean: -0.065, oblong: 0.014, flat: 0.057}
  N_4: {a: 254041, b: 3.4559, c: 2716.8, acceptor: 0.212, lean: -0.063, oblong: 0.01, flat: 0.057}
  N_H: {a: 239584, b: 3.4669, c: 2654.5, acceptor: 0.29, lean: -0.035, oblong: -0.023, flat: 0.057}
  N_H2: {a: 262938, b: 3.4582, c: 2672.5, acceptor: 0.175, lean: -0.023, oblong: -0.037, flat: 0.057}
  N_amine: {a: 162081, b: 3.4929, c: 1507.6, acceptor: 0.06, lean: -0.065, oblong: 0.026, flat: 0.057}
  N_nitro: {a: 104466, b: 3.428, c: 1670.4, acceptor: 0.224, lean: -0.064, oblong: 0.054, flat: 0.057}
  N_noH: {a: 165728, b: 3.5619, c: 1917.1, acceptor: 0.3, lean: -0.136, oblong: 0.051, flat: 0.057}
  N_triple: {a: 105225, b: 3.4111, c: 1600.9, acceptor: 0.293, lean: -0.075, oblong: 0.021, flat: 0.063}
  Na+: {a: 120851, b: 3.8366, c: 94.4, donor: 0.5}
  O_1: {a: 63800, b: 3.294, c: 2051.1, acceptor: 0.297, lean: -0.038, oblong: -0.078, flat: 0.059}
  O_2: {a: 87676, b: 3.3108, c: 2225.7, acceptor: 0.402, lean: -0.11, oblong: -0.07, flat: 0.052}
  O_H: {a: 125072, b: 3.3549, c: 2182.6, acceptor: 0.372, lean: 0.116, oblong: -0.225, flat: 0.052}
  O_SP: {a: 84183, b: 3.3066, c: 1981.3, acceptor: 0.286, lean: -0.006, oblong: -0.114, flat: 0.047}
  O_amide: {a: 100532, b: 3.3138, c: 2269.4, acceptor: 0.639, lean: -0.039, oblong: -0.095, flat: 0.094}
  O_anion: {a: 158221, b: 3.4284, c: 2169.5, acceptor: 0.481, lean: -0.07, oblong: -0.084, flat: -0.019}
  O_nitro: {a: 67658, b: 3.2597, c: 2220.3, acceptor: 0.396, lean: -0.025, oblong: -0.139, flat: 0.085}
  P: {a: 347491, b: 3.1902, c: 12294.6, acceptor: -0.419, lean: -0.371, oblong: -0.195, flat: -0.002}
  P_4: {a: 366273, b: 3.1912, c: 9279.3, acceptor: -0.378, lean: -0.335, oblong: -0.176, flat: -0.002}
  S: {a: 465111, b: 3.3288, c: 10077.8, acceptor: -0.238, lean: -0.29, oblong: -0.589, flat: 0.003}
  S_1: {a: 678284, b: 3.3783, c: 10416.3, acceptor: -0.271, lean: -0.221, oblong: -0.668, flat: 0.004}
  S_4: {a: 609700, b: 3.3321, c: 9084.9, acceptor: -0.202, lean: -0.241, oblong: -0.601, flat: 0.003}
  Si: {a: 366617, b: 3.0914, c: 11930.5, acceptor: -0.378, lean: -0.335, oblong: -0.176, flat: -0.002}
