// Paints a plot on a canvas: its axes, and its curves with their errors.

const MUTED = '#445064';
const CAUTION = '#8a3a05';

/**
 * Whether a curve has withheld points of which nothing is known. They lie in a strip of their own.
 */
const hasCrosses = ({y, bounds}) => bounds?.some((bound, k) => y[k] === null && bound == null);

class Painter {
  /** Fills `width` by `height` of `ctx`, from the top left corner, with the axes `x` and `y`. */
  constructor(ctx, width, height, x, y, stages = []) {
    Object.assign(this, {ctx, width, height, x, y, stages});
    ctx.font = FONT;
    this.yMarks = y.marks(clamp(Math.floor((height - 50) / 34), 4, 8));
    const widest = Math.max(0, ...this.yMarks.ticks.map(({text}) => ctx.measureText(text).width));
    const top = stages.some(({name}) => name) ? 22 : 8;
    this.area = {left: 30 + widest, right: width - 14, top, bottom: height - 44};
    this.xMarks = x.marks(clamp(Math.floor((this.area.right - this.area.left) / 56), 4, 8));
  }

  across(value) {
    const {left, right} = this.area;
    return left + clamp(this.x.shareOf(value), -1e3, 1e3) * (right - left);
  }

  down(value) {
    const {top, bottom} = this.area;
    return bottom - clamp(this.y.shareOf(value), -1e3, 1e3) * (bottom - top);
  }

  /** The shares of the two axes at a pixel. */
  sharesAt([across, down]) {
    const {left, right, top, bottom} = this.area;
    return [(across - left) / (right - left), (bottom - down) / (bottom - top)];
  }

  /** The indices of a curve's points that these axes can show, in unbroken stretches. */
  stretches({x, y}) {
    const found = [[]];
    x.forEach(
        (_, k) => this.x.holds(x[k]) && this.y.holds(y[k]) ? found.at(-1).push(k) : found.push([]));
    return found.filter((stretch) => stretch.length > 0);
  }

  /** The indices of the points that are withheld, and so have a reason in place of a value. */
  withheld({x, y, warnings = []}) {
    return [...warnings.keys()].filter((k) => y[k] === null && this.x.holds(x[k]));
  }

  /** The pixel of a point. One that is withheld lies at its lower bound, or else in the strip. */
  pixelOf({x, y, bounds}, k) {
    const value = y[k] ?? bounds?.[k] ?? null;
    return [this.across(x[k]), value === null ? this.area.bottom - 7 : this.down(value)];
  }

  fill(colour, outline) {
    this.ctx.beginPath();
    for (const point of outline) this.ctx.lineTo(...point);
    this.ctx.fillStyle = colour;
    this.ctx.fill();
  }

  text(text, across, down, textAlign, most, fillStyle = MUTED) {
    Object.assign(this.ctx, {fillStyle, textAlign, textBaseline: 'middle'});
    this.ctx.fillText(text, across, down, most);
  }

  /** `cursor` is a value of x to mark, if any. */
  paint(curves, stamp, cursor) {
    const {ctx, area: {left, right, top, bottom}} = this;
    ctx.fillStyle = 'white';
    ctx.fillRect(0, 0, this.width, this.height);
    const strip = curves.some(hasCrosses) ? 14 : 0;
    ctx.fillStyle = '#fdeee2';
    ctx.fillRect(left, bottom - strip, right - left, strip);
    this.paintAxes(strip);
    this.stages.forEach((stage, k) => this.paintStage(stage, k));
    ctx.save();
    ctx.beginPath();
    ctx.rect(left - 1, top, right - left + 2, bottom - top + 2);
    ctx.clip();
    // Theory lies over bands and bars, and under dots.
    const layer = (curve) => curve.style === 'points' ? 2 : Number(isTheory(curve));
    const filled = curves.filter(({style}) => style === 'bars').length <= 3;
    for (const curve of [...curves].sort((a, b) => layer(a) - layer(b))) {
      for (const stretch of this.stretches(curve)) this.paintCurve(curve, stretch, filled);
      for (const k of this.withheld(curve)) this.paintWithheld(curve, k);
    }
    if (cursor !== undefined) {
      const across = Math.max(this.across(cursor), left);
      stroke(ctx, {colour: INK + '66', width: 2}, [[across, top], [across, bottom]]);
    }
    ctx.restore();
    if (stamp) this.paintStamp(stamp);
  }

  /** A line where it starts, every other one shaded, and as much of its label as has room. */
  paintStage({start, end, name, change, colour}, k) {
    const {ctx, area: {left, right, top, bottom}} = this;
    const [from, to] = [start, end ?? start].map((time) => clamp(this.across(time), left, right));
    if (start > 0 && from > left && from < right) {
      const pen = {colour: colour === undefined ? '#8793a8' : colourOf(colour), width: 1};
      stroke(ctx, pen, [[from, name ? 3 : top], [from, bottom]]);
    }
    if (!name) return;
    ctx.fillStyle = '#44506410';
    if (k % 2) ctx.fillRect(from, 3, to - from, bottom - 3);
    const fits = (text) => ctx.measureText(text).width <= to - from - 6;
    let label = change ? `${name}: ${change.slice(0, 200)}` : name;
    while (!fits(label) && label.length > name.length + 7) label = `${label.slice(0, -2)}…`;
    label = [label, name].find(fits);
    if (label) this.text(label, from + 4, 12, 'left');
  }

  paintStamp(stamp) {
    const {ctx, area: {left, right, top}} = this;
    const width = Math.min(ctx.measureText(stamp).width + 16, right - left);
    ctx.fillStyle = '#fdeee2e6';
    ctx.fillRect((left + right - width) / 2, top, width, 22);
    this.text(stamp, (left + right) / 2, top + 12, 'center', width - 8, CAUTION);
  }

  /** The lowest `strip` pixels stand for no value. */
  paintAxes(strip) {
    const {ctx, xMarks, yMarks, area: {left, right, top, bottom}} = this;
    const grid = {colour: '#edf0f5', width: 1};
    for (const {value, text} of xMarks.ticks) {
      const across = this.across(value);
      const room = (right - left) / xMarks.ticks.length;
      const half = Math.min(ctx.measureText(text).width, room) / 2;
      stroke(ctx, grid, [[across, top], [across, bottom]]);
      this.text(text, Math.min(across, this.width - half), bottom + 13, 'center', room);
    }
    for (const {value, text} of yMarks.ticks) {
      const down = this.down(value);
      if (down > bottom - strip + 0.5) continue;
      stroke(ctx, grid, [[left, down], [right, down]]);
      this.text(text, left - 6, down, 'right');
    }
    stroke(ctx, {colour: '#c5ccd8', width: 1}, [[left, top], [left, bottom], [right, bottom]]);
    this.text(xMarks.title, (left + right) / 2, bottom + 33, 'center', right - left);
    ctx.save();
    ctx.rotate(-Math.PI / 2);
    this.text(yMarks.title, -(top + bottom) / 2, 9, 'center', bottom);
    ctx.restore();
  }

  paintCurve(curve, stretch, filled) {
    const {ctx} = this;
    const pen = penFor(curve);
    const {colour} = pen;
    const {x, y, error = [], style} = curve;
    const path = (errors) =>
        stretch.map((k) => [this.across(x[k]), this.down(y[k] + errors * (error[k] ?? 0))]);
    const line = path(0);
    const level = (half) => ([across, down]) => [[across - half, down], [across + half, down]];
    if (isTheory(curve) && line.length === 1) return stroke(ctx, pen, level(14)(line[0]));
    if (style === 'points' || line.length === 1) {
      const [lows, highs] = [path(-1), path(1)];
      return line.forEach((point, n) => {
        const bar = [lows[n], highs[n]];
        if (error[stretch[n]] > 0) stroke(ctx, {colour, width: 1.5}, bar, ...bar.map(level(4)));
        paintDot(ctx, point, colour, Boolean(curve.warnings?.[stretch[n]]));
      });
    }
    const floor = ([across]) => [across, this.area.bottom];
    if (style === 'bars' && filled)
      this.fill(colour + '55', [floor(line[0]), ...line, floor(line.at(-1))]);
    if (error.length > 0) this.fill(colour + '33', [...path(1), ...path(-1).reverse()]);
    const fine = style === 'bars' || (line.length > 600 && !isTheory(curve));
    stroke(ctx, fine ? {...pen, width: 1.2} : pen, line);
  }

  /** An arrow up from a lower bound, or a cross where nothing is known. */
  paintWithheld(curve, k) {
    const [across, down] = this.pixelOf(curve, k);
    const lines = curve.bounds?.[k] == null ?
        [[[-4, -4], [4, 4]], [[-4, 4], [4, -4]]] :
        [[[-4, 0], [4, 0]], [[0, 0], [0, -14]], [[-4, -9], [0, -14], [4, -9]]];
    stroke(
        this.ctx, {colour: penFor(curve).colour, width: 1.5},
        ...lines.map((line) => line.map(([right, lower]) => [across + right, down + lower])));
  }
}
