// The 3D views, drawn by 3Dmol.js.

const AXIS_COLOURS = ["#c0392b", "#00875f", "#0072b2"];
const CONTACT_COLOURS = { hydrogen: "#00a5c8", halogen: "#b0309a" };
const point = ([x, y, z]) => ({ x, y, z });
const xyzText = (atoms) => [atoms.length, "", ...atoms.map(([element, position]) => `${element} ${position.join(" ")}`)].join("\n");

function newViewer(container, name) {
  if (!document.createElement("canvas").getContext("webgl2")) {
    container.append(html("p", { class: "aside" }, "The 3D view needs WebGL, which this browser has turned off."));
    return null;
  }
  // Upscaling smooths the edges. 3Dmol's own antialiasing takes a second to set up where there is no GPU.
  const viewer = $3Dmol.createViewer(container, { backgroundColor: "white", orthographic: true, antialias: false, upscale: true });
  container.append(saveButton("Save PNG", () => save(viewer.render().pngURI(), `${name()}.png`)));
  return viewer;
}

// The quaternion that makes the reader look along `direction`.
function turnFor(direction) {
  const [x, y, z] = direction.map((value) => -value / Math.hypot(...direction));
  const turn = z > -0.999 ? [y, -x, 0, 1 + z] : [1, 0, 0, 0];
  return turn.map((value) => value / Math.hypot(...turn));
}

// Turn the scene, and fill the view with the positions.
function frameScene(viewer, turn, positions) {
  viewer.zoomTo();
  viewer.setView([...viewer.getView().slice(0, 4), ...turn]);
  const box = viewer.container.getBoundingClientRect();
  const pixels = viewer.modelToScreen(positions.map(point));
  const [middleX, middleY] = [box.left + scrollX + box.width / 2, box.top + scrollY + box.height / 2];
  const fill = (pixel) => Math.max(Math.abs(pixel.x - middleX) / box.width, Math.abs(pixel.y - middleY) / box.height);
  viewer.zoom(0.42 / pixels.reduce((most, pixel) => Math.max(most, fill(pixel)), 0.05));
  viewer.setSlab(-1000, 1000);
  viewer.render();
}

function drawCell(viewer, cell) {
  for (const corner of triples([[0, 1], [0, 1], [0, 1]])) {
    for (const axis of [0, 1, 2].filter((axis) => !corner[axis])) {
      const start = cartesian(cell, corner);
      const style = corner.includes(1) ? { color: "#9aa4af", radius: 0.025 } : { color: AXIS_COLOURS[axis], radius: 0.05 };
      viewer.addCylinder({ start: point(start), end: point(plus(start, cell[axis])), ...style });
    }
  }
  cell.forEach((vector, axis) => {
    const style = { fontColor: AXIS_COLOURS[axis], fontSize: 17, showBackground: false, inFront: true };
    viewer.addLabel("abc"[axis], { position: point(vector), ...style }, undefined, true);
  });
}

function addMolecules(viewer, atoms, spheres, radius, colours) {
  const model = viewer.addModel(xyzText(atoms), "xyz");
  model.setStyle({}, spheres ? { sphere: {} } : { stick: { radius } });
  model.setStyle({ bonds: 0 }, { sphere: { scale: spheres ? 1 : 2 * radius } });
  model.setColorByElement({}, { ...$3Dmol.elementColors.Jmol, H: 0xdfe3e8, ...colours });
}

function drawContacts(viewer, lines) {
  for (const [kind, color] of Object.entries(CONTACT_COLOURS)) {
    const own = lines.filter(({ halogen }) => halogen === (kind === "halogen"));
    if (!own.length) continue;
    const shape = viewer.addShape({ color });
    for (const { ends } of own) shape.addDashedCylinder({ start: point(ends[0]), end: point(ends[1]), radius: 0.1, dashLength: 0.25, gapLength: 0.15 });
    shape.finalize();
  }
}

// A crystal's cell. Showing the same crystal again keeps the reader's rotation.
function crystalView(container) {
  let viewer, shown, positions;

  function show(crystal, { repeats, spheres, contacts }) {
    if (viewer === undefined) viewer = newViewer(container, () => shown.row.id);
    const shortest = crystal.cell.reduce((best, vector) => (dot(vector, vector) < dot(best, best) ? vector : best));
    const turn = viewer && crystal === shown ? viewer.getView().slice(4, 8) : turnFor(shortest);
    shown = crystal;
    const placed = moleculesInBlock(crystal, repeats);
    const { lines, partners } = contactsAround(crystal, contacts && !spheres ? placed : [], repeats === 1);
    const [atoms, outside] = [atomsOf(crystal, placed), atomsOf(crystal, partners)];
    Object.assign(container.dataset, { id: crystal.row.id, atoms: atoms.length, contacts: lines.length });
    if (!viewer) return;
    viewer.clear();
    addMolecules(viewer, atoms, spheres, 0.15, { C: 0x5f6b78 });
    if (outside.length) addMolecules(viewer, outside, false, 0.07, { C: 0xaab3bd });
    drawContacts(viewer, lines);
    drawCell(viewer, crystal.cell);
    const corners = triples([[0, 1], [0, 1], [0, 1]]).map((corner) => cartesian(crystal.cell, corner));
    positions = [...[...atoms, ...outside].map(([, position]) => position), ...corners];
    frameScene(viewer, turn, positions);
  }
  return { show, lookAlong: (direction) => viewer && frameScene(viewer, turnFor(direction), positions) };
}

// Return a function that shows layers of [atoms, colour, radius].
function overlayView(container, name) {
  const viewer = newViewer(container, () => name);
  return (layers) => {
    if (!viewer) return;
    viewer.clear();
    for (const [atoms, color, radius] of layers.filter(([atoms]) => atoms.length)) {
      const model = viewer.addModel(xyzText(atoms), "xyz");
      model.setStyle({}, { stick: { color, radius } });
      model.setStyle({ bonds: 0 }, { sphere: { color, radius: 2 * radius } });
    }
    if (layers.length) frameScene(viewer, turnFor([0, 0, -1]), layers.flatMap(([atoms]) => atoms.map(([, position]) => position)));
  };
}
