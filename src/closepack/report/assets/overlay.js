// Laying one crystal on another by a triangle of atoms, well enough to look at. It measures nothing.

const SHELL = 15; // molecules
const MOST_TRIANGLES = 120;
const CENTRAL_WEIGHT = 8; // how much more the central molecule's atoms count than its neighbours'
const UNMATCHED = 1.5; // Å: an atom that is further from any partner counts as no worse

const gap = (u, v) => Math.sqrt((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2 + (u[2] - v[2]) ** 2);
const mean = (points) => points.reduce((sum, point) => plus(sum, point, 1 / points.length), [0, 0, 0]);
const least = (items, cost) => items.map((item) => [cost(item), item]).reduce((a, b) => (b[0] < a[0] ? b : a))[1];

// Return the heavy atoms of a molecule and of its nearest neighbours, as lists of [element, position].
function shellAround(crystal, central) {
  const heavy = (index, shift) => atomsOf(crystal, [{ index, shift }]).filter(([element]) => element !== "H");
  const own = heavy(central, [0, 0, 0]);
  const centre = mean(crystal.molecules[central].map(({ site }) => site));
  const reach = 6 + 2 * Math.max(...own.map(([, position]) => gap(position, cartesian(crystal.cell, centre))));
  const near = crystal.molecules.flatMap((molecule, index) => {
    const middle = mean(molecule.map(({ site }) => site));
    return imagesNear(crystal, centre, middle, reach).map((image) => heavy(index, plus(image, middle, -1).map(Math.round)));
  });
  const contact = (atoms) => Math.min(...atoms.map(([, u]) => Math.min(...own.map(([, v]) => gap(u, v)))));
  return near.map((atoms) => [contact(atoms), atoms]).sort((a, b) => a[0] - b[0]).slice(0, SHELL).map(([, atoms]) => atoms);
}

// The first molecule, and any others of the asymmetric unit that are as large.
function centralMolecules({ molecules }) {
  const size = (molecule) => molecule.filter(({ element }) => element !== "H").length;
  const largest = Math.max(...molecules.map(size));
  const indices = molecules.flatMap((molecule, index) => (size(molecule) === largest ? [index] : []));
  return indices.filter((index) => molecules[index].some(({ listed }) => listed));
}

function frameOf([a, b, c], hand) {
  const unit = (vector) => vector.map((value) => value / (Math.hypot(...vector) || 1));
  const along = unit(plus(b, a, -1));
  const normal = unit(cross(along, plus(c, a, -1)));
  return { origin: mean([a, b, c]), axes: [along, cross(normal, along), normal.map((value) => hand * value)] };
}

// Three atoms far apart: of the central molecule or, if that is a rod or a dot, of its neighbours too.
function wideTriangle(shell) {
  for (const atoms of [shell[0], shell.slice(0, 3).flat(), shell.flat()]) {
    const a = least(shell[0], ([, position]) => -gap(position, mean(shell[0].map(([, each]) => each))));
    const b = least(atoms, ([, position]) => -gap(position, a[1]));
    const area = ([, position]) => Math.hypot(...cross(plus(b[1], a[1], -1), plus(position, a[1], -1)));
    const c = least(atoms, (atom) => -area(atom));
    if (area(c) > 0.5 * gap(a[1], b[1]) || atoms.length === shell.flat().length) return [a, b, c];
  }
}

// Return a shell of the crystal, moved onto the `fixed` shell.
function laidOn(fixed, crystal) {
  const corners = wideTriangle(fixed);
  const target = frameOf(corners.map(([, position]) => position), 1);
  const sides = (atoms) => [0, 1, 2].map((i) => gap(atoms[i][1], atoms[(i + 1) % 3][1]));
  const wanted = sides(corners);
  const trials = centralMolecules(crystal).flatMap((central) => {
    const shell = shellAround(crystal, central);
    const options = corners.map((corner) => (fixed[0].includes(corner) ? shell[0] : shell.flat()).filter(([element]) => element === corner[0]));
    return triples(options).filter((atoms) => new Set(atoms).size === 3).map((atoms) => ({ shell, atoms, misfit: gap(sides(atoms), wanted) }));
  });
  trials.sort((a, b) => a.misfit - b.misfit);
  const moved = trials.slice(0, MOST_TRIANGLES).filter(({ misfit }) => misfit < trials[0].misfit + 1).flatMap(({ shell, atoms }) =>
    [1, -1].map((hand) => {
      const { origin, axes } = frameOf(atoms.map(([, position]) => position), hand);
      const move = (position) => plus(target.origin, cartesian(target.axes, axes.map((axis) => dot(axis, plus(position, origin, -1)))));
      return shell.map((molecule) => molecule.map(([element, position]) => [element, move(position)]));
    }),
  );
  const misses = (atoms, others) =>
    atoms.reduce((sum, [element, u]) => sum + others.reduce((best, [other, v]) => (other === element ? Math.min(best, gap(u, v)) : best), UNMATCHED) ** 2, 0);
  const around = fixed.slice(1).flat();
  return moved.length ? least(moved, (shell) => CENTRAL_WEIGHT * misses(fixed[0], shell[0]) + misses(around, shell.flat())) : [];
}
