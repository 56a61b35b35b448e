// One plot in a card, with zooming and saving.
// A plot is {title, xLabel, yLabel, logX, logY, curves}. It may fix xRange and yRange, have xValues
// that the x axis must hold or categories along it, and have a caption, a stamp and remarks.
// One against time may have stages to mark, each {start, end, name, change} or {start, colour}.
// A curve is {label, x, y, error, colour, style}. It may have warnings and lower bounds, one for
// each point. A theory may be `of` the curve of another label, and have an `extent`: those of its
// values that the y axis must hold.

const PLOT_KEYS =
    '. and , read points · Enter: next curve · + and − zoom · arrows pan · 0 shows all';

/** In a plot of the file's with several theories, each is of the measured curve of its colour. */
function withTheoriesPaired(plot) {
  if (plot.curves.filter(isTheory).length < 2) return plot;
  const curves = plot.curves.map((curve) => {
    const of =
        plot.curves.find((other) => !isTheory(other) && other.colour === curve.colour)?.label;
    if (!isTheory(curve) || !of) return curve;
    const shared = plot.curves.some((other) => other !== curve && other.label === curve.label);
    return {...curve, of, tinted: true, label: shared ? `${curve.label}: ${of}` : curve.label};
  });
  return {...plot, curves};
}

class Figure {
  /** `makePlot(logX, logY)` gives the plot; it is asked again at each refresh(). */
  constructor(parent, makePlot, ...options) {
    const {title, logX, logY} = makePlot(false, false);
    Object.assign(this, {makePlot, log: {x: Boolean(logX), y: Boolean(logY)}, hidden: new Set()});
    const toggle = (axis) => {
      const made = button(`log ${axis}`, () => {
        made.ariaPressed = this.log[axis] = !this.log[axis];
        this.zoomTo(undefined);
      });
      made.ariaPressed = this.log[axis];
      return made;
    };
    this.canvas =
        element('canvas', {role: 'img', tabIndex: 0, ariaLabel: `${title}. ${PLOT_KEYS}`});
    this.showAll = button('show all', () => this.zoomTo(undefined));
    this.showAll.className = 'show-all';
    this.logX = toggle('x');
    this.legend = new Legend((label) => {
      this.hidden.delete(label) || this.hidden.add(label);
      this.refresh();
    });
    this.reader = new Reader(this);
    this.selection = element('div', {className: 'selection', hidden: true});
    this.caption = element('span', {className: 'caption'});
    this.warning = element('div', {className: 'warning'});
    this.card = element(
        'figure', {className: 'card'},
        element(
            'figcaption', {}, element('strong', {}, title),
            element(
                'span', {className: 'tools'}, this.logX, toggle('y'),
                button('PNG', () => this.savePicture()), button('CSV', () => this.saveTable())),
            this.caption),
        ...(options.length ? [element('div', {className: 'options'}, ...options)] : []),
        element(
            'div', {className: 'canvas'}, this.canvas, this.selection, this.reader.ring,
            this.showAll, this.reader.tooltip, element('p', {className: 'keys'}, PLOT_KEYS)),
        this.legend.list, this.warning);
    parent.append(this.card);
    this.listen();
    this.refresh();
    new ResizeObserver(() => this.paint()).observe(this.canvas);
  }

  /**
   * The curves that the reader has not clicked away. A theory goes with the curve that it is of.
   */
  get curves() {
    return this.plot.curves.filter(
        ({label, of}) => !this.hidden.has(label) && !this.hidden.has(of));
  }

  /** What a reader must know of the curves on show, beside their labels. */
  get remarks() {
    // Reasons differ in their figures, which each point's own reading gives.
    const byCause = new Map();
    for (const {y, warnings = [], bounds} of this.curves) {
      warnings.forEach((warning, k) => {
        if (!warning) return;
        const sign = y[k] !== null ? '○' : bounds[k] == null ? '×' : '↑ lower bound,';
        const cause = sign + warning.replace(/\d[\d.e+-]*/g, '');
        const text = y[k] !== null ? warning : warning.replace(/ \(a time of .*?\)/, '');
        if (!byCause.has(cause)) byCause.set(cause, `${sign} ${text}`);
      });
    }
    const all = [...this.plot.remarks ?? [], ...byCause.values()];
    const rest = all.splice(3).length;
    return [
      ...this.offAxisRemarks(), ...all,
      ...(rest ? [`… and ${rest} more remarks, under Results`] : [])
    ];
  }

  /** Counts the points that a logarithmic axis has no place for. Every series starts at time 0. */
  offAxisRemarks() {
    const lost = {x: 0, y: 0};
    for (const {x, y, style} of this.curves.filter((curve) => !isTheory(curve))) {
      x.forEach((_, k) => {
        if (y[k] === null || style === 'bars') return;
        if (this.axes.x.holds(x[k])) {
          lost.y += !this.axes.y.holds(y[k]);
        } else {
          lost.x += x[k] < 0 || style === 'points';
        }
      });
    }
    return Object.entries(lost).filter(([, count]) => count > 0).map(
        ([axis, count]) => `log ${axis} leaves out ${counted(count, 'point')} at or below 0`);
  }

  refresh() {
    const plot = this.makePlot(this.log.x, this.log.y);
    // A zoom, and the curves clicked away, belong to the quantities that were on the axes.
    if (plot.xLabel !== this.plot?.xLabel) [this.zoom, this.hidden] = [undefined, new Set()];
    this.plot = {...plot, curves: withVariants(plot.curves)};
    this.axes = this.axesFor(plot, this.curves);
    this.showAll.hidden = !this.zoom;
    this.logX.hidden = Boolean(plot.categories);
    this.caption.textContent = plot.caption ?? '';
    this.legend.show(this.plot.curves, this.curves);
    this.warning.replaceChildren(...this.remarks.map((remark) => element('p', {}, remark)));
    this.reader.read(undefined);
    this.paint();
  }

  axesFor({xLabel, yLabel, xRange, yRange, xValues = [], categories}, curves) {
    const logX = this.log.x && !categories;
    const [xs, ys] = [[...xValues], []];
    for (const {x, y, error = [], bounds, extent} of curves) {
      x.forEach((_, k) => {
        if (logX && x[k] <= 0) return;
        if (y[k] !== null) xs.push(x[k]);
        if (bounds?.[k] != null) ys.push(bounds[k], 1.15 * bounds[k]);
        if (y[k] === null || extent) return;
        ys.push(y[k], y[k] + (error[k] ?? 0), this.log.y ? y[k] : y[k] - (error[k] ?? 0));
      });
      ys.push(...extent ?? []);
    }
    if (categories) xRange = [-0.5, categories.length - 0.5];
    yRange ??= Axis.rangeOf(ys, this.log.y);
    const y = new Axis(yLabel, this.log.y, yRange);
    if (curves.some(hasCrosses)) y.low = y.valueAt(-0.08);
    if (this.zoom) [y.low, y.high] = this.zoom.y;
    y.bare = ys.length === 0;
    return {
      x: new Axis(xLabel, logX, this.zoom?.x ?? xRange ?? Axis.rangeOf(xs, logX), categories),
      y
    };
  }

  paint() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const ctx = scaledContext(this.canvas, width, height, window.devicePixelRatio);
    this.painter = new Painter(ctx, width, height, this.axes.x, this.axes.y, this.plot.stages);
    this.painter.paint(this.curves, this.plot.stamp, this.cursor);
  }

  /** Marks the time of the playback. */
  mark(time) {
    this.cursor = time;
    this.paint();
  }

  /** Shows the part between two corners, given as shares of the axes; without them, all. */
  zoomTo(corners) {
    const range = (axis, k) =>
        corners.map((corner) => axis.valueAt(corner[k])).sort((a, b) => a - b);
    const zoom = corners && {x: range(this.axes.x, 0), y: range(this.axes.y, 1)};
    const usable = ([low, high]) => high - low > 1e-9 * Math.abs(high) && high - low < 1e300;
    if (zoom && !(usable(zoom.x) && usable(zoom.y))) return;
    this.zoom = zoom;
    this.refresh();
  }

  listen() {
    const {canvas, selection, reader} = this;
    const pixel = (event) => [event.offsetX, event.offsetY];
    let start;
    canvas.onpointerdown = (event) => {
      start = pixel(event);
      canvas.setPointerCapture(event.pointerId);
      reader.readAt(start);
    };
    canvas.onpointermove = (event) => {
      const [across, down] = pixel(event);
      if (!start) return reader.readAt([across, down]);
      const [width, height] = [Math.abs(across - start[0]), Math.abs(down - start[1])];
      selection.hidden = width < 8 || height < 8;
      selection.style = `left: ${Math.min(across, start[0])}px; width: ${width}px;` +
          `top: ${Math.min(down, start[1])}px; height: ${height}px`;
    };
    canvas.onpointercancel = () => [start, selection.hidden] = [undefined, true];
    canvas.onpointerup = (event) => {
      const corners = selection.hidden ? [] : [start, pixel(event)];
      canvas.onpointercancel();
      if (corners.length > 0) this.zoomTo(corners.map((corner) => this.painter.sharesAt(corner)));
    };
    canvas.onpointerleave = ({pointerType}) => pointerType === 'mouse' && reader.read(undefined);
    canvas.onblur = () => reader.read(undefined);
    const showAll = canvas.ondblclick = () => this.zoomTo(undefined);
    const view = (across, up, size) => () =>
        this.zoomTo([-size / 2, size / 2].map((half) => [0.5 + across + half, 0.5 + up + half]));
    onKeys(canvas, {
      '+': view(0, 0, 0.7),
      '-': view(0, 0, 1 / 0.7),
      '0': showAll,
      Escape: showAll,
      '.': () => reader.step(1),
      ',': () => reader.step(-1),
      Enter: () => reader.nextCurve(),
      ArrowLeft: view(-0.2, 0, 1),
      ArrowRight: view(0.2, 0, 1),
      ArrowUp: view(0, 0.2, 1),
      ArrowDown: view(0, -0.2, 1),
    });
  }

  /** The name of a saved file, without its extension. A species' name keeps its capitals. */
  get name() {
    const title = this.plot.title.replace(/[^:]*$/, (words) => words.toLowerCase());
    return [title, this.plot.caption].filter(Boolean).join(' ');
  }

  savePicture() {
    const {painter: {width, height}, plot: {title, caption, stamp, stages}, axes, curves} = this;
    savePicture(this.name, {
      width,
      height,
      ratio: 4,
      paper: 'white',
      ink: MUTED,
      paint: (ctx) => new Painter(ctx, width, height, axes.x, axes.y, stages).paint(curves, stamp),
      key: [
        {label: [title, caption].filter(Boolean).join(', ')},
        ...curves.map(
            (curve) => ({label: curve.label, sample: (ctx, at) => paintSample(ctx, curve, at)})),
        ...this.remarks.map((label) => ({label})),
      ],
    });
  }

  saveTable() {
    const {categories, xLabel, yLabel} = this.plot;
    const rows = this.curves.flatMap(
        ({label, x, y, error, warnings}) => x.flatMap(
            (_, k) => y[k] === null && !warnings?.[k] ?
                [] :
                [[label, categories?.[x[k]] ?? x[k], y[k], error?.[k], warnings?.[k]]]));
    saveTable(this.name, [['curve', xLabel, yLabel, 'error', 'warning'], ...rows]);
  }

  remove() { this.card.remove(); }
}
