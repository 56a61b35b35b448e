// The page of an ensemble: each estimate against a swept key, and the averages at each point.

const valueText = (value) => typeof value === 'number' ? numberText(value, 10) : String(value);

/** A swept key in words: its last part, and as many more as tell it from the other keys. */
function keyText(key) {
  const tail = (dotted, parts) => dotted.split('.').slice(-parts).join(': ').replaceAll('_', ' ');
  const others = DATA.keys.filter((other) => other !== key);
  let parts = 1;
  while (parts < 9 && others.some((other) => tail(other, parts) === tail(key, parts))) ++parts;
  return tail(key, parts);
}

/** The values of a point's swept keys, of all or of those with the indices `keys`. */
function pointText(point, keys = [...DATA.keys.keys()]) {
  return keys.map((k) => `${keyText(DATA.keys[k])} = ${valueText(point.values[k])}`).join(', ');
}

/** The keys that tell curves against key k apart: not those whose values follow from its own. */
function freeKeys(k) {
  const variety = (...keys) =>
      new Set(DATA.points.map(({values}) => JSON.stringify(keys.map((n) => values[n])))).size;
  return [...DATA.keys.keys()].filter((other) => variety(k, other) > variety(k));
}

/** One estimate against key k, with a curve for each combination of the other keys. */
function estimatePlot(label, k) {
  const numeric = DATA.points.every((point) => typeof point.values[k] === 'number');
  const categories =
      numeric ? undefined : [...new Set(DATA.points.map((point) => valueText(point.values[k])))];
  const groups = new Map();
  const others = freeKeys(k);
  for (const point of DATA.points) {
    const result = point.results.find((row) => row.label === label);
    if (!result) continue;
    const name = pointText(point, others);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(
        {...result, x: numeric ? point.values[k] : categories.indexOf(valueText(point.values[k]))});
  }
  const curves = [];
  [...groups].forEach(([name, rows], colour) => {
    rows.sort((a, b) => a.x - b.x);
    const column = (field, from = rows) => from.map((row) => row[field]);
    const given = rows.filter((row) => row.mean != null);
    curves.push({
      label: name || 'measured',
      colour,
      style: 'points',
      x: column('x', given),
      y: column('mean', given),
      error: column('error', given),
      warnings: column('warning', given)
    });
    const known = rows.filter((row) => row.theory != null);
    if (known.length === 0) return;
    curves.push({
      label: `theory: ${[known[0].source, name].filter(Boolean).join(', ')}`,
      of: name || 'measured',
      colour,
      style: 'theory',
      tinted: groups.size > 1,
      x: column('x', known),
      y: column('theory', known)
    });
  });
  const withheld = [...groups.values()].flat().filter((row) => row.mean == null).length;
  return {
    title: label[0].toUpperCase() + label.slice(1),
    caption: `against ${keyText(DATA.keys[k])}` +
        (withheld > 0 ? `; withheld at ${withheld} of the points` : ''),
    xLabel: keyText(DATA.keys[k]),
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
          const named = (label) => pointText(point) + (measured.length > 1 ? `, ${label}` : '');
          return curves.map((curve) => {
            if (curve.style !== 'theory') {
              const style = curve === measured[0] ? curve.style : 'dashed';
              return {...curve, colour, label: named(curve.label), style};
            }
            const [label, of] = [`${curve.label}, ${pointText(point)}`, named(curve.of ?? measured[0]?.label)];
            return {...curve, colour, tinted: true, label, of};
          });
        }),
      }));
}

/** The warning of a point's `headline`, and how many of its other results have one. */
function warningsText(point, headline) {
  const others = point.results.filter((row) => row !== headline && row.warning).length;
  const texts = [headline?.warning, others > 0 && `remarks on ${others} other results`];
  return texts.filter(Boolean).map((text) => `⚠ ${text}`).join(' · ');
}

function pointsTable() {
  const headline = DATA.points.find((point) => point.replicas > 0)
                       .results.find((row) => row.label.startsWith('compressibility'));
  const columns =
      [...DATA.keys.map(keyText), 'replicas', 'missing', 'failed', headline?.label ?? '', 'theory'];
  const rows = DATA.points.map((point) => {
    const result = point.results.find((row) => row.label === headline?.label);
    return [...point.values, point.replicas, point.missing, point.failed].map(valueText).concat(
        result?.text ?? '', result?.theory == null ? '' : numberText(result.theory),
        warningsText(point, result));
  });
  return table([...columns.map((heading) => [heading, 'number']), ['', 'remark']], rows);
}

function showEnsemble() {
  const page = {estimates: [], figures: []};
  if (DATA.keys.length > 0) {
    byId('sweep').hidden = false;
    const against = fillSelect(byId('against'), DATA.keys.map(keyText));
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
  for (const point of points) point.plots = point.plots.map(withTheoriesPaired);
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
    const caption = point ? pointText(point) : '';
    page.figures = (point?.plots ?? overlaidPlots(points))
                       .map((plot) => new Figure(byId('plots'), () => ({...plot, caption})));
    if (point?.histograms.length > 0)
      page.figures.push(EnergyFigure.make(byId('plots'), point.histograms));
    byId('tables').replaceChildren(
        ...(DATA.keys.length > 0 ? [pointsTable()] : []),
        ...(point ? [point] : points).map((one) => resultsTable(one.results, pointText(one))));
  };
  if (overlay) choice.value = points.length;
  choice.onchange();
  return page;
}
