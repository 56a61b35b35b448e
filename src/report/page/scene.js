// The gas in its container, in perspective. Lengths are in units of about the radius of the space
// that the container ever takes, and count from its centre.

/** Per body: centre, energy shade, axis, roll axis and spin. */
const STRIDE = 13;
const MARKS = {
  spin: '#ffffff',
  axis: '#ff6b7d',
  roll: '#6fe39b',
  yaw: '#7db4ff'
};
/** An axle, and what a fixed body turns about, which has the colour of a wall that moves. */
const AXLE_MARKS = {
  free: '#e8edf7',
  driven: '#f0b45a'
};

const normalized = (v) => v.map((x) => x / (Math.hypot(...v) || 1));
const nearestImage = (share) => share - Math.round(share);
const crossed = (a, b) => [1, 2, 0].map((k) => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
const dotted = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const perpendicular = (v) => normalized(crossed(v, Math.abs(v[2]) < 0.7 ? [0, 0, 1] : [1, 0, 0]));
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** The sides of the space that a container takes, and the radius of a ball that holds it. */
function extentOf({size, curved, stages}) {
  if (!curved) return {sides: size, radius: Math.hypot(...size) / 2};
  const stroke = (face) => largest(stages.map(({walls}) => Math.abs(walls[face].amplitude)));
  const radius = inscribedRadius(size, curved) + stroke(0);
  const height = curved[2] ? 0 : size[2] / 2 + Math.max(stroke(4), stroke(5));
  return {
    sides: size.map((side, k) => curved[k] ? 2 * radius : side),
    radius: 1.06 * Math.hypot(radius, height)
  };
}

class Scene {
  /** `changed` follows each move of the camera. */
  constructor(canvas, playback, changed) {
    Object.assign(
        this, {canvas, playback, changed, colouring: 'species', spins: false, axes: false});
    const {sides, radius} = extentOf(playback);
    this.unit = radius;
    this.size = sides.map((side) => side / this.unit);
    this.flat = this.size[2] === 0;
    // Bodies reach out through a periodic face.
    const reach = largest(playback.species.map(
        ({reach, fixed, scales = [1]}) => fixed ? 0 : reach * largest(scales)));
    this.overhang = playback.periodic.includes(true) ? reach / this.unit : 0;
    this.time = 0;
    this.box = this.boxOf(playback.clips[0].frames[0]);
    // The bodies that move come first, and then the fixed ones.
    const each = (values) =>
        playback.species.flatMap((species, s) => species.fixed ? [] : values(species, s));
    const kinds = each(({shown}, s) => Array(shown).fill(s));
    const scales = each(({shown, scales}) => scales ?? Array(shown).fill(1));
    this.moving = kinds.length;
    this.scaleRange = [Math.min, Math.max].map((pick) => scales.reduce((a, b) => pick(a, b)));
    this.fixed = withImages(unpackFixed(playback, this.unit), playback, this.unit);
    this.kinds = kinds.concat(this.fixed.map(({kind}) => kind));
    this.scales = scales.concat(this.fixed.map(({scale}) => scale));
    this.bodies = new Float32Array(STRIDE * this.kinds.length);
    this.fixed.forEach(
        ({centre, axis = [], roll = []}, n) =>
            this.bodies.set([...centre, 0, ...axis, ...roll], STRIDE * (this.moving + n)));
    this.unpacked = new Map();
    this.resetView();
    this.listen();
  }

  resetView() {
    // A flat slab is best seen from above.
    const slant = this.size[2] < 0.3 ? 1.05 : 0.36;
    Object.assign(
        this, {zoom: 1}, this.flat ? {yaw: 0, pitch: Math.PI / 2} : {yaw: -0.55, pitch: slant});
    this.changed();
  }

  /** The box of a frame, with its walls at the middles of their strokes, and its stage's drives. */
  boxOf({stage = 0, corner = [0, 0, 0], size = this.playback.size}) {
    const {corner: origin, size: whole, stages} = this.playback;
    return {
      ...stages[stage],
      low: corner.map((x, k) => (x - origin[k] - whole[k] / 2) / this.unit),
      size: size.map((side) => side / this.unit),
    };
  }

  /** Reads a frame as playback.cpp packed it. */
  unpack(frame) {
    if (this.unpacked.has(frame)) return this.unpacked.get(frame);
    const text = atob(frame.bodies);
    let at = 0;
    const byte = () => text.charCodeAt(at++);
    const word = () => byte() | byte() << 8;
    const signed = this.playback.directionBytes === 1 ? () => (byte() << 24 >> 24) / 127 :
                                                        () => (word() << 16 >> 16) / 32767;
    const values = new Float32Array(STRIDE * this.moving);
    const {low, size, walls} = this.boxOf(frame);
    const {curved, species} = this.playback;
    const strokes = walls.map(({amplitude}) => Math.abs(amplitude) / this.unit);
    // On each axis, the lowest place of a wall and the room from there to the highest.
    const limits = size.map((side, k) => {
      if (!curved?.[k])
        return [low[k] - strokes[2 * k], side + strokes[2 * k] + strokes[2 * k + 1]];
      const radius = inscribedRadius(size, curved) + strokes[0];
      return [low[k] + side / 2 - radius, 2 * radius];
    });
    for (let i = 0; i < this.moving; ++i) {
      limits.forEach(([least, room], k) => values[STRIDE * i + k] = least + word() / 65535 * room);
      values[STRIDE * i + 3] = (byte() - 128) / 16;
      for (let k = 4; k < STRIDE && species[this.kinds[i]].turns; ++k)
        values[STRIDE * i + k] = signed();
    }
    if (this.unpacked.size > 3) this.unpacked.clear();
    this.unpacked.set(frame, values);
    return values;
  }

  /** Puts the bodies `share` of the way from one frame to the next. */
  place(frame, next, share) {
    const [from, to] = [this.unpack(frame), this.unpack(next)];
    this.time = frame.time + share * (next.time - frame.time);
    const [before, after] = [this.boxOf(frame), this.boxOf(next)];
    // A stage ends with a frame, so what lies between two frames is of the later one's stage. Its
    // walls may swing about other places, but only a box that resizes moves those on the way.
    this.box = {...share > 0 ? after : before};
    if (this.box.resizes) this.box.size = blend(before.size, after.size, share);
    const {low, size, sheared} = this.box;
    for (let n = 0; n < from.length; ++n) {
      const k = n % STRIDE;
      // Across a sheared boundary a body comes back elsewhere along x, so it jumps.
      if (k === 0 && sheared && Math.abs(to[n + 1] - from[n + 1]) > size[1] / 2) {
        this.bodies.set((share < 0.5 ? from : to).subarray(n, n + 2), n);
        ++n;
        continue;
      }
      if (k < (this.flat ? 2 : 3) && this.playback.periodic[k]) {
        // As shares of the edge, from its middle.
        const start = (from[n] - before.low[k]) / before.size[k] - 0.5;
        const end = (to[n] - after.low[k]) / after.size[k] - 0.5;
        const step = share * nearestImage(end - start);
        const now = share > 0 ? nearestImage(start + step) : start;
        this.bodies[n] = low[k] + size[k] * (now + 0.5);
      } else {
        this.bodies[n] = from[n] + share * (to[n] - from[n]);
      }
    }
    this.fixed.forEach(({axis, roll, axle, rate}, n) => {
      if (!rate) return;
      const angle = rate * (this.time - this.playback.fixed.time);
      this.bodies.set(
          [axis, roll].flatMap((vector) => turnedAbout(vector, axle, angle)),
          STRIDE * (this.moving + n) + 4);
    });
  }

  /**
   * A function from a point to its place on the canvas, its depth and its magnification. Its `eye`
   * is the point from which it looks.
   */
  camera() {
    const {width, height} = this.canvas;
    const [cy, sy, cp, sp] =
        [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    const eye = 4;
    const fit = this.flat ? 0.9 * Math.min(width / this.size[0], height / this.size[1]) :
                            0.49 * Math.min(width, height) / (1 + this.overhang / 2);
    const focal = fit * eye * this.zoom;
    // A box resizes about its corner, and would leave the middle of the view.
    const {low, size} = this.box;
    const follows = this.playback.stages.some(({resizes}) => resizes);
    const aim = low.map((x, k) => follows ? x + size[k] / 2 : 0);
    const project = (point) => {
      const [x, y, z] = [point[0] - aim[0], point[1] - aim[1], point[2] - aim[2]];
      const away = cy * y + sy * x;
      const depth = cp * away - sp * z;
      const scale = focal / (eye + depth);
      return {
        x: width / 2 + scale * (cy * x - sy * y),
        y: height / 2 - scale * (cp * z + sp * away),
        depth,
        scale
      };
    };
    project.eye = [cp * sy, cp * cy, -sp].map((ahead, k) => aim[k] - eye * ahead);
    return project;
  }

  /** A body's place among BODY_COLOURS. */
  colourOf(i) {
    if (i >= this.moving) return FIRST_FIXED_COLOUR + this.kinds[i] % PALETTE.length;
    if (this.colouring === 'species') return ENERGY_SHADES + this.kinds[i] % PALETTE.length;
    const [least, greatest] = this.scaleRange;
    const share = this.colouring === 'energy' ? (this.bodies[STRIDE * i + 3] + 2) / 4 :
                                                (this.scales[i] - least) / (greatest - least || 1);
    return clamp(Math.floor(share * ENERGY_SHADES), 0, ENERGY_SHADES - 1);
  }

  /** The balls, rods, lines and dots of the bodies from `first` up to `last`, in no order. */
  shapes(project, first = 0, last = this.kinds.length) {
    const shapes = [];
    const line = (from, to, colour, width, head) => {
      const [a, b] = [project(from), project(to)];
      shapes.push({a, b, depth: (a.depth + b.depth) / 2, colour, width: width * a.scale, head});
    };
    this.kinds.forEach((s, i) => {
      if (i < first || i >= last) return;
      const {turns, capsule, reach, sites, bonds} = this.playback.species[s];
      const vector = (k) => [0, 1, 2].map((n) => this.bodies[STRIDE * i + k + n]);
      const centre = vector(0);
      const unit = this.unit / this.scales[i];
      const along = (direction, length) => centre.map((x, k) => x + direction[k] * length / unit);
      const colour = this.colourOf(i);
      const ball = (point, radius) => {
        const large = i >= this.moving && radius > LARGE_RADIUS && !this.flat;
        const facets = large && ballFacets(this, project, point, radius, colour);
        if (facets)
          shapes.push(...facets);
        else
          shapes.push(Object.assign(project(point), {colour, radius}));
      };
      const axle = this.playback.species[s].axle ?? this.fixed[i - this.moving]?.axle;
      if (!turns && axle) {
        const radius = sites[0].radius / unit;
        shapes.push(...this.axleShapes(project, i, axle, [{point: centre, radius}]));
      }
      if (!turns) return ball(centre, sites[0].radius / unit);

      const axis = normalized(vector(4));
      const yaw = normalized(crossed(axis, vector(7)));
      const roll = crossed(yaw, axis);
      const ends =
          sites.map(({place: [x, y, z], radius}) => ({
                      point: along(axis.map((part, k) => x * roll[k] + y * yaw[k] + z * part), 1),
                      radius: radius / unit
                    }));
      const thin = Math.min(...ends.map(({radius}) => radius));
      for (const {point, radius} of capsule ? [] : ends) ball(point, radius);
      for (const [from, to] of bonds.map((bond) => bond.map((end) => ends[end]))) {
        const length = distance(from.point, to.point);
        const at = (share) => blend(from.point, to.point, share);
        if (capsule) {
          shapes.push(...this.rodPieces(project, at, {colour, radius: thin}));
        } else if (length > from.radius + to.radius) {
          line(at(from.radius / length), at(1 - to.radius / length), '#aeb8cb', 0.3 * thin);
        }
      }
      if (axle) {
        const solid = capsule ? [...ends, {point: centre, radius: thin}] : ends;
        shapes.push(...this.axleShapes(project, i, axle, solid));
      }
      if (i >= this.moving) return;
      // An arrow goes in pieces, so that an end can hide just the part that is inside or behind it.
      const pieces = this.moving <= 100 ? 24 : 1;
      const arrow = (direction, length, mark) => {
        for (let k = 0; k < pieces; ++k) {
          const [from, to] = [k, k + 1].map((n) => along(direction, length * n / pieces));
          if (!ends.some(({point, radius}) => distance(point, to) < radius)) {
            line(from, to, mark, 0.07 * thin, k + 1 === pieces);
          }
        }
      };
      if (this.spins) arrow(vector(10), 5 * reach, MARKS.spin);
      if (!this.axes) return;
      arrow(axis, 1.4 * reach, MARKS.axis);
      arrow(roll, 0.9 * reach, MARKS.roll);
      arrow(yaw, 0.9 * reach, MARKS.yaw);
    });
    return shapes;
  }

  /**
   * The axle of a body, where it stands out of the `balls`; in a plane, a pin. A fixed sphere that
   * turns has spots to show it.
   */
  axleShapes(project, i, axle, balls) {
    const {reach, turns} = this.playback.species[this.kinds[i]];
    const colour = i < this.moving ? AXLE_MARKS.free : AXLE_MARKS.driven;
    const [centre, roll] = [0, 7].map((k) => [0, 1, 2].map((n) => this.bodies[STRIDE * i + k + n]));
    const along = (direction, length) => centre.map((x, k) => x + direction[k] * length);
    const thick = largest(balls.map(({radius}) => radius));
    const width = Math.min(0.3 * thick, 0.015);
    const dot = (point) => {
      const place = project(point);
      return {...place, depth: this.flat ? -2 : place.depth, colour, dot: width * place.scale};
    };
    const spot = (angle) =>
        dot(along(turnedAbout(roll, axle, angle), thick * (this.flat ? 0.75 : 1)));
    const spots = turns || i < this.moving ? [] : RoundWall.loop(spot, 3);
    if (this.flat) return [dot(centre), ...spots];
    const length = thick + 0.6 * reach * this.scales[i] / this.unit;
    const pieces = this.playback.species[this.kinds[i]].shown <= 100 ? 32 : 6;
    const at = (k) => along(axle, length * (2 * k / pieces - 1));
    const isInside = (k) => balls.some(({point, radius}) => distance(point, at(k + 0.5)) < radius);
    return spots.concat([...Array(pieces).keys()].filter((k) => !isInside(k)).map((k) => {
      const [a, b] = [project(at(k)), project(at(k + 1))];
      return {a, b, depth: (a.depth + b.depth) / 2, colour, width: width * a.scale};
    }));
  }

  /**
   * A capsule in pieces, so that each lies at about one depth. `at(share)` is a point along it. One
   * that is seen nearly end on is all in front of what it overlaps, or all behind, and stays whole.
   */
  rodPieces(project, at, look) {
    const [first, middle, last] = [0, 0.5, 1].map((share) => project(at(share)));
    const radii = Math.hypot(last.x - first.x, last.y - first.y) / (look.radius * middle.scale);
    const count = this.kinds.length > 2000 ? 1 : clamp(Math.ceil(radii / 3), 1, 8);
    return Array.from({length: count}, (_, k) => {
      const [a, b] = [k, k + 1].map((n) => project(at(n / count)));
      const caps = [k === 0, k === count - 1];
      return {...look, a, b, caps, middle, depth: (a.depth + b.depth) / 2};
    });
  }

  /** How far a wall is now from the middle of its stroke. */
  displacement(face) {
    const {start, walls: {[face]: {amplitude, frequency, phase}}} = this.box;
    return amplitude / this.unit * Math.sin(2 * Math.PI * frequency * (this.time - start) + phase);
  }

  /** Where a face is now, along its axis. */
  facePlace(face) {
    const {low, size} = this.box;
    return low[face >> 1] + face % 2 * size[face >> 1] + this.displacement(face);
  }

  /** The edge of a plane's container, on the canvas. */
  outline(project) {
    if (this.playback.curved) return new RoundWall(this, project).ring(0);
    return [[0, 2], [1, 2], [1, 3], [0, 3]].map(
        ([x, y]) => project([this.facePlace(x), this.facePlace(y), 0]));
  }

  /** Paints the far walls and edges, or with `near` the edges in front of the gas. */
  paintBox(ctx, project, near) {
    if (this.playback.curved) return new RoundWall(this, project).paint(ctx, near);
    for (let face = 0; face < 6; ++face) {
      const k = face >> 1;
      const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([u, v]) => {
        const signs = [];
        [signs[k], signs[(k + 1) % 3], signs[(k + 2) % 3]] = face % 2 ? [1, u, v] : [-1, v, u];
        return project(signs.map((sign, n) => this.facePlace(2 * n + (sign > 0))));
      });
      if (this.flat ? near || k === 2 : facesEye(corners) !== near) continue;
      tracePolygon(ctx, corners);
      ctx.fillStyle =
          this.box.walls[face].moves ? MOVING_FILL(0.25) : WALL_FILL([0.07, 0.1, 0.14][k]);
      if (!near && !this.playback.periodic[k]) ctx.fill();
      ctx.strokeStyle = `rgba(160, 180, 220, ${near ? 0.4 : 0.25})`;
      ctx.lineWidth = window.devicePixelRatio;
      // In a plane a wall is a line, drawn bolder than a periodic edge.
      if (this.flat && !this.playback.periodic[k]) {
        ctx.strokeStyle = this.box.walls[face].moves ? MOVING_FILL(1) : '#a0b4dc';
        ctx.lineWidth *= 2;
      }
      ctx.stroke();
    }
  }

  static paintLine(ctx, {a, b, colour, width, head}) {
    ctx.strokeStyle = ctx.fillStyle = colour;
    ctx.lineWidth = Math.max(width, 0.7);
    ctx.beginPath();
    ctx.moveTo(a.x, a.y);
    ctx.lineTo(b.x, b.y);
    ctx.stroke();
    if (!head) return;
    const angle = Math.atan2(b.y - a.y, b.x - a.x);
    ctx.beginPath();
    for (const turn of [0, 2.2, -2.2]) {
      ctx.lineTo(
          b.x + 2.8 * width * Math.cos(angle + turn), b.y + 2.8 * width * Math.sin(angle + turn));
    }
    ctx.fill();
  }

  paint(ratio = window.devicePixelRatio) {
    const {canvas} = this;
    const [width, height] =
        [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    const ctx = canvas.getContext('2d');
    ctx.fillStyle = `rgb(${NIGHT})`;
    ctx.fillRect(0, 0, width, height);
    ctx.lineCap = 'round';
    const project = this.camera();
    // In a plane, the fixed bodies are cut off at the container's edge.
    const cut = this.flat && this.fixed.length > 0;
    if (cut) {
      ctx.save();
      tracePolygon(ctx, this.outline(project));
      ctx.clip();
      this.paintShapes(ctx, this.shapes(project, this.moving), ratio);
      ctx.restore();
    }
    this.paintBox(ctx, project, false);
    this.paintShapes(ctx, this.shapes(project, 0, cut ? this.moving : undefined), ratio);
    this.paintBox(ctx, project, true);
  }

  /** From back to front. */
  paintShapes(ctx, shapes, ratio) {
    const hazy = this.kinds.length > 20 && !this.flat;
    for (const shape of shapes.sort((a, b) => b.depth - a.depth)) {
      if (shape.depth < -3.5) continue;  // a long arrow may pass behind the eye
      // A rod is painted in many layers.
      const faint = this.clear && shape.colour >= FIRST_FIXED_COLOUR;
      if (this.clear) ctx.globalAlpha = faint ? (shape.caps ? 0.03 : 0.12) : 1;
      if (shape.corners) {
        paintFacet(ctx, shape);
        continue;
      }
      if (shape.dot) {
        ctx.beginPath();
        ctx.arc(shape.x, shape.y, Math.max(shape.dot, ratio), 0, 2 * Math.PI);
        ctx.fillStyle = shape.colour;
        ctx.fill();
        continue;
      }
      if (shape.a && !shape.caps) {
        Scene.paintLine(ctx, shape);
        continue;
      }
      // The pieces of a rod share one haze.
      const depth = hazy ?
          clamp(
              Math.floor(((shape.middle ?? shape).depth + 0.6) / 1.4 * DEPTH_SHADES), 0,
              DEPTH_SHADES - 1) :
          0;
      if (shape.caps) {
        paintRod(ctx, shape, depth);
        continue;
      }
      const radius = Math.max(shape.radius * shape.scale, 0.8 * ratio);
      ctx.drawImage(
          ballSprite(shape.colour, depth, 2 * radius), shape.x - radius, shape.y - radius,
          2 * radius, 2 * radius);
    }
    ctx.globalAlpha = 1;
  }

  /** Lets the pointer, a pinch, the wheel and the keys move the camera. */
  listen() {
    const {canvas} = this;
    const move = (across, down, closer) => {
      this.yaw += across;
      this.pitch = clamp(this.pitch + down, -Math.PI / 2, Math.PI / 2);
      this.zoom = clamp(this.zoom * closer, 0.4, 60);
      this.changed();
    };
    const held = new Map();
    canvas.onpointerdown = (event) => {
      held.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const last = held.get(event.pointerId);
      if (!last) return;
      held.set(event.pointerId, event);
      const other = [...held.values()].find((finger) => finger !== event);
      const gap = (finger) =>
          Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) + 1;
      if (other) return move(0, 0, gap(event) / gap(last));
      move((event.clientX - last.clientX) / 150, (event.clientY - last.clientY) / 150, 1);
    };
    canvas.addEventListener('wheel', (event) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      move(0, 0, Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
    }, {passive: false});
    const reset = canvas.ondblclick = () => this.resetView();
    onKeys(canvas, {
      '0': reset,
      Escape: reset,
      ArrowLeft: () => move(-0.1, 0, 1),
      ArrowRight: () => move(0.1, 0, 1),
      ArrowUp: () => move(0, -0.1, 1),
      ArrowDown: () => move(0, 0.1, 1),
      '+': () => move(0, 0, 1.2),
      '-': () => move(0, 0, 1 / 1.2),
    });
  }
}
