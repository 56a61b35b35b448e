// One plot in a card, drawn by Chart.js, with error bars, logarithmic axes and saving.
// A plot is {title, xLabel, yLabel, logX, logY, curves}, and may fix xRange and yRange or name
// categories along x. A curve is {label, x, y, error, colour, style}.

Chart.defaults.font.family = getComputedStyle(document.documentElement).fontFamily;
Chart.defaults.font.size = 13;
Chart.defaults.color = '#445064';
Chart.defaults.borderColor = '#edf0f5';

/**
 * What Chart.js lacks: a white ground to save, error bars and bands, and the time of the playback.
 */
const DECORATIONS = {
  id: 'decorations',
  beforeDraw({ctx, width, height}) {
    ctx.save();
    ctx.fillStyle = 'white';
    ctx.fillRect(0, 0, width, height);
    ctx.restore();
  },
  beforeDatasetsDraw(chart) {
    const {ctx, chartArea: area, scales: {x, y}} = chart;
    const height = (value) =>
        y.type === 'logarithmic' && value <= 0 ? area.bottom : y.getPixelForValue(value);
    ctx.save();
    ctx.beginPath();
    ctx.rect(area.left, area.top, area.width, area.height);
    ctx.clip();
    chart.data.datasets.forEach((set, k) => {
      const points = set.data.filter((point) => point.error > 0 && point.y !== null);
      if (!chart.isDatasetVisible(k) || points.length === 0) return;
      ctx.beginPath();
      if (set.pointRadius === 0) {
        for (const p of points) ctx.lineTo(x.getPixelForValue(p.x), height(p.y + p.error));
        for (const p of points.reverse())
          ctx.lineTo(x.getPixelForValue(p.x), height(p.y - p.error));
        ctx.fillStyle = set.borderColor + '33';
        ctx.fill();
        return;
      }
      for (const p of points) {
        const across = x.getPixelForValue(p.x);
        const ends = [height(p.y - p.error), height(p.y + p.error)];
        ctx.moveTo(across, ends[0]);
        ctx.lineTo(across, ends[1]);
        for (const end of ends) {
          ctx.moveTo(across - 4, end);
          ctx.lineTo(across + 4, end);
        }
      }
      ctx.strokeStyle = set.borderColor;
      ctx.lineWidth = 1.5;
      ctx.stroke();
    });
    if (chart.cursor !== undefined) {
      ctx.fillStyle = INK + '66';
      ctx.fillRect(x.getPixelForValue(Math.max(chart.cursor, x.min)) - 1, area.top, 2, area.height);
    }
    ctx.restore();
  },
};

/** The options of one axis, and its `unit`: Chart.js cannot tick values as small as SI's. */
function axisFor(label, values, log, range) {
  let [low, high] = range ??
      values.reduce(
          ([least, most], value) =>
              log && value <= 0 ? [least, most] : [Math.min(least, value), Math.max(most, value)],
          [Infinity, -Infinity]);
  if (!(low <= high)) [low, high] = [1, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const exponent =
      !log && size > 0 && (size < 1e-3 || size >= 1e5) ? 3 * Math.floor(Math.log10(size) / 3) : 0;
  const unit = 10 ** exponent;
  const options = {
    type: log ? 'logarithmic' : 'linear',
    title: {display: true, text: exponent ? `${label}  (× ${powerOfTen(exponent)})` : label},
    ticks: {
      maxTicksLimit: 7,
      maxRotation: 0,
      includeBounds: false,
      callback: (value) => numberText(value, 9)
    },
    suggestedMin: low / unit,
    suggestedMax: high / unit,
  };
  if (high - low <= 1e-6 * size) {
    const margin = size > 0 ? 0.1 * size : 1;
    [options.min, options.max] = [(low - margin) / unit, (high + margin) / unit];
  } else if (range || log) {
    [options.min, options.max] = [low / unit, high / unit];
  }
  if (log) useDecades(options);
  return {options, unit};
}

function useDecades(options) {
  const first = Math.floor(Math.log10(options.min));
  const span = Math.log10(options.max / options.min);
  const digits = span > 2.5 ? [1] : span > 0.8 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9];
  const step = Math.ceil(span / 7);
  const ticks = [];
  for (let exponent = first; exponent <= first + span + 1; ++exponent) {
    if (exponent % step === 0) ticks.push(...digits.map((digit) => Number(`${digit}e${exponent}`)));
  }
  const inside = ticks.filter((value) => value >= options.min && value <= options.max);
  options.afterBuildTicks = (scale) => {
    scale.ticks =
        (inside.length > 1 ? inside : [options.min, options.max]).map((value) => ({value}));
  };
  options.ticks = {
    autoSkip: false,
    maxRotation: 0,
    callback: (value) =>
        span > 2.5 ? powerOfTen(Math.round(Math.log10(value))) : numberText(value, 4),
  };
}

function datasetFor(curve, data) {
  const colour = curve.style === 'theory' && !curve.tinted ? INK : colourOf(curve.colour);
  const set = {
    label: curve.label,
    data,
    borderColor: colour,
    backgroundColor: colour,
    showLine: true,
    pointRadius: 0,
    pointHitRadius: 6,
    borderWidth: data.length > 600 ? 1.2 : 2,
    order: 1
  };
  if (curve.style === 'dashed')
    Object.assign(set, {borderDash: [5, 2], borderColor: darker(colour), backgroundColor: 'white'});
  if (curve.style === 'theory')
    Object.assign(set, {borderWidth: 1.5, order: 0, backgroundColor: 'white'});
  if (curve.style === 'theory' && data.length === 1)
    Object.assign(set, {pointRadius: 14, pointStyle: 'line'});
  if (curve.style === 'points') Object.assign(set, {showLine: false, pointRadius: 3.5});
  if (curve.style === 'bars')
    Object.assign(set, {fill: 'start', borderWidth: 1.2, backgroundColor: colour + '55'});
  return set;
}

class Figure {
  /** `makePlot(logX, logY)` gives the plot; it is asked again at each refresh(). */
  constructor(parent, makePlot, ...options) {
    this.makePlot = makePlot;
    const {title, logX, logY} = makePlot(false, false);
    this.log = {x: Boolean(logX), y: Boolean(logY)};
    const button = (label, onclick) => element('button', {type: 'button', onclick}, label);
    const toggle = (axis) => {
      const made = button(`log ${axis}`, () => {
        made.ariaPressed = this.log[axis] = !this.log[axis];
        this.refresh();
      });
      made.ariaPressed = this.log[axis];
      return made;
    };
    this.canvas = element('canvas', {role: 'img', ariaLabel: title});
    this.card = element(
        'figure', {className: 'card'},
        element(
            'figcaption', {}, element('strong', {}, title), toggle('x'), toggle('y'),
            button('PNG', () => this.savePicture()), button('CSV', () => this.saveTable())),
        ...(options.length ? [element('div', {className: 'options'}, ...options)] : []),
        element('div', {className: 'canvas'}, this.canvas));
    parent.append(this.card);
    this.chart = new Chart(this.canvas, {
      type: 'scatter',
      plugins: [DECORATIONS],
      options: {animation: false, maintainAspectRatio: false}
    });
    this.refresh();
  }

  refresh() {
    const plot = this.plot = this.makePlot(this.log.x, this.log.y);
    const logX = this.log.x && !plot.categories;
    const shown = (curve, k) => curve.y[k] !== null && !(logX && curve.x[k] <= 0);
    const xs = plot.curves.flatMap((curve) => curve.x);
    const ys = plot.curves.flatMap((curve) => curve.y.flatMap((y, k) => {
      const error = this.log.y ? 0 : curve.error?.[k] ?? 0;
      return shown(curve, k) ? [y - error, y + error] : [];
    }));
    const x = axisFor(
        plot.xLabel, xs, logX,
        plot.categories ? [-0.5, plot.categories.length - 0.5] : plot.xRange);
    const y = axisFor(plot.yLabel, ys, this.log.y, plot.yRange);
    if (plot.curves[0]?.style === 'points') x.options.grace = '4%';
    if (plot.categories) {
      x.options.afterBuildTicks = (scale) => {
        scale.ticks = plot.categories.map((_, value) => ({value}));
      };
      x.options.ticks.callback = (value) => plot.categories[value];
    }
    this.units = {x: x.unit, y: y.unit};
    const sets = plot.curves.map(
        (curve) => datasetFor(curve, curve.x.flatMap((value, k) => {
          if (!shown(curve, k)) return [];
          const height = this.log.y && curve.y[k] <= 0 ? null : curve.y[k] / y.unit;
          return [{x: value / x.unit, y: height, error: (curve.error?.[k] ?? 0) / y.unit}];
        })));
    // Keeping a dataset's object keeps it hidden, if the reader has clicked it away.
    const old = this.chart.data.datasets;
    this.chart.data.datasets =
        sets.map((set, k) => old[k]?.label === set.label ? Object.assign(old[k], set) : set);
    const labelled = plot.curves.filter((curve) => curve.label).length;
    const label = ({dataset, raw}) =>
        `${dataset.label}  ${numberText(raw.x * x.unit)}, ${numberText(raw.y * y.unit)}` +
        (raw.error > 0 ? ` ± ${numberText(raw.error * y.unit, 2)}` : '');
    const place = ({datasetIndex: k}) => k + (plot.curves[k]?.style === 'theory' ? 1e6 : 0);
    this.chart.options.scales = {x: x.options, y: y.options};
    this.chart.options.plugins = {
      legend: {
        display: labelled > 1 && labelled <= 14,
        align: 'end',
        labels: {
          boxWidth: 16,
          boxHeight: 6,
          padding: 8,
          font: {size: 12},
          filter: (item) => item.text,
          sort: (a, b) => place(a) - place(b)
        }
      },
      tooltip: {callbacks: {label}},
    };
    this.chart.update();
  }

  mark(time) {
    this.chart.cursor = time / this.units.x;
    this.chart.draw();
  }

  savePicture() {
    const {cursor} = this.chart;
    const redraw = (ratio, time) => {
      this.chart.cursor = time;
      this.chart.options.devicePixelRatio = ratio;
      this.chart.resize();
      this.chart.draw();
    };
    redraw(4, undefined);
    download(`${this.plot.title}.png`, this.canvas.toDataURL());
    redraw(window.devicePixelRatio, cursor);
  }

  saveTable() {
    // The apostrophe keeps a spreadsheet from taking a name for a formula.
    const cell = (text) =>
        `"${(/^[=+\-@\t]/.test(text) ? '\'' : '') + text.replaceAll('"', '""')}"`;
    const {curves, categories, xLabel, yLabel, title} = this.plot;
    const rows = curves.flatMap(
        (curve) => curve.x.map(
            (x, k) =>
                [cell(curve.label || curve.style), categories ? cell(categories[x]) : x, curve.y[k],
                 curve.error?.[k]]));
    const text = [['curve', xLabel, yLabel, 'error'].map(cell), ...rows].join('\n') + '\n';
    download(`${title}.csv`, URL.createObjectURL(new Blob([text], {type: 'text/csv'})));
  }

  remove() {
    this.chart.destroy();
    this.card.remove();
  }
}
