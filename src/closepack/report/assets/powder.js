// Powder patterns of the page's crystals, as powder/simulate.py makes them. Storing them all would take megabytes.

const PEAK_WIDTH = 0.12; // degrees, at half height
const TRIANGLE = 1.0; // degrees
const RADIANS = Math.PI / 180;

function powderPattern({ cell, molecules }, { wavelength, range: [first, last], points, factors }) {
  const [least, most] = [first, last].map((angle) => (2 * Math.sin((angle * RADIANS) / 2)) / wavelength);
  const volume = dot(cell[0], cross(cell[1], cell[2]));
  const reciprocal = [0, 1, 2].map((i) => cross(cell[(i + 1) % 3], cell[(i + 2) % 3]).map((value) => value / volume));
  const [atoms, intensity] = [molecules.flat(), new Float64Array(points)];
  const step = (last - first) / (points - 1);
  const sigma = PEAK_WIDTH / step / Math.sqrt(8 * Math.LN2);
  const indices = triples(cell.map((vector) => most * Math.hypot(...vector)).map((limit) => between(-limit, limit)));
  for (const hkl of indices.slice(indices.length / 2 + 1)) { // one of each Friedel pair
    const inverseSpacing = Math.hypot(...cartesian(reciprocal, hkl));
    if (inverseSpacing <= least || inverseSpacing >= most) continue;
    const factor = (c) => [0, 1, 2, 3].reduce((sum, i) => sum + c[i] * Math.exp((-c[4 + i] * inverseSpacing ** 2) / 4), c[8]);
    const scattering = Object.fromEntries(Object.entries(factors).map(([element, c]) => [element, factor(c)]));
    let [real, imaginary] = [0, 0];
    for (const { element, site } of atoms) {
      const phase = 2 * Math.PI * dot(hkl, site);
      real += (scattering[element] ?? 0) * Math.cos(phase);
      imaginary += (scattering[element] ?? 0) * Math.sin(phase);
    }
    const theta = Math.asin((inverseSpacing * wavelength) / 2);
    const strength = ((real ** 2 + imaginary ** 2) * (1 + Math.cos(2 * theta) ** 2)) / (Math.sin(theta) ** 2 * Math.cos(theta));
    const centre = ((2 * theta) / RADIANS - first) / step;
    for (const i of between(Math.max(centre - 5 * sigma, 0), Math.min(centre + 5 * sigma, points - 1))) {
      intensity[i] += strength * Math.exp(-0.5 * ((i - centre) / sigma) ** 2);
    }
  }
  const highest = Math.max(...intensity) || 1;
  return Array.from(intensity, (value) => value / highest);
}

function powderSimilarity(a, b, { range: [first, last], points }) {
  const reach = Math.round((TRIANGLE * (points - 1)) / (last - first));
  function correlation(f, g) {
    let sum = 0;
    for (let i = 0; i < points; i++) {
      for (let j = Math.max(i - reach, 0); j <= Math.min(i + reach, points - 1); j++) sum += f[i] * g[j] * (1 - Math.abs(i - j) / reach);
    }
    return sum;
  }
  return correlation(a, b) / (Math.sqrt(correlation(a, a) * correlation(b, b)) || 1);
}

// Return a function that shows curves of [name, colour, pattern], each above the next.
function powderPlot(container, { range, points }) {
  let curves = [];
  const plot = newPlot(container, "powder", [html("h3", {}, "Simulated powder pattern")], draw);
  const angle = linear([0, points - 1], range);

  function draw() {
    plot.showLegend(curves.map(([name, colour]) => [name, colour]));
    const scale = plot.axes({ title: "2θ (°, Cu Kα₁)" }, { title: "intensity", bare: true }, range, [0, 1.05 * (curves.length || 1)]);
    curves.forEach(([, stroke, pattern], index) => {
      const line = pattern.map((value, i) => `${scale.x(angle(i)).toFixed(1)},${scale.y(value + 1.05 * (curves.length - 1 - index)).toFixed(1)}`);
      plot.canvas.append(svg("polyline", { class: "pattern", points: line.join(" "), fill: "none", stroke, "stroke-width": 1.1 }));
    });
  }
  return (shown) => {
    curves = shown;
    draw();
  };
}
