// The crystals against each torsion, over the angles from which the search started.

function torsionPlot(container, data, describe) {
  const torsions = dataIn(container);
  const several = new Set(torsions.map(({ component }) => component)).size > 1;
  const x = torsions.map(({ component, atoms, range, searched }) => ({
    key: `${component} ${atoms}`, title: `${several ? `${component}: ` : ""}${atoms} (°)`, range, counts: searched, degrees: true,
  }));
  const narrowness = ({ counts }) => Math.max(...counts) / counts.reduce((sum, count) => sum + count);
  x.sort((a, b) => narrowness(a) - narrowness(b)); // the freest torsion tells most
  const signed = new Set(x.filter(({ range }) => range[0] < 0).map(({ key }) => key));
  const folded = (angles) => Object.fromEntries(Object.entries(angles).map(([key, angle]) => [key, signed.has(key) ? angle : Math.abs(angle)]));
  const molecules = (rows) => rows.flatMap((row) => torsionsOf(row).map((angles) => ({ ...row, ...folded(angles) })));
  let view, show;
  const draw = () => show({ ...view, rows: molecules(view.rows) });
  whenSeen(container, () => {
    show = scatterPlot(container, "torsions", { ...data, x }, describe);
    draw();
  });
  return (shown) => {
    view = shown;
    if (show) draw();
  };
}
