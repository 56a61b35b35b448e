// Energy distributions beside their equilibrium laws, from the run's own geometric bins.

const ENERGY_AXES = {
  title: 'Energy distribution',
  yLabel: 'probability density'
};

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

/** Whether the bins tell nothing of the energies but that they are all too small. */
const isAtRest = (counts) => counts[0] === sum(counts);

function energyPlot(histograms, xLabel, logX, logY) {
  // With an equilibrium the axes hold still while the gas moves towards it; else they follow.
  const steady = histograms.every((h) => h.theory.length > 0);
  const moving = histograms.filter((h) => !isAtRest(h.counts));
  const guide = (h) => steady ? h.theory : isAtRest(h.counts) ? h.pooled : h.counts;
  const guides = steady || moving.length === 0 ? histograms : moving;
  const top = Math.max(...guides.map((h) => quantile(h.edges, guide(h), logY ? 0.9999 : 0.997)));
  const bottom = Math.min(...guides.map((h) => quantile(h.edges, guide(h), 0.001)));
  const xRange = logX ? [Math.min(bottom, top / 100), top] : [0, top];
  const inView = (bin) => bin.low < top && (!logX || (bin.low > 0 && bin.high > xRange[0]));
  const width = logX ? 0 : top / 45;
  const binsOf = (h, counts) =>
      isAtRest(counts) ? [] : densities(h.edges, counts, width).filter(inView);
  const highest = (countsOf) =>
      Math.max(0, ...histograms.flatMap((h) => binsOf(h, countsOf(h)).map((bin) => bin.density)));
  const curves = histograms.map((h) => {
    const bins = binsOf(h, h.counts);
    return {
      label: h.name,
      colour: h.species,
      variant: h.variant,
      style: 'bars',
      x: bins.flatMap((bin) => [bin.low, bin.high]),
      y: bins.flatMap((bin) => [bin.density, bin.density])
    };
  });
  for (const h of histograms.filter(({theory}) => theory.length > 0)) {
    const bins =
        densities(h.edges, h.theory, 0).filter((bin) => bin.low > 0 && bin.low < 1.2 * top);
    curves.push({
      label: `theory: ${h.name}`,
      of: h.name,
      colour: h.species,
      variant: h.variant,
      tinted: histograms.length > 1,
      style: 'theory',
      x: bins.map((bin) => (bin.low + bin.high) / 2),
      y: bins.map((bin) => bin.density)
    });
  }
  const peak = highest(steady ? guide : (h) => h.counts);
  const ceiling =
      Math.max((logY ? 3 : 1.35) * peak, (logY ? 1.5 : 1.04) * highest((h) => h.counts));
  const resting = histograms.filter((h) => isAtRest(h.counts));
  const who = moving.length > 0 ? `${resting.map((h) => h.name).join(', ')}: ` : '';
  const state = histograms[0].mode === 'rotational' ? 'no spin' : 'at rest';
  return {
    ...ENERGY_AXES,
    stamp: resting.length > 0 ?
        `${who}${state}, with energies below ${numberText(resting[0].edges[1], 1)}` :
        '',
    xLabel,
    curves,
    xRange,
    yRange: peak > 0 ? [logY ? 1e-4 * peak : 0, ceiling] : undefined
  };
}

/**
 * With a `player` it follows the frame on show, and that frame's stage; `histograms` are then those
 * of all stages. Else they are pooled.
 */
function energyFigure(parent, histograms, {player, caption}) {
  const modes = ['total', 'translational', 'rotational'].filter(
      (mode) => histograms.some((h) => h.mode === mode));
  const mode =
      fillSelect(element('select', {ariaLabel: 'Energy'}), modes.map((name) => `${name} energy`));
  const span = fillSelect(
      element('select', {ariaLabel: 'Over what time', hidden: !player}),
      ['in this frame', 'pooled over the span']);
  if (!player || sum(player.counts(0)) < 50) span.value = 1;
  // Without a law to compare it with, the total says least: for a lone body it never changes.
  const lawless = histograms.every((h) => h.mode !== 'total' || h.theory.length === 0);
  if (lawless) mode.value = modes.indexOf('translational');
  const makePlot = (logX, logY) => {
    const pooled = span.value === '1';
    const chosen = (player?.histograms ?? histograms).flatMap(
        (h, k) => h.mode === modes[mode.value] ?
            [{...h, counts: pooled ? h.pooled : player.counts(k)}] :
            []);
    const energy = `${modes[mode.value]} energy`;
    const xLabel = `${energy} of a body`;
    const when = caption || (pooled ? 'pooled' : player.timeText(player.frame.time));
    const stage = player?.stage;
    return {
      ...(chosen.length > 0 ? energyPlot(chosen, xLabel, logX, logY) :
                              {...ENERGY_AXES, xLabel, curves: [], stamp: 'none in this stage'}),
      caption: `${energy}, ${when}${stage ? `, stage ${stage.name}` : ''}`,
    };
  };
  const figure = new Figure(parent, makePlot, mode, span);
  mode.onchange = span.onchange = () => figure.refresh();
  return figure;
}
