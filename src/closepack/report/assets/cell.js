// From one of closepack's own CIFs to the whole molecules in and around its cell. Lattice vectors are rows.

const BOND_SLACK = 0.4; // Å beyond the sum of covalent radii
const SAME_SITE = 0.3; // Å
const ON_A_FACE = 0.005; // a molecule this near a face of the cell is also shown on the opposite one

const dot = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
const cross = (u, v) => [0, 1, 2].map((i) => u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
const plus = (u, v, times = 1) => u.map((value, i) => value + times * v[i]);
const cartesian = (cell, site) => [0, 1, 2].map((i) => site[0] * cell[0][i] + site[1] * cell[1][i] + site[2] * cell[2][i]);
const between = (low, high) => Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, i) => Math.ceil(low) + i);
const triples = ([as, bs, cs]) => as.flatMap((a) => bs.flatMap((b) => cs.map((c) => [a, b, c])));

function lattice([a, b, c, ...angles]) {
  const [cosAlpha, cosBeta, cosGamma] = angles.map((angle) => Math.cos((angle * Math.PI) / 180));
  const sinGamma = Math.sqrt(1 - cosGamma ** 2);
  const cy = (cosAlpha - cosBeta * cosGamma) / sinGamma;
  const cell = [[a, 0, 0], [b * cosGamma, b * sinGamma, 0], [c * cosBeta, c * cy, c * Math.sqrt(1 - cosBeta ** 2 - cy ** 2)]];
  const volume = cell[0][0] * cell[1][1] * cell[2][2];
  const faces = [b * c * Math.sqrt(1 - cosAlpha ** 2), a * c * Math.sqrt(1 - cosBeta ** 2), a * b * sinGamma];
  return { cell, heights: faces.map((area) => volume / area) };
}

// Apply an operation such as "-x,y+1/2,-z+1/2".
function operate(triplet, site) {
  const term = (sum, [, sign, axis, above, below]) =>
    sum + (sign === "-" ? -1 : 1) * (axis ? site["xyz".indexOf(axis)] : above / (below ?? 1));
  return triplet.split(",").map((row) => [...row.matchAll(/([+-]?)(?:([xyz])|(\d+)(?:\/(\d+))?)/g)].reduce(term, 0));
}

// Return the images of `site` that lie within `reach` of `origin`.
function imagesNear({ cell, heights }, origin, site, reach) {
  const ranges = [];
  for (let i = 0; i < 3; i++) {
    const [middle, span] = [origin[i] - site[i], reach / heights[i]];
    if (Math.abs(middle - Math.round(middle)) > span) return [];
    ranges.push(between(middle - span, middle + span));
  }
  const images = triples(ranges).map((shift) => plus(site, shift));
  return images.filter((image) => Math.hypot(...cartesian(cell, plus(image, origin, -1))) < reach);
}

function readCell(cif, covalentRadii) {
  const parameters = [...cif.matchAll(/^_cell_(?:length|angle)_\w+ (\S+)/gm)].map((found) => Number(found[1]));
  const operations = [...cif.matchAll(/^'(.*)'$/gm)].map((found) => found[1]);
  const frame = lattice(parameters);
  const loose = new Set();
  for (const line of cif.split("_atom_site_occupancy\n")[1].trim().split("\n")) {
    const [, element, ...numbers] = line.split(/\s+/);
    const orbit = [];
    for (const operation of operations) {
      const site = operate(operation, numbers.slice(0, 3).map(Number));
      if (!orbit.some((other) => imagesNear(frame, other, site, SAME_SITE).length)) orbit.push(site);
    }
    for (const site of orbit) loose.add({ element, site, listed: site === orbit[0] });
  }

  const molecules = [];
  for (const seed of loose) {
    const molecule = [seed];
    loose.delete(seed);
    for (const atom of molecule) {
      for (const other of loose) {
        const bond = covalentRadii[atom.element] + covalentRadii[other.element] + BOND_SLACK;
        const [site] = imagesNear(frame, atom.site, other.site, bond);
        if (!site) continue;
        loose.delete(other);
        molecule.push({ ...other, site });
      }
    }
    molecules.push(molecule);
  }
  return { parameters, ...frame, molecules };
}

// Place the molecules whose centres lie in a block of cells: each is its index and a lattice translation.
function moleculesInBlock({ molecules }, repeats) {
  return molecules.flatMap((molecule, index) => {
    const centre = molecule.reduce((sum, { site }) => plus(sum, site, 1 / molecule.length), [0, 0, 0]);
    return triples(centre.map((value) => between(-value - ON_A_FACE, repeats - value + ON_A_FACE))).map((shift) => ({ index, shift }));
  });
}

// Return [element, position] for the atoms of placed molecules.
const atomsOf = ({ cell, molecules }, placed) =>
  placed.flatMap(({ index, shift }) => molecules[index].map(({ element, site }) => [element, cartesian(cell, plus(site, shift))]));
