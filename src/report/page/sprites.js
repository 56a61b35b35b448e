// Pictures of lit balls, made once for each colour, depth and size. Stamping them from back to
// front is fast, and works in any browser, with or without a graphics card.

const NIGHT = [13, 19, 32];
const ENERGY_RAMP = ['#3b4cc0', '#2f8fdd', '#5fd0c5', '#f4e17a', '#f5933c', '#e0333f'];
const ENERGY_SHADES = 16;
const DEPTH_SHADES = 7;

const blend = (from, to, share) => from.map((value, k) => value + (to[k] - value) * share);

/** A fixed body is a matt grey, with a trace of its species' colour. */
const FIXED_PALETTE =
    PALETTE.map((colour) => hexColour(blend(channels(colour), [150, 158, 172], 0.86)));
const FIRST_FIXED_COLOUR = ENERGY_SHADES + PALETTE.length;

/** The colours that bodies can have: the shades of energy, the species', and the fixed species'. */
const BODY_COLOURS = [
  ...Array.from(
      {length: ENERGY_SHADES},
      (_, shade) => {
        const along = shade / ENERGY_SHADES * (ENERGY_RAMP.length - 1) + 0.15;
        const stop = Math.floor(along);
        return blend(channels(ENERGY_RAMP[stop]), channels(ENERGY_RAMP[stop + 1]), along - stop);
      }),
  ...[...PALETTE, ...FIXED_PALETTE].map(channels),
];

function paintBall(colour, haze, size, matt) {
  const canvas = element('canvas', {width: size, height: size});
  const image = new ImageData(size, size);
  for (let pixel = 0; pixel < size * size; ++pixel) {
    const x = (2 * (pixel % size) + 1) / size - 1;
    const y = (2 * Math.floor(pixel / size) + 1) / size - 1;
    const z = Math.sqrt(Math.max(0, 1 - x * x - y * y));
    const diffuse = Math.max(0, -0.42 * x - 0.56 * y + 0.71 * z);
    const gloss = matt ? 0 : Math.max(0, -0.227 * x - 0.303 * y + 0.925 * z) ** 50;
    const light = matt ? 0.42 + 0.5 * diffuse :
                         0.22 + 0.9 * diffuse + 0.16 * (1 - z) ** 2 * Math.max(0, x + y);
    const lit = blend(colour.map((value) => value * light), [255, 255, 255], 0.65 * gloss);
    const cover = clamp((1 - Math.hypot(x, y)) * size / 2 + 0.5, 0, 1);
    image.data.set([...blend(lit, NIGHT, haze), 255 * cover], 4 * pixel);
  }
  canvas.getContext('2d').putImageData(image, 0, 0);
  return canvas;
}

const SPRITES = [];

/** `depth` runs from 0, nearest, to DEPTH_SHADES - 1. */
function ballSprite(colour, depth, pixels) {
  const matt = colour >= FIRST_FIXED_COLOUR;
  // An obstacle may fill the view.
  const level = clamp(Math.ceil(Math.log2(pixels)), 3, matt ? 9 : 8);
  const key = (colour * DEPTH_SHADES + depth) * 10 + level;
  return SPRITES[key] ??= paintBall(BODY_COLOURS[colour], 0.1 * depth, 2 ** level, matt);
}

/**
 * A piece of a capsule, lit as a ball is: ever narrower and brighter bands, towards the light.
 * `caps` say which of its two ends are the capsule's. All pieces paint parts of one picture.
 */
function paintRod(ctx, {a, b, caps, middle, colour, radius}, depth) {
  const pixels = radius * middle.scale;
  const matt = colour >= FIRST_FIXED_COLOUR;
  const layers = Math.round(Math.max(clamp(pixels, 2, 14), Math.min(pixels / 4, 32)));
  const angle = Math.atan2(b.y - a.y, b.x - a.x);
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const [lightAlong, lightAcross] = [-0.3 * cosine - 0.4 * sine, 0.3 * sine - 0.4 * cosine];
  for (let layer = 0; layer < layers; ++layer) {
    const inward = layer / layers;
    const facing = Math.sin((layer + 0.5) / layers * Math.PI / 2);
    const light = matt ? 0.48 + 0.44 * facing : 0.36 + 0.8 * facing;
    const shaded = BODY_COLOURS[colour].map((value) => value * light);
    const lit = blend(shaded, [255, 255, 255], matt ? 0 : 0.4 * inward ** 8);
    ctx.fillStyle = `rgb(${blend(lit, NIGHT, 0.1 * depth)})`;
    ctx.beginPath();
    for (const [end, way, capped] of [[a, -1, caps[0]], [b, 1, caps[1]]]) {
      const whole = Math.max(radius * end.scale, 0.8);
      const [width, aside] = [(1 - inward) * whole, lightAcross * inward * whole];
      // At a joint each band is longer than the one below, and so hides that one's edge.
      const over = capped ? 0 : way * 0.7 * (layer + 1);
      const bulge = capped ? width * (1 + 2 * way * lightAlong * inward) : 0;
      ctx.ellipse(
          end.x + over * cosine - aside * sine, end.y + over * sine + aside * cosine, bulge, width,
          angle, -way * Math.PI / 2, (1 - way / 2) * Math.PI);
    }
    ctx.fill();
  }
}
