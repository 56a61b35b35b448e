// The fixed bodies. A page holds them once, since each stays where it is and turns steadily.

/** Of a ball that is worth cutting off at the walls. */
const LARGE_RADIUS = 0.2;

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

/**
 * Adds the periodic images that reach into the box, so that no obstacle goes unseen: in a plane of
 * every body, and else of the large spheres.
 */
function withImages(bodies, playback, unit) {
  const flat = playback.size[2] === 0;
  return (flat ? [0, 1] : [0, 1, 2]).filter((k) => playback.periodic[k]).reduce((all, k) => {
    const side = playback.size[k] / unit;
    const image = (body, way) =>
        ({...body, centre: body.centre.map((x, n) => n === k ? x + way * side : x)});
    const reaches = ({kind, scale, centre}) => {
      const {reach, turns} = playback.species[kind];
      const radius = reach * scale / unit;
      return (flat || (!turns && radius > LARGE_RADIUS)) && Math.abs(centre[k]) - side / 2 < radius;
    };
    return all.flatMap((body) => [body, ...[image(body, -1), image(body, 1)].filter(reaches)]);
  }, bodies);
}

/** A function that moves a point to the nearest one between six faces, or within a curved wall. */
function intoContainer(faces, curved, wall) {
  return (point) => {
    const out = point.map((x, k) => curved[k] ? x - wall.centre[k] : 0);
    const excess = wall ? Math.max(1 - wall.radius / Math.hypot(...out), 0) : 0;
    return point.map(
        (x, k) => curved[k] ? x - excess * out[k] : clamp(x, faces[2 * k], faces[2 * k + 1]));
  };
}

/** The facets of the part of a ball's surface that is `inside`; null if nearly all of it is. */
function cutBall(centre, radius, inside) {
  const outBy = (point) => distance(point, inside(point));
  const away = Math.hypot(...centre);
  const pole = away > 0 ? centre.map((x) => -x / away) : [0, 0, 1];
  const at = (normal) => centre.map((x, k) => x + radius * normal[k]);
  const axes = [pole, [1, 0, 0], [0, 1, 0], [0, 0, 1]];
  if (axes.every((axis) => [1, -1].every((way) => outBy(at(axis.map((x) => way * x))) < 0.1)))
    return null;

  // The container lies within 1 of the origin.
  const widest = Math.acos(clamp((away ** 2 + radius ** 2 - 1) / (2 * away * radius) || -1, -1, 1));
  const rings = Math.ceil(clamp(16 * radius * widest, 8, 20));
  const corner = (ring, angle) => {
    const tilted = turnedAbout(pole, perpendicular(pole), widest * ring / rings);
    const normal = turnedAbout(tilted, pole, angle);
    // A corner outside goes to where the surface meets the wall.
    let point = inside(at(normal));
    for (let step = 0; step < 8; ++step)
      point = inside(at(normalized(point.map((x, k) => x - centre[k]))));
    return {normal, point, within: outBy(at(normal)) === 0};
  };
  const grid = Array.from(
      {length: rings + 1}, (_, ring) => RoundWall.loop((angle) => corner(ring, angle), 3 * rings));
  const band = (ring, n) =>
      ring.map((_, k) => [ring[k], ring.at(k - 1), grid[n].at(k - 1), grid[n][k]]);
  return grid.slice(1).flatMap(band).filter((corners) => corners.some(({within}) => within));
}

const CUT_BALLS = new Map();

/**
 * A large ball that lies far out of the container would hide the gas, so only its surface inside
 * is painted. Facets that are seen from behind are faint. Gives nothing for any other ball.
 */
function ballFacets(scene, project, centre, radius, colour) {
  const {curved} = scene.playback;
  const wall = curved && new RoundWall(scene);
  const faces = [0, 1, 2, 3, 4, 5].map((face) => scene.facePlace(face));
  const key = [centre, radius, faces].join();
  if (CUT_BALLS.size > 200) CUT_BALLS.clear();
  if (!CUT_BALLS.has(key))
    CUT_BALLS.set(key, cutBall(centre, radius, intoContainer(faces, curved ?? [], wall)));
  return CUT_BALLS.get(key)?.map((corners) => {
    const {normal, point} = corners[0];
    const facing = dotted(normal, normalized(project.eye.map((x, k) => x - point[k])));
    const light = 0.45 + 0.3 * Math.abs(facing) + 0.2 * normal[2] * Math.sign(facing);
    const shade = BODY_COLOURS[colour].map((value) => Math.round(value * light));
    const places = corners.map((corner) => project(corner.point));
    return {
      corners: places,
      depth: places.reduce((sum, {depth}) => sum + depth / 4, 0),
      colour,
      fill: `rgba(${shade}, ${facing > 0 ? 1 : 0.25})`,
      solid: facing > 0
    };
  });
}

function paintFacet(ctx, {corners, fill, solid}) {
  tracePolygon(ctx, corners);
  Object.assign(ctx, {fillStyle: fill, strokeStyle: fill, lineWidth: 1, lineJoin: 'round'});
  ctx.fill();
  if (solid && ctx.globalAlpha === 1) ctx.stroke();  // closes the seams
}
