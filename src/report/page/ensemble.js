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

/** The stages as all `points` have them: a change that is swept is only named as such. */
function commonStages(points) {
  const all = points.filter(({stages}) => stages).map(({stages}) => stages);
  return leastBy(all, ({length}) => -length)?.map((stage, k) => {
    const differs = all.some((stages) => stages[k] && stages[k].change !== stage.change);
    return differs ? {...stage, change: 'as swept'} : stage;
  });
}

/** The stages' tables, and the plots over the whole run, of one point or of several. */
function showCourse(points, caption) {
  byId('stages').replaceChildren(
      ...points.map((point) => stagesTable(point.stages, pointText(point))),
      ...[...new Set(points.flatMap(({remark}) => remark ?? []))].map(
          (remark) => element('p', {className: 'note'}, remark)));
  const times = ({stages}) => stages.map(({start}) => start).join();
  const starts = points.flatMap(({stages}, colour) => stages.map(({start}) => ({start, colour})));
  const agree = points.every((point) => times(point) === times(points[0]));
  const marked = (plot) => agree || plot.xLabel !== 'time' ?
      withStages(plot, commonStages(points)) :
      {...plot, stages: starts};
  const {plots} = points.length > 1 ? overlaid(points) : points[0];
  return plots.map((plot) => new Figure(byId('course-plots'), () => ({...marked(plot), caption})));
}

/** The plots and results of one point or of several, or of one stage of each. */
function showAverages(points, caption) {
  const paired = points.map((point) => ({...point, plots: point.plots.map(withTheoriesPaired)}));
  const {plots, histograms} = paired.length > 1 ? overlaid(paired) : paired[0];
  const changes = ({y}) => y.some((value) => Math.abs(value - y[0]) > 1e-6 * Math.abs(y[0]));
  byId('plots').classList.toggle('wide-first', plots[0]?.curves.some(changes) ?? false);
  const figures = plots.map((plot) => new Figure(byId('plots'), () => ({...plot, caption})));
  if (histograms.length > 0) figures.push(energyFigure(byId('plots'), histograms, {caption}));
  const title = (point) => [pointText(point), point.name && `stage ${point.name}`];
  byId('tables').replaceChildren(...points.map(
      (point) =>
          resultsTable(point.results, title(point).filter(Boolean).join(', '), point.notes)));
  return figures;
}

function showEnsemble() {
  const swept = DATA.keys.length > 0;
  const stages = commonStages(DATA.points);
  const page = {estimates: [], figures: [], stageFigures: []};
  if (swept) showSweep(page, stages);
  const points = DATA.points.filter((point) => point.plots);
  const overlay = points.length > 1 && points.length <= 4;
  const names = [...points.map((point) => pointText(point)), ...(overlay ? ['all points'] : [])];
  const choice = fillSelect(byId('point'), names);
  const chosen = () => points[choice.value] ? [points[choice.value]] : points;
  byId('point-choice').hidden = !swept;
  byId('plots-heading').textContent = 'Averages over replicas';
  byId('config-heading').textContent = swept ? 'Config of the first point' : 'Config';
  if (stages) {
    byId('course').hidden = false;
    byId('course-heading').append(byId('point-choice'));
    byId('course').append(byId('stages'));  // with a table for each point, the plots come first
    const menu = stageMenu('shown-stage', stages, (stage) => stage.plots);
    menu.onchange = () => {
      const own = chosen().map(
          ({values, stages: {[menu.value]: stage}}) =>
              ({values, plots: [], histograms: [], results: [], ...stage}));
      const caption = [names[choice.value], `stage ${stages[menu.value].name}`];
      page.stageFigures.forEach((figure) => figure.remove());
      page.stageFigures = showAverages(own, caption.filter(Boolean).join(', '));
    };
  }
  choice.onchange = () => {
    page.figures.forEach((figure) => figure.remove());
    page.figures = (stages ? showCourse : showAverages)(chosen(), names[choice.value]);
    byId('shown-stage').onchange?.();
  };
  if (overlay) choice.value = points.length;
  choice.onchange();
  return page;
}
