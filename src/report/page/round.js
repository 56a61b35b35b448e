// A round container: a sphere, a cylinder along z, or in a plane a circle. Its curved wall has the
// place of face 0 among a stage's walls.

const ROUND_STEPS = 96;
const WALL_FILL = (strength) => `rgba(120, 150, 210, ${strength})`;
const MOVING_FILL = (strength) => `rgba(240, 180, 90, ${strength})`;

/** Half the least of the sides that the curved wall bounds. */
const inscribedRadius = (size, curved) => Math.min(...size.filter((_, k) => curved[k])) / 2;

function tracePolygon(ctx, points) {
  ctx.beginPath();
  for (const {x, y} of points) ctx.lineTo(x, y);
  ctx.closePath();
}

/** Whether the eye sees the side of a polygon from which its corners go anticlockwise. */
const facesEye = ([a, b, c]) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x) < 0;

/** The container as it is at the scene's time. */
class RoundWall {
  constructor(scene, project) {
    const {box: {low, size, start, walls}, playback: {curved}, time} = scene;
    Object.assign(this, {scene, project, walls, side: walls[0]});
    this.centre = low.map((x, k) => x + size[k] / 2);
    this.radius = inscribedRadius(size, curved) + scene.displacement(0);
    this.turned = this.side.turned + this.side.angularVelocity * (time - start);
  }

  /** The point at an angle about z, which turns with the wall, at a height and off the axis. */
  point(angle, z, radius = this.radius) {
    const turned = angle + this.turned;
    return [
      this.centre[0] + radius * Math.cos(turned), this.centre[1] + radius * Math.sin(turned), z
    ];
  }

  /** The points that `at(angle)` gives over a whole turn. */
  static loop(at, steps = ROUND_STEPS) {
    return Array.from({length: steps}, (_, k) => at(2 * Math.PI * k / steps));
  }

  /** A circle about the axis, on the canvas. */
  ring(z) { return RoundWall.loop((angle) => this.project(this.point(angle, z))); }

  /** Paints what lies behind the gas, or with `near` the lines in front of it. */
  paint(ctx, near) {
    const {flat, playback} = this.scene;
    ctx.strokeStyle = `rgba(160, 180, 220, ${near ? 0.4 : 0.25})`;
    ctx.lineWidth = window.devicePixelRatio;
    if (flat) return near ? undefined : this.paintCircle(ctx);
    return playback.curved[2] ? this.paintSphere(ctx, near) : this.paintCylinder(ctx, near);
  }

  static strokeLines(ctx, lines) {
    ctx.beginPath();
    for (const [from, to] of lines) {
      ctx.moveTo(from.x, from.y);
      ctx.lineTo(to.x, to.y);
    }
    ctx.stroke();
  }

  /** One that turns has ticks to show it. */
  paintCircle(ctx) {
    const z = this.centre[2];
    ctx.strokeStyle = this.side.moves ? MOVING_FILL(1) : '#a0b4dc';
    ctx.lineWidth *= 2;
    tracePolygon(ctx, this.ring(z));
    ctx.stroke();
    if (!this.side.angularVelocity) return;
    const tick =
        (angle) => [1, 1.04].map((out) => this.project(this.point(angle, z, out * this.radius)));
    RoundWall.strokeLines(ctx, RoundWall.loop(tick, 12));
  }

  /** Its outline, with circles of latitude and longitude. */
  paintSphere(ctx, near) {
    const {centre, radius, project} = this;
    const toEye = project.eye.map((x, k) => x - centre[k]);
    const away = Math.hypot(...toEye);
    const sight = normalized(toEye);
    if (!near) {
      // The lines of sight touch the sphere in a circle that is nearer than its centre.
      const across = perpendicular(sight);
      const up = crossed(sight, across);
      const width = radius * Math.sqrt(1 - (radius / away) ** 2);
      const rim = (angle) => project(centre.map(
          (x, k) => x + sight[k] * radius ** 2 / away +
              width * (across[k] * Math.cos(angle) + up[k] * Math.sin(angle))));
      tracePolygon(ctx, RoundWall.loop(rim));
      ctx.fillStyle = this.side.moves ? MOVING_FILL(0.2) : WALL_FILL(0.1);
      ctx.fill();
      ctx.stroke();
    }
    const on = (longitude, latitude) =>
        this.point(longitude, centre[2] + radius * Math.sin(latitude), radius * Math.cos(latitude));
    const circles = [-1, 0, 1].flatMap(
        (k) =>
            [RoundWall.loop((angle) => on(angle, k * Math.PI / 4)),
             RoundWall.loop((angle) => on(k * Math.PI / 3, angle)),
    ]);
    const isNear = (point) => dotted(point.map((x, k) => x - centre[k]), toEye) > radius ** 2;
    const lines = circles.flatMap((points) => points.map((point, k) => [point, points.at(k - 1)]))
                      .filter(([point]) => isNear(point) === near);
    ctx.strokeStyle = `rgba(160, 180, 220, ${near ? 0.25 : 0.14})`;
    RoundWall.strokeLines(ctx, lines.map((line) => line.map(project)));
  }

  /** Its ends are the faces 4 and 5. The side has its outline, and ribs if it turns. */
  paintCylinder(ctx, near) {
    const {scene, side} = this;
    const [low, high] = [4, 5].map((face) => this.ring(scene.facePlace(face)));
    const strips = low.map((_, k) => [low.at(k - 1), low[k], high[k], high.at(k - 1)]);
    const seen = strips.map(facesEye);
    if (!near) {
      ctx.beginPath();
      for (const strip of strips.filter((_, k) => !seen[k]))
        strip.forEach(({x, y}, n) => ctx[n ? 'lineTo' : 'moveTo'](x, y));
      ctx.fillStyle = side.moves ? MOVING_FILL(0.2) : WALL_FILL(0.09);
      ctx.fill();
    }
    const lines = [];
    [[...low].reverse(), high].forEach((ring, end) => {
      const shown = facesEye([0, 1, 2].map((k) => ring[k * ROUND_STEPS / 3]));
      if (!near && !shown && !scene.playback.periodic[2]) {
        tracePolygon(ctx, ring);
        ctx.fillStyle = this.walls[4 + end].moves ? MOVING_FILL(0.25) : WALL_FILL(0.14);
        ctx.fill();
      }
      lines.push(...strips.filter((_, k) => (shown || seen[k]) === near)
                     .map((strip) => strip.slice(2 * end, 2 * end + 2)));
    });
    strips.forEach(([bottom, , , top], k) => {
      const outline = seen[k] !== seen.at(k - 1);
      const rib = side.angularVelocity && k % (ROUND_STEPS / 8) === 0;
      if (outline ? near : rib && seen[k] === near) lines.push([bottom, top]);
    });
    RoundWall.strokeLines(ctx, lines);
  }
}
