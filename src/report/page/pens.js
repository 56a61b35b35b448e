// How each curve of a plot is drawn, so that no two look alike.

const DOTTED = [2, 3];
const DASHES = [[], [6, 3], [11, 3, 2, 3], [16, 5], [8, 3, 2, 3, 2, 3]];
/** How far each variant's colour is on the way to white, or if negative, to black. */
const SHADES = [0, -0.38, 0.35, -0.2];

const isTheory = ({style}) => style === 'theory';
const theoriesLast = (curves) => [...curves].sort((a, b) => isTheory(a) - isTheory(b));

const shaded = (colour, share) => hexColour(
    channels(colour).map((value) => value + Math.abs(share) * ((share > 0 ? 255 : 0) - value)));

/**
 * Gives each curve a variant of its colour: the one that it asks for, or else the next free one.
 */
function withVariants(curves) {
  const taken = new Set();
  return curves.map((curve) => {
    const family = isTheory(curve) ? `theory ${curve.tinted ? curve.colour : ''}` : curve.colour;
    let variant = curve.variant ?? (curve.style === 'dashed' ? 1 : 0);
    while (taken.has(`${family} ${variant}`)) ++variant;
    taken.add(`${family} ${variant}`);
    return {...curve, variant};
  });
}

/** Dashes and shades repeat at different periods, so the first twenty variants all differ. */
function penFor(curve) {
  const {colour, tinted, variant} = curve;
  const dash = DASHES[variant % DASHES.length];
  if (!isTheory(curve))
    return {colour: shaded(colourOf(colour), SHADES[variant % SHADES.length]), dash, width: 2};
  return {
    colour: tinted ? shaded(colourOf(colour), -0.25) : INK,
    dash: dash.length ? dash : DOTTED,
    width: 1.5
  };
}

function stroke(ctx, {colour, width, dash = []}, ...lines) {
  ctx.beginPath();
  for (const line of lines) line.forEach((point, k) => ctx[k ? 'lineTo' : 'moveTo'](...point));
  Object.assign(ctx, {strokeStyle: colour, lineWidth: width, lineJoin: 'round'});
  ctx.setLineDash(dash);
  ctx.stroke();
}

/** A point that carries a warning is hollow. */
function paintDot(ctx, point, colour, hollow) {
  ctx.beginPath();
  ctx.arc(...point, hollow ? 4 : 3, 0, 2 * Math.PI);
  Object.assign(ctx, {fillStyle: hollow ? 'white' : colour, strokeStyle: colour, lineWidth: 1.5});
  ctx.setLineDash([]);
  ctx.fill();
  ctx.stroke();
}

const SAMPLE_WIDTH = 30;

/** A sample of a curve for a legend, from the pixel at its left end. */
function paintSample(ctx, curve, [across, down]) {
  const pen = penFor(curve);
  if (curve.style === 'points') return paintDot(ctx, [across + SAMPLE_WIDTH / 2, down], pen.colour);
  stroke(ctx, pen, [[across, down], [across + SAMPLE_WIDTH, down]]);
}
