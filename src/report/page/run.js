// The page of one run: the player, with the plots that follow it, and then the rest.

class Player {
  constructor(playback) {
    // The whole run comes last, and is what a reader expects, if it has frames to play.
    const first = playback.clips.at(-1).frames.length > 2 ? playback.clips.length - 1 : 0;
    Object.assign(
        this, {playback, clip: playback.clips[first], position: 0, playing: false, pending: false});
    this.scene = new Scene(byId('scene'), playback, () => this.request());
    this.followers = [];
    this.digits = Math.max(
        ...playback.clips.map(({frames}) => digitsToTell(frames.map(({time}) => time), 4)));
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
    for (const id of ['colour', 'spins', 'axes', 'clear']) byId(id).onchange = () => this.restyle();
    byId('marks').hidden = !playback.species.some((species) => species.turns && species.shown > 0);
    byId('clear-choice').hidden = this.scene.flat || this.scene.fixed.length === 0;
    if (!playback.species.some(({scales, fixed}) => scales && !fixed)) byId('by-size').remove();
    byId('spins').checked = this.scene.moving === 1;
    byId('fullscreen').onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : byId('player').requestFullscreen();
    byId('reset-view').onclick = () => this.scene.resetView();
    byId('save-scene').onclick = () => this.savePicture();
    this.restyle();
  }

  get frame() { return this.clip.frames[Math.floor(this.position)]; }

  timeText(time) { return `t = ${numberText(time, this.digits)}`; }

  /** The stage on show, if the run has any. */
  get stage() { return DATA.stages?.[this.frame.stage ?? 0]; }

  get histograms() { return (this.stage ?? DATA).histograms ?? []; }

  /** The counts of histogram k in the frame on show. */
  counts(k) {
    const counts = this.histograms[k]?.pooled.map(() => 0) ?? [];
    const filled = this.frame.counts[k] ?? [];
    for (let n = 0; n < filled.length; n += 2) counts[filled[n]] = filled[n + 1];
    return counts;
  }

  restyle() {
    const {scene} = this;
    Object.assign(scene, {
      colouring: byId('colour').value,
      spins: byId('spins').checked,
      axes: byId('axes').checked,
      clear: byId('clear').checked
    });
    this.request();
  }

  /** What the colours in the view mean: each entry is a list of colours and a text. */
  get key() {
    const {scene, frame, stage} = this;
    const energies = [1 / 4, 4].map((times) => numberText(times * frame.meanEnergy, 2));
    const entry = ({name, shown, count, fixed, axle}, s) => {
      const remarks = [
        fixed && 'fixed', axle && 'on an axle', shown < count && `${shown} of ${count} shown`
      ].filter(Boolean).join(', ');
      return [[fixed ? FIXED_PALETTE[s] : colourOf(s)], remarks ? `${name} (${remarks})` : name];
    };
    const named = (test) =>
        this.playback.species.slice(0, PALETTE.length)
            .flatMap((kind, s) => kind.count && test(kind) ? [entry(kind, s)] : []);
    const [species, fixed] = [named(() => true), named((kind) => kind.fixed)];
    const unnamed = this.playback.species.slice(PALETTE.length).filter(({count}) => count).length;
    if (unnamed > 0) species.push([[], `and ${unnamed} more species, in the same colours`]);
    const marks =
        Object.entries(MARKS).filter(([name]) => name === 'spin' ? scene.spins : scene.axes);
    const scales = scene.scaleRange.map((scale) => numberText(scale, 3));
    return [
      ...(stage ? [[[], stageText(stage)]] : []),
      ...{
        species,
        energy: [[ENERGY_RAMP, `energy, ${energies.join(' to ')}`], ...fixed],
        size: [[ENERGY_RAMP, `scale, ${scales.join(' to ')}`], ...fixed],
      }[scene.colouring],
      ...marks.map(([name, colour]) => [[colour], name]),
    ];
  }

  showKey() {
    const swatch = (colour) => element('i', {style: `background: ${colour}`});
    byId('key').replaceChildren(
        ...this.key.map(([colours, text]) => element('li', {}, ...colours.map(swatch), ' ', text)));
  }

  savePicture() {
    const {scene} = this;
    const [width, height, ratio] = [scene.canvas.clientWidth, scene.canvas.clientHeight, 3];
    const time = byId('clock').textContent;
    const sample = (colours) => (ctx, [across, down]) => colours.forEach((colour, k) => {
      ctx.fillStyle = colour;
      ctx.fillRect(
          across + SAMPLE_WIDTH * k / colours.length, down - 5, SAMPLE_WIDTH / colours.length, 10);
    });
    scene.paint(ratio);
    savePicture(`gas ${time}`, {
      width,
      height,
      ratio,
      paper: `rgb(${NIGHT})`,
      ink: 'white',
      paint: (ctx) => ctx.drawImage(scene.canvas, 0, 0, width, height),
      key: [
        {label: time}, ...this.key.map(([colours, label]) => ({label, sample: sample(colours)}))
      ],
    });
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
    byId('clock').textContent = this.timeText(time);
    if (frame !== this.followed) this.followers.forEach((follow) => follow(frame.time));
    this.followed = frame;
  }
}

/** The plots and tables of a run or of one stage. The player may have taken its histograms. */
function showMeasurements({plots, histograms = [], results, notes, fits}, caption) {
  const figures = plots.map((plot) => new Figure(byId('plots'), () => ({...plot, caption})));
  if (histograms.length > 0) figures.push(energyFigure(byId('plots'), histograms, {caption}));
  byId('tables').replaceChildren(
      resultsTable(results, caption, notes), ...(fits ? [fitsTable(fits)] : []));
  return figures;
}

function showRun() {
  const {stages} = DATA;
  const plots =
      DATA.plots.map((plot) => stages ? withStages(plot, stages) : withTheoriesPaired(plot));
  const page = {player: null, figures: [], stageFigures: []};
  if (DATA.playback.clips.length > 0) {
    byId('stage').hidden = false;
    const player = page.player = new Player(DATA.playback);
    const histograms = (stages ?? [DATA]).flatMap((part) => part.histograms ?? []);
    const energies = energyFigure(byId('beside'), histograms, {player});
    const [first] = plots.splice(plots.findIndex(({xLabel}) => xLabel === 'time'), 1);
    const temperatures = new Figure(byId('beside'), () => first);
    player.followers.push(() => energies.refresh(), (time) => temperatures.mark(time));
    page.figures.push(energies, temperatures);
  } else if (!stages) {
    page.figures.push(energyFigure(byId('plots'), DATA.histograms, {}));
  }
  if (!stages) {
    page.figures.push(...showMeasurements({plots, results: DATA.results, fits: DATA.fits}));
    return page;
  }
  byId('course').hidden = false;
  byId('stages').append(stagesTable(stages));
  page.figures.push(...plots.map((plot) => new Figure(byId('course-plots'), () => plot)));
  const menu = stageMenu('shown-stage', stages, (stage) => stage.plots);
  menu.onchange = () => {
    const stage = stages[menu.value];
    page.stageFigures.forEach((figure) => figure.remove());
    page.stageFigures = showMeasurements(
        {...stage, plots: stage.plots.map(withTheoriesPaired)}, `stage ${stage.name}`);
  };
  menu.onchange();
  return page;
}
