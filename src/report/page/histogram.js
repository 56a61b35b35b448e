// Energy distributions beside their equilibrium laws, from the run's own geometric bins.

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The edge below which `share` of the counts lie. */
function quantile(edges, counts, share) {
  let left = share * sum(counts);
  return edges[counts.findIndex((count) => (left -= count) <= 0) + 1];
}

/** The densities of `counts`, with neighbouring bins joined until each is `width` wide. */
function densities(edges, counts, width) {
  const total = sum(counts);
  const bins = [];
  let from = 0;
  for (let to = 1; to < edges.length; ++to) {
    if (edges[to] - edges[from] < width && to + 1 < edges.length) continue;
    const density = sum(counts.slice(from, to)) / total / (edges[to] - edges[from]);
    bins.push({low: edges[from], high: edges[to], density});
    from = to;
  }
  return bins;
}

class EnergyFigure extends Figure {
  /** `countsNow(k)` gives histogram k's counts in the frame on show; without it they are pooled. */
  static make(parent, histograms, countsNow) {
    const modes = ['total', 'translational', 'rotational'].filter(
        (mode) => histograms.some((h) => h.mode === mode));
    const mode =
        fillSelect(element('select', {ariaLabel: 'Energy'}), modes.map((name) => `${name} energy`));
    const span = fillSelect(
        element('select', {ariaLabel: 'Over what time', hidden: !countsNow}),
        ['in this frame', 'pooled over the span']);
    if (!countsNow || sum(countsNow(0)) < 50) span.value = 1;
    // Without a law to compare it with, the total says least: for a lone body it never changes.
    const lawless = histograms.every((h) => h.mode !== 'total' || h.theory.length === 0);
    if (lawless) mode.value = modes.indexOf('translational');
    const makePlot = (logX, logY) => {
      const chosen = histograms.flatMap(
          (histogram, k) => histogram.mode !== modes[mode.value] ?
              [] :
              [{...histogram, counts: span.value === '0' ? countsNow(k) : histogram.pooled}]);
      const energy = `${modes[mode.value]} energy`;
      const caption = `${energy}, ${span.value === '0' ? byId('clock').textContent : 'pooled'}`;
      return {...EnergyFigure.plot(chosen, `${energy} of a body`, logX, logY), caption};
    };
    const figure = new EnergyFigure(parent, makePlot, mode, span);
    mode.onchange = span.onchange = () => figure.refresh();
    return figure;
  }

  static plot(histograms, xLabel, logX, logY) {
    // With an equilibrium the axes hold still while the gas moves towards it; else they follow.
    const steady = histograms.every((h) => h.theory.length > 0);
    const guide = (h) => steady ? h.theory : h.counts;
    const top =
        Math.max(...histograms.map((h) => quantile(h.edges, guide(h), logY ? 0.9999 : 0.997)));
    const bottom = Math.min(...histograms.map((h) => quantile(h.edges, guide(h), 0.001)));
    const xRange = logX ? [Math.min(bottom, top / 100), top] : [0, top];
    const inView = (bin) => bin.low < top && (!logX || (bin.low > 0 && bin.high > xRange[0]));
    const width = logX ? 0 : top / 45;
    const curves = [];
    let [peak, tallest] = [0, 0];
    for (const h of histograms) {
      const bins = densities(h.edges, h.counts, width).filter(inView);
      curves.push({
        label: h.name,
        colour: h.species,
        style: 'bars',
        x: bins.flatMap((bin) => [bin.low, bin.high]),
        y: bins.flatMap((bin) => [bin.density, bin.density])
      });
      peak = Math.max(
          peak, ...densities(h.edges, guide(h), width).filter(inView).map((bin) => bin.density));
      tallest = Math.max(tallest, ...bins.map((bin) => bin.density));
    }
    for (const h of histograms.filter(({theory}) => theory.length > 0)) {
      const bins =
          densities(h.edges, h.theory, 0).filter((bin) => bin.low > 0 && bin.low < 1.2 * top);
      curves.push({
        label: `theory: ${h.name}`,
        of: h.name,
        colour: h.species,
        tinted: histograms.length > 1,
        style: 'theory',
        x: bins.map((bin) => (bin.low + bin.high) / 2),
        y: bins.map((bin) => bin.density)
      });
    }
    const ceiling = Math.max((logY ? 3 : 1.35) * peak, (logY ? 1.5 : 1.04) * tallest);
    const yRange = peak > 0 ? [logY ? 1e-4 * peak : 0, ceiling] : undefined;
    return {
      title: 'Energy distribution',
      xLabel,
      yLabel: 'probability density',
      curves,
      xRange,
      yRange
    };
  }
}
