// The fixed bodies. A page holds them once, since each stays where it is and turns steadily.

/** A vector after a turn about a unit `axle`. */
function turnedAbout(vector, axle, angle) {
  const [along, across] = [dotted(vector, axle), crossed(axle, vector)];
  return vector.map(
      (x, k) =>
          axle[k] * along + (x - axle[k] * along) * Math.cos(angle) + across[k] * Math.sin(angle));
}

/**
 * Reads them as fixed_bodies.cpp packed them, with their centres in `unit`s from the middle of the
 * view. One that turns has an `axle` and a `rate`.
 */
function unpackFixed(playback, unit) {
  const text = atob(playback.fixed?.bodies ?? '');
  const bytes = new DataView(Uint8Array.from(text, (letter) => letter.charCodeAt(0)).buffer);
  let at = 0;
  const vector =
      (type, size) => [0, 1, 2].map(() => bytes[`get${type}`]((at += size) - size, true));
  const middle = playback.corner.map((x, k) => x + playback.size[k] / 2);
  return playback.species.flatMap(
      ({fixed, shown, turns, spinning, scales}, kind) =>
          Array.from({length: fixed ? shown : 0}, (_, n) => {
            const centre = vector('Float32', 4).map((x, k) => (x - middle[k]) / unit);
            const body = {kind, scale: scales?.[n] ?? 1, centre};
            for (const name of turns ? ['axis', 'roll'] : [])
              body[name] = normalized(vector('Int16', 2));
            const spin = spinning ? vector('Float64', 8) : [0, 0, 0];
            const rate = Math.hypot(...spin);
            if (rate === 0) return body;
            const axle = normalized(spin);
            return {axis: axle, roll: perpendicular(axle), ...body, axle, rate};
          }));
}

/** Adds the periodic images that reach into a plane, so that no obstacle goes unseen. */
function withImages(bodies, playback, unit) {
  return [0, 1].filter((k) => playback.periodic[k]).reduce((all, k) => {
    const side = playback.size[k] / unit;
    const image = (body, way) =>
        ({...body, centre: body.centre.map((x, n) => n === k ? x + way * side : x)});
    const reaches = ({kind, scale, centre}) =>
        Math.abs(centre[k]) - side / 2 < playback.species[kind].reach * scale / unit;
    return all.flatMap((body) => [body, ...[image(body, -1), image(body, 1)].filter(reaches)]);
  }, bodies);
}
