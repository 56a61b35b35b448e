// The page of an ensemble: each estimate against a swept key, and the averages at each point.

const valueText = (value) => typeof value === 'number' ? numberText(value, 10) : String(value);

/** The values of a point's swept keys, but for the key `skipped`. */
function pointText(point, skipped = -1) {
  const short = (key) => key.split('.').pop();
  const name = (key) =>
      DATA.keys.filter((other) => short(other) === short(key)).length > 1 ? key : short(key);
  return DATA.keys
      .flatMap((key, k) => k === skipped ? [] : [`${name(key)} = ${valueText(point.values[k])}`])
      .join(', ');
}

/** One estimate against key k, with a curve for each combination of the other keys. */
function estimatePlot(label, k) {
  const numeric = DATA.points.every((point) => typeof point.values[k] === 'number');
  const categories =
      numeric ? undefined : [...new Set(DATA.points.map((point) => valueText(point.values[k])))];
  const groups = new Map();
  for (const point of DATA.points) {
    const result = point.results.find((row) => row.label === label);
    if (!result) continue;
    const name = pointText(point, k);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(
        {...result, x: numeric ? point.values[k] : categories.indexOf(valueText(point.values[k]))});
  }
  const curves = [];
  const sources = new Set();
  [...groups].forEach(([name, rows], colour) => {
    rows.sort((a, b) => a.x - b.x);
    const column = (field, from = rows) => from.map((row) => row[field]);
    curves.push({
      label: name || 'measured',
      colour,
      style: 'points',
      x: column('x'),
      y: column('mean'),
      error: column('error')
    });
    const known = rows.filter((row) => row.theory != null);
    if (known.length === 0) return;
    curves.push({
      label: sources.has(known[0].source) ? '' : `theory: ${known[0].source}`,
      colour,
      style: 'theory',
      tinted: groups.size > 1,
      x: column('x', known),
      y: column('theory', known)
    });
    sources.add(known[0].source);
  });
  return {
    title: label[0].toUpperCase() + label.slice(1),
    xLabel: DATA.keys[k],
    yLabel: label.split(': ').pop(),
    curves,
    categories
  };
}

/** The plots of several points laid over each other, with a colour for each point. */
function overlaidPlots(points) {
  return points[0].plots.map(
      (plot) => ({
        ...plot,
        curves: points.flatMap((point, colour) => {
          const curves = point.plots.find(({title}) => title === plot.title)?.curves ?? [];
          const measured = curves.filter(({style}) => style !== 'theory');
          return curves.map(
              (curve) => curve.style === 'theory' ? {...curve, label: colour ? '' : curve.label} : {
                ...curve,
                colour,
                label: pointText(point) + (measured.length > 1 ? `, ${curve.label}` : ''),
                style: curve === measured[0] ? 'line' : 'dashed'
              });
        }),
      }));
}

function pointsTable() {
  const headline = DATA.points.find((point) => point.replicas > 0)
                       .results.find((row) => row.label.startsWith('compressibility'));
  const columns = [...DATA.keys, 'replicas', 'missing', 'failed', headline?.label ?? '', 'theory'];
  return table(columns.map((heading) => [heading, 'number']), DATA.points.map((point) => {
    const result = point.results.find((row) => row.label === headline?.label);
    return [...point.values, point.replicas, point.missing, point.failed].map(valueText).concat(
        result?.text ?? '', result?.theory == null ? '' : numberText(result.theory));
  }));
}

function showEnsemble() {
  const page = {estimates: [], figures: []};
  if (DATA.keys.length > 0) {
    byId('sweep').hidden = false;
    const against = fillSelect(byId('against'), DATA.keys);
    const variety =
        DATA.keys.map((_, k) => new Set(DATA.points.map((point) => point.values[k])).size);
    against.value = variety.lastIndexOf(Math.max(...variety));
    const labels =
        [...new Set(DATA.points.flatMap((point) => point.results.map((row) => row.label)))];
    // What a sweep is usually run for comes first, and the tensor's components last.
    const rank = (label) => label.startsWith('compressibility') ? 0 :
        label.startsWith('pressure tensor')                     ? 3 :
        label === 'temperature'                                 ? 2 :
                                                                  1;
    page.estimates =
        labels.sort((a, b) => rank(a) - rank(b))
            .slice(0, 60)
            .map(
                (label) => new Figure(
                    byId('estimates'), () => estimatePlot(label, Number(against.value))));
    against.onchange = () => page.estimates.forEach((figure) => figure.refresh());
  }

  const points = DATA.points.filter((point) => point.plots);
  const overlay = points.length > 1 && points.length <= 4;
  const choice = fillSelect(
      byId('point'),
      [...points.map((point) => pointText(point)), ...(overlay ? ['all points'] : [])]);
  byId('point-choice').hidden = DATA.keys.length === 0;
  byId('plots').classList.add('wide-first');
  byId('plots-heading').textContent = 'Averages over replicas';
  byId('config-heading').textContent =
      DATA.keys.length > 0 ? 'Config of the first point' : 'Config';
  choice.onchange = () => {
    const point = points[choice.value];
    page.figures.forEach((figure) => figure.remove());
    page.figures = (point?.plots ?? overlaidPlots(points))
                       .map((plot) => new Figure(byId('plots'), () => plot));
    if (point?.histograms.length > 0)
      page.figures.push(EnergyFigure.make(byId('plots'), point.histograms));
    byId('tables').replaceChildren(
        ...(DATA.keys.length > 0 ? [pointsTable()] : []),
        ...(point ? [resultsTable(point.results)] : []));
  };
  if (overlay) choice.value = points.length;
  choice.onchange();
  return page;
}
