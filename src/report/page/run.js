// The page of one run: the player, with the plots that follow it, and then the rest.

class Player {
  constructor(playback) {
    // The whole run comes last, and is what a reader expects, if it has frames to play.
    const first = playback.clips.at(-1).frames.length > 2 ? playback.clips.length - 1 : 0;
    Object.assign(
        this, {playback, clip: playback.clips[first], position: 0, playing: false, pending: false});
    this.scene = new Scene(byId('scene'), playback);
    this.followers = [];
    this.scene.listen(() => this.request());
    new ResizeObserver(() => this.request()).observe(byId('scene'));

    const span = ({frames}) => [0, -1].map((k) => numberText(frames.at(k).time, 3)).join(' to ');
    fillSelect(byId('clip'), playback.clips.map((clip) => `${clip.name} (t = ${span(clip)})`));
    byId('clip').value = first;
    byId('clip-choice').hidden = playback.clips.length < 2;
    byId('clip').onchange = ({target}) => {
      this.clip = playback.clips[target.value];
      this.seek(0);
    };
    byId('play').onclick = () => this.play(!this.playing);
    byId('scrub').oninput = ({target}) => {
      this.play(false);
      this.seek(Number(target.value));
    };
    for (const id of ['colour', 'spins', 'axes']) byId(id).onchange = () => this.restyle();
    for (const label of document.querySelectorAll('.rotors')) {
      label.hidden = !playback.species.some((species) => species.turns && species.shown > 0);
    }
    byId('spins').checked = this.scene.kinds.length === 1;
    byId('fullscreen').onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : byId('player').requestFullscreen();
    byId('save-scene').onclick = () => this.savePicture();
    this.restyle();
  }

  get frame() { return this.clip.frames[Math.floor(this.position)]; }

  /** The counts of histogram k in the frame on show. */
  counts(k) {
    const counts = DATA.histograms[k].pooled.map(() => 0);
    const filled = this.frame.counts[k];
    for (let n = 0; n < filled.length; n += 2) counts[filled[n]] = filled[n + 1];
    return counts;
  }

  restyle() {
    const {scene} = this;
    Object.assign(scene, {
      byEnergy: byId('colour').value === 'energy',
      spins: byId('spins').checked,
      axes: byId('axes').checked
    });
    this.request();
  }

  /** What the colours in the view mean: each entry is a list of colours and a text. */
  get key() {
    const {scene, frame} = this;
    const energies = [1 / 4, 4].map((times) => numberText(times * frame.meanEnergy, 2));
    const species = this.playback.species.slice(0, PALETTE.length).flatMap(
        ({name, shown, count}, s) => count ?
            [[[colourOf(s)], shown < count ? `${name} (${shown} of ${count} shown)` : name]] :
            []);
    const marks =
        Object.entries(MARKS).filter(([name]) => name === 'spin' ? scene.spins : scene.axes);
    return [
      ...(scene.byEnergy ? [[ENERGY_RAMP, `energy, ${energies.join(' to ')}`]] : species),
      ...marks.map(([name, colour]) => [[colour], name]),
    ];
  }

  showKey() {
    const swatch = (colour) => element('i', {style: `background: ${colour}`});
    byId('key').replaceChildren(
        ...this.key.map(([colours, text]) => element('li', {}, ...colours.map(swatch), ' ', text)));
  }

  savePicture() {
    const ratio = 3;
    const time = byId('clock').textContent;
    this.scene.paint(ratio);
    const ctx = byId('scene').getContext('2d');
    ctx.save();
    ctx.scale(ratio, ratio);
    Object.assign(ctx, {font: FONT, textBaseline: 'middle'});
    [[[], time], ...this.key].forEach(([colours, text], row) => {
      colours.forEach((colour, k) => {
        ctx.fillStyle = colour;
        ctx.fillRect(16 + 11 * k, 16 + 19 * row, 11, 11);
      });
      ctx.fillStyle = '#d5dcea';
      ctx.fillText(text, 16 + 11 * colours.length + (row ? 7 : 0), 22 + 19 * row);
    });
    ctx.restore();
    download(`gas ${time}.png`, byId('scene').toDataURL());
    this.request();
  }

  play(playing) {
    this.playing = playing;
    this.lastTick = performance.now();
    byId('play').textContent = playing ? 'Pause' : 'Play';
    this.request();
  }

  seek(position) {
    this.position = position;
    this.request();
  }

  request() {
    if (!this.pending) requestAnimationFrame(() => this.tick());
    this.pending = true;
  }

  tick() {
    this.pending = false;
    const {frames, smooth} = this.clip;
    if (this.playing) {
      const now = performance.now();
      const perSecond = (smooth ? clamp(frames.length / 40, 6, 60) : 5) * byId('speed').value;
      this.position =
          (this.position + Math.min(now - this.lastTick, 250) / 1000 * perSecond) % frames.length;
      this.lastTick = now;
      this.request();
    }
    const {frame} = this;
    const next = frames[Math.floor(this.position) + 1] ?? frame;
    const share = smooth ? this.position % 1 : 0;
    const time = frame.time + share * (next.time - frame.time);
    this.scene.place(frame, next, share);
    this.scene.paint();
    this.showKey();
    Object.assign(byId('scrub'), {max: frames.length - 1, value: Math.floor(this.position)});
    byId('clock').textContent = `t = ${numberText(time, 4)}`;
    if (frame !== this.followed) this.followers.forEach((follow) => follow(frame.time));
    this.followed = frame;
  }
}

function showRun() {
  const plots = DATA.plots.map(withTheoriesPaired);
  const figures = [];
  let player = null;
  if (DATA.playback.clips.length > 0) {
    byId('stage').hidden = false;
    player = new Player(DATA.playback);
    const energies = EnergyFigure.make(byId('beside'), DATA.histograms, (k) => player.counts(k));
    const first = plots.shift();
    const temperatures = new Figure(byId('beside'), () => first);
    player.followers.push(() => energies.refresh(), (time) => temperatures.mark(time));
    figures.push(energies, temperatures);
  } else {
    figures.push(EnergyFigure.make(byId('plots'), DATA.histograms));
  }
  figures.push(...plots.map((plot) => new Figure(byId('plots'), () => plot)));
  byId('tables').append(resultsTable(DATA.results));
  if (DATA.fits) {
    byId('tables').append(table(
        [
          ['energy distribution', ''], ['KS distance', 'number'], ['p', 'number'],
          ['fitted temperature', 'number']
        ],
        DATA.fits.map(
            (fit) =>
                [fit.label, numberText(fit.distance ?? NaN, 2), numberText(fit.p ?? NaN, 2),
                 fit.temperature])));
  }
  return {player, figures};
}
