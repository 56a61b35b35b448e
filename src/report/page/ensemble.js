// The page of an ensemble: its sweep, and the averages at each point.

/** One plot of several points: a colour for each point, and a variant for each of its curves. */
function overlaidPlot(points, isSame) {
  const own = points.map((point) => point.plots.find(isSame));
  const plots = own.filter(Boolean);
  const labelsOf = (test) =>
      [...new Set(plots.flatMap(({curves}) => curves.filter(test).map(({label}) => label)))];
  const [measured, theories] = [labelsOf((curve) => !isTheory(curve)), labelsOf(isTheory)];
  const curves = own.flatMap((plot, colour) => {
    const name = pointText(points[colour]);
    const named = (label) => name + (measured.length > 1 ? `, ${label}` : '');
    return (plot?.curves ?? []).map((curve) => {
      const {label, of = plot.curves[0].label} = curve;
      if (!isTheory(curve))
        return {...curve, colour, label: named(label), variant: measured.indexOf(label)};
      const variant = theories.indexOf(label);
      return {...curve, colour, label: `${label}, ${name}`, variant, tinted: true, of: named(of)};
    });
  });
  const stamped = plots.filter(({stamp}) => stamp);
  return {
    ...plots[0],
    logY: plots.some(({logY}) => logY),
    stamp: stamped.length ? `${stamped[0].stamp} at ${counted(stamped.length, 'point')}` : '',
    remarks: own.flatMap(
        (plot, k) => plot?.remarks.map((remark) => `${pointText(points[k])}: ${remark}`) ?? []),
    curves: theoriesLast(curves),
  };
}

/** Several points as one, with every plot and histogram that any of them has. */
function overlaid(points) {
  const kind = ({title, yLabel}) => `${title}\n${yLabel}`;
  const kinds = new Set(points.flatMap(({plots}) => plots.map(kind)));
  const species = [...new Set(points.flatMap(({histograms}) => histograms.map(({name}) => name)))];
  return {
    plots: [...kinds].map((wanted) => overlaidPlot(points, (plot) => kind(plot) === wanted)),
    histograms: points.flatMap((point, colour) => point.histograms.map((histogram) => ({
      ...histogram,
      name: pointText(point) + (species.length > 1 ? `, ${histogram.name}` : ''),
      species: colour,
      variant: species.indexOf(histogram.name),
    }))),
  };
}

function showEnsemble() {
  const swept = DATA.keys.length > 0;
  const page = {estimates: swept ? showSweep() : [], figures: []};
  const points = DATA.points.filter((point) => point.plots);
  for (const point of points) point.plots = point.plots.map(withTheoriesPaired);
  const overlay = points.length > 1 && points.length <= 4;
  const names = [...points.map((point) => pointText(point)), ...(overlay ? ['all points'] : [])];
  const choice = fillSelect(byId('point'), names);
  byId('point-choice').hidden = !swept;
  byId('plots-heading').textContent = 'Averages over replicas';
  byId('config-heading').textContent = swept ? 'Config of the first point' : 'Config';
  choice.onchange = () => {
    const [point, caption] = [points[choice.value], names[choice.value]];
    const {plots, histograms} = point ?? overlaid(points);
    const changes = ({y}) => y.some((value) => Math.abs(value - y[0]) > 1e-6 * Math.abs(y[0]));
    byId('plots').classList.toggle('wide-first', plots[0].curves.some(changes));
    page.figures.forEach((figure) => figure.remove());
    page.figures = plots.map((plot) => new Figure(byId('plots'), () => ({...plot, caption})));
    if (histograms.length > 0)
      page.figures.push(energyFigure(byId('plots'), histograms, {caption}));
    byId('tables').replaceChildren(
        ...(point ? [point] : points)
            .map((one) => resultsTable(one.results, pointText(one), one.notes)));
  };
  if (overlay) choice.value = points.length;
  choice.onchange();
  return page;
}
