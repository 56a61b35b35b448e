// Paints a plot on a canvas: its axes, its curves with their errors, and for a saved picture its key.

const FONT = `13px ${getComputedStyle(document.documentElement).fontFamily}`;
const MUTED = '#445064';

/** How a curve is drawn, on the plot and in its legend alike. */
function penFor({style, colour, tinted}) {
  if (style === 'theory') return {colour: tinted ? darker(colourOf(colour)) : INK, dash: [2, 3]};
  if (style === 'dashed') return {colour: darker(colourOf(colour)), dash: [6, 2]};
  return {colour: colourOf(colour), dash: []};
}

class Painter {
  /** Fills `width` by `height` of `ctx`, from the top left corner, with the axes `x` and `y`. */
  constructor(ctx, width, height, x, y) {
    Object.assign(this, {ctx, width, height, x, y});
    ctx.font = FONT;
    this.yMarks = y.marks(clamp(Math.floor((height - 50) / 34), 3, 8));
    const widest = Math.max(0, ...this.yMarks.ticks.map(({text}) => ctx.measureText(text).width));
    this.area = {left: 30 + widest, right: width - 14, top: 8, bottom: height - 44};
    this.xMarks = x.marks(clamp(Math.floor((this.area.right - this.area.left) / 56), 3, 8));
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
    x.forEach((_, k) => {
      const lost = y[k] === null || (this.x.log && x[k] <= 0) || (this.y.log && y[k] <= 0);
      lost ? found.push([]) : found.at(-1).push(k);
    });
    return found.filter((stretch) => stretch.length > 0);
  }

  stroke(colour, width, dash, ...lines) {
    const {ctx} = this;
    ctx.beginPath();
    for (const line of lines) line.forEach((point, k) => ctx[k ? 'lineTo' : 'moveTo'](...point));
    Object.assign(ctx, {strokeStyle: colour, lineWidth: width, lineJoin: 'round'});
    ctx.setLineDash(dash);
    ctx.stroke();
  }

  fill(colour, outline) {
    this.ctx.beginPath();
    for (const point of outline) this.ctx.lineTo(...point);
    this.ctx.fillStyle = colour;
    this.ctx.fill();
  }

  text(text, across, down, textAlign, most) {
    Object.assign(this.ctx, {fillStyle: MUTED, textAlign, textBaseline: 'middle'});
    this.ctx.fillText(text, across, down, most);
  }

  /** `cursor` is a value of x to mark, if any. */
  paint(curves, cursor) {
    const {ctx, area: {left, right, top, bottom}} = this;
    ctx.fillStyle = 'white';
    ctx.fillRect(0, 0, this.width, this.height);
    this.paintAxes();
    ctx.save();
    ctx.beginPath();
    ctx.rect(left - 1, top, right - left + 2, bottom - top + 2);
    ctx.clip();
    const isTheory = ({style}) => style === 'theory';
    for (const curve of [...curves].sort((a, b) => isTheory(a) - isTheory(b))) {
      for (const stretch of this.stretches(curve)) this.paintCurve(curve, stretch);
    }
    if (cursor !== undefined) {
      const across = Math.max(this.across(cursor), left);
      this.stroke(INK + '66', 2, [], [[across, top], [across, bottom]]);
    }
    ctx.restore();
  }

  paintAxes() {
    const {ctx, xMarks, yMarks, area: {left, right, top, bottom}} = this;
    for (const {value, text} of xMarks.ticks) {
      const across = this.across(value);
      this.stroke('#edf0f5', 1, [], [[across, top], [across, bottom]]);
      this.text(text, across, bottom + 13, 'center', (right - left) / xMarks.ticks.length);
    }
    for (const {value, text} of yMarks.ticks) {
      const down = this.down(value);
      this.stroke('#edf0f5', 1, [], [[left, down], [right, down]]);
      this.text(text, left - 6, down, 'right');
    }
    this.stroke('#c5ccd8', 1, [], [[left, top], [left, bottom], [right, bottom]]);
    this.text(xMarks.title, (left + right) / 2, bottom + 33, 'center', right - left);
    ctx.save();
    ctx.rotate(-Math.PI / 2);
    this.text(yMarks.title, -(top + bottom) / 2, 9, 'center', bottom - top);
    ctx.restore();
  }

  paintCurve(curve, stretch) {
    const {colour, dash} = penFor(curve);
    const {x, y, error = [], style} = curve;
    const path = (errors) =>
        stretch.map((k) => [this.across(x[k]), this.down(y[k] + errors * (error[k] ?? 0))]);
    const line = path(0);
    if (style === 'theory' && line.length === 1) {
      const [[across, down]] = line;
      return this.stroke(colour, 1.5, dash, [[across - 14, down], [across + 14, down]]);
    }
    if (style === 'points' || line.length === 1) {
      const [lows, highs] = [path(-1), path(1)];
      const cap = ([across, down]) => [[across - 4, down], [across + 4, down]];
      return line.forEach((point, n) => {
        this.stroke(colour, 1.5, [], [lows[n], highs[n]], cap(lows[n]), cap(highs[n]));
        this.paintDot(point, colour, Boolean(curve.warnings?.[stretch[n]]));
      });
    }
    const floor = ([across]) => [across, this.area.bottom];
    if (style === 'bars') this.fill(colour + '55', [floor(line[0]), ...line, floor(line.at(-1))]);
    if (error.length > 0) this.fill(colour + '33', [...path(1), ...path(-1).reverse()]);
    const fine = style === 'bars' || (line.length > 600 && style !== 'theory');
    this.stroke(colour, fine ? 1.2 : 2, dash, line);
  }

  /** A point that carries a warning is hollow. */
  paintDot(point, colour, hollow) {
    const {ctx} = this;
    ctx.beginPath();
    ctx.arc(...point, hollow ? 4 : 3, 0, 2 * Math.PI);
    ctx.fillStyle = hollow ? 'white' : colour;
    ctx.fill();
    ctx.stroke();
  }

  /** Where each of `entries` goes in a key under the plot: its label, and perhaps a pen. */
  layOutKey(entries) {
    let [across, down] = [10, this.height + 12];
    return entries.map((entry) => {
      const width = (entry.pen ? 26 : 0) + this.ctx.measureText(entry.label).width + 16;
      if (across > 10 && across + width > this.width) [across, down] = [10, down + 19];
      across += width;
      return {...entry, across: across - width, down};
    });
  }

  paintKey(placed) {
    for (const {label, pen, across, down} of placed) {
      if (pen) this.stroke(pen.colour, 2.5, pen.dash, [[across, down], [across + 20, down]]);
      this.text(label, across + (pen ? 26 : 0), down, 'left', this.width - across - 30);
    }
  }
}
