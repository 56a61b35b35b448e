// One plot in a card, with its legend, a tooltip, zooming and saving.
// A plot is {title, xLabel, yLabel, logX, logY, curves}. It may fix xRange and yRange, name
// categories along x, and have a caption. A curve is {label, x, y, error, colour, style}. It may
// have warnings, one for each point, and a theory may be `of` the curve of another label.

/** In a plot of the file's with several theories, each is of the measured curve of its colour. */
function withTheoriesPaired(plot) {
  const isTheory = ({style}) => style === 'theory';
  if (plot.curves.filter(isTheory).length < 2) return plot;
  const curves = plot.curves.map((curve) => {
    const of = plot.curves.find((other) => !isTheory(other) && other.colour === curve.colour)?.label;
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
    this.canvas = element('canvas', {
      role: 'img',
      tabIndex: 0,
      ariaLabel: `${title}. Drag a box, or press + and -, to zoom; arrow keys pan, and 0 shows all.`
    });
    this.showAll = Object.assign(button('show all', () => this.zoomTo(undefined)), {hidden: true});
    this.legend = element('div', {className: 'legend'});
    this.tooltip = element('p', {className: 'tooltip', hidden: true});
    this.selection = element('div', {className: 'selection', hidden: true});
    this.warning = element('p', {className: 'warning'});
    this.card = element(
        'figure', {className: 'card'},
        element(
            'figcaption', {}, element('strong', {}, title), this.showAll, toggle('x'), toggle('y'),
            button('PNG', () => this.savePicture()), button('CSV', () => this.saveTable())),
        ...(options.length ? [element('div', {className: 'options'}, ...options)] : []),
        this.legend,
        element('div', {className: 'canvas'}, this.canvas, this.selection, this.tooltip),
        this.warning);
    parent.append(this.card);
    this.listen();
    this.refresh();
    new ResizeObserver(() => this.paint()).observe(this.canvas);
  }

  /** The curves that the reader has not clicked away. A theory goes with the curve that it is of. */
  get curves() {
    return this.plot.curves.filter(({label, of}) => !this.hidden.has(label) && !this.hidden.has(of));
  }

  /** What a reader must know of the curves on show, beside their labels. */
  get warnings() {
    const own = this.curves.flatMap(({warnings = []}) => warnings.filter(Boolean));
    return [...new Set(own)].slice(0, 3).map((warning) => `⚠ hollow points: ${warning}`);
  }

  refresh() {
    const plot = this.plot = this.makePlot(this.log.x, this.log.y);
    const logX = this.log.x && !plot.categories;
    const [xs, ys] = [[], []];
    for (const {x, y, error = []} of this.curves) {
      x.forEach((_, k) => {
        if (y[k] === null || (logX && x[k] <= 0)) return;
        xs.push(x[k]);
        ys.push(y[k], y[k] + (error[k] ?? 0), this.log.y ? y[k] : y[k] - (error[k] ?? 0));
      });
    }
    const xRange = plot.categories ? [-0.5, plot.categories.length - 0.5] : plot.xRange;
    this.axes = {
      x: new Axis(
          plot.xLabel, logX, this.zoom?.x ?? xRange ?? Axis.rangeOf(xs, logX), plot.categories),
      y: new Axis(
          plot.yLabel, this.log.y, this.zoom?.y ?? plot.yRange ?? Axis.rangeOf(ys, this.log.y)),
    };
    this.fillLegend();
    this.warning.textContent = this.warning.title = this.warnings.join('; ');
    this.paint();
  }

  fillLegend() {
    const {curves} = this.plot;
    const labels = JSON.stringify(curves.map(({label}) => label));
    // Buttons that are made anew lose the keyboard's focus.
    if (labels !== this.labels) {
      this.labels = labels;
      this.legend.replaceChildren(...curves.map((curve) => {
        const {colour, dash} = penFor(curve);
        const entry = button(curve.label, () => {
          this.hidden.delete(curve.label) || this.hidden.add(curve.label);
          this.refresh();
        });
        const kind = dash.length === 0 ? 'solid' : curve.style === 'theory' ? 'dotted' : 'dashed';
        entry.prepend(element('i', {style: `border-top: 3px ${kind} ${colour}`}));
        return entry;
      }));
    }
    const shown = new Set(this.curves);
    curves.forEach((curve, k) => this.legend.children[k].ariaPressed = shown.has(curve));
    this.legend.hidden = curves.length < 2;
  }

  paint() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const ctx = scaledContext(this.canvas, width, height, window.devicePixelRatio);
    this.painter = new Painter(ctx, width, height, this.axes.x, this.axes.y);
    this.painter.paint(this.curves, this.cursor);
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
    this.showAll.hidden = !zoom;
    this.refresh();
  }

  /** Describes the one point that is nearest to a pixel, if any is near. */
  pointAt([across, down]) {
    const {painter, plot: {categories}} = this;
    let [least, text] = [30, ''];
    for (const curve of this.curves) {
      for (const k of painter.stretches(curve).flat()) {
        const [x, y, error] = [curve.x[k], curve.y[k], curve.error?.[k]];
        const apart = Math.hypot(painter.across(x) - across, painter.down(y) - down);
        if (apart >= least) continue;
        least = apart;
        text = `${curve.label}: ${categories?.[x] ?? numberText(x)}, ${numberText(y)}` +
            (error > 0 ? ` ± ${numberText(error, 2)}` : '') +
            (curve.warnings?.[k] ? ` ⚠ ${curve.warnings[k]}` : '');
      }
    }
    Object.assign(this.tooltip, {textContent: text, hidden: !text});
    this.tooltip.classList.toggle('low', down < painter.height / 2);
  }

  listen() {
    const {canvas, selection} = this;
    const pixel = (event) => [event.offsetX, event.offsetY];
    let start;
    canvas.onpointerdown = (event) => {
      start = pixel(event);
      canvas.setPointerCapture(event.pointerId);
      this.pointAt(start);
    };
    canvas.onpointermove = (event) => {
      const [across, down] = pixel(event);
      if (!start) return this.pointAt([across, down]);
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
    canvas.onpointerleave = ({pointerType}) => this.tooltip.hidden ||= pointerType === 'mouse';
    canvas.onblur = () => this.tooltip.hidden = true;
    canvas.ondblclick = () => this.zoomTo(undefined);
    const view = (across, up, size) => () =>
        this.zoomTo([-size / 2, size / 2].map((half) => [0.5 + across + half, 0.5 + up + half]));
    onKeys(canvas, {
      '+': view(0, 0, 0.7),
      '-': view(0, 0, 1 / 0.7),
      '0': () => this.zoomTo(undefined),
      ArrowLeft: view(-0.2, 0, 1),
      ArrowRight: view(0.2, 0, 1),
      ArrowUp: view(0, 0.2, 1),
      ArrowDown: view(0, -0.2, 1),
    });
  }

  /** The name of a saved file, without its extension. */
  get name() { return [this.plot.title, this.plot.caption].filter(Boolean).join(' '); }

  savePicture() {
    const {width, height} = this.painter;
    const picture = element('canvas');
    const painterOn = (ctx) => new Painter(ctx, width, height, this.axes.x, this.axes.y);
    const key = painterOn(picture.getContext('2d')).layOutKey([
      {label: [this.plot.title, this.plot.caption].filter(Boolean).join(', ')},
      ...this.curves.map((curve) => ({label: curve.label, pen: penFor(curve)})),
      ...this.warnings.map((label) => ({label})),
    ]);
    const ctx = scaledContext(picture, width, key.at(-1).down + 14, 4);
    ctx.fillStyle = 'white';
    ctx.fillRect(0, 0, picture.width, picture.height);
    const painter = painterOn(ctx);
    painter.paint(this.curves);
    painter.paintKey(key);
    download(`${this.name}.png`, picture.toDataURL());
  }

  saveTable() {
    // The apostrophe keeps a spreadsheet from taking a name for a formula.
    const cell = (text) =>
        `"${(/^[=+\-@\t]/.test(text) ? '\'' : '') + text.replaceAll('"', '""')}"`;
    const {categories, xLabel, yLabel} = this.plot;
    const rows = this.curves.flatMap(
        ({label, x, y, error, warnings}) => x.map(
            (_, k) =>
                [cell(label), categories ? cell(categories[x[k]]) : x[k], y[k], error?.[k],
                 warnings?.[k] && cell(warnings[k])]));
    const text = [['curve', xLabel, yLabel, 'error', 'warning'].map(cell), ...rows].join('\n');
    download(`${this.name}.csv`, URL.createObjectURL(new Blob([text, '\n'], {type: 'text/csv'})));
  }

  remove() { this.card.remove(); }
}
