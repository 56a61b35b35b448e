// Reads out one point of a plot, which the pointer or the keys choose.

class Reader {
  constructor(figure) {
    this.figure = figure;
    this.tooltip = element('p', {className: 'tooltip', role: 'status', hidden: true});
    this.ring = element('i', {className: 'ring', hidden: true});
  }

  /** The points that are in view, curve by curve. */
  get points() {
    const {painter, curves} = this.figure;
    const inView = (pixel) =>
        painter.sharesAt(pixel).every((share) => Math.abs(share - 0.5) < 0.501);
    return curves
        .flatMap((curve) => [...painter.stretches(curve).flat(), ...painter.withheld(curve)]
                                .sort((a, b) => a - b)
                                .map((k) => ({curve, k, pixel: painter.pixelOf(curve, k)})))
        .filter(({pixel}) => inView(pixel));
  }

  /** Reads the point that is nearest to a pixel, if any is near. */
  readAt(pixel) {
    // Theory runs through the dots that agree with it, so it must be clearly nearer to win.
    const apart = (point) => distance(point.pixel, pixel) + (isTheory(point.curve) ? 15 : 0);
    this.read(leastBy(this.points.filter((point) => apart(point) < 30), apart));
  }

  /** Reads the point `steps` further along the curve. */
  step(steps) {
    const {points, point: last} = this;
    const own = points.filter(({curve}) => curve === last?.curve);
    const next = own.findIndex(({k}) => k === last.k) + steps;
    this.read(own[clamp(next, 0, own.length - 1)] ?? points[0]);
  }

  /** Reads the next curve, at about the same x. */
  nextCurve() {
    const {points, point: last} = this;
    const curves = [...new Set(points.map(({curve}) => curve))];
    const next = curves[(curves.indexOf(last?.curve) + 1) % curves.length];
    const apart = ({pixel}) => Math.abs(pixel[0] - (last?.pixel[0] ?? 0));
    this.read(leastBy(points.filter(({curve}) => curve === next), apart));
  }

  /** Without a point, it puts the reading away. */
  read(point) {
    this.point = point;
    this.tooltip.hidden = this.ring.hidden = !point;
    if (!point) return;
    const {curve: {label, x, y, error, warnings, bounds}, k, pixel: [across, down]} = point;
    const {plot: {categories}, painter} = this.figure;
    this.tooltip.textContent = `${label}: ${categories?.[x[k]] ?? numberText(x[k])}` +
        (y[k] !== null ? `, ${numberText(y[k])}` : '') +
        (bounds?.[k] != null ? `, over ${numberText(bounds[k], 3)}` : '') +
        (error?.[k] > 0 ? ` ± ${numberText(error[k], 2)}` : '') +
        (warnings?.[k] ? ` ⚠ ${warnings[k]}` : '');
    this.tooltip.classList.toggle('low', down < painter.height / 2);
    this.ring.style = `left: ${across}px; top: ${down}px`;
  }
}
