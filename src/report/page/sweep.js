// An ensemble's estimates along its sweep: a plot of each against a swept key, and the table of
// points.

/**
 * A swept key in words: its last part, and as many more as tell it from the other keys. One
 * inside a stage says which.
 */
function keyText(key) {
  const tail = (dotted, parts) => {
    const [, stage, inner] = dotted.replaceAll('"', '').match(/^(stage\.\d+\.)?(.*)/s);
    const words = [stage?.replace(/\.(\d+)\./, ' $1'), ...inner.split('.').slice(-parts)];
    return words.filter(Boolean).join(': ').replaceAll('_', ' ');
  };
  const others = DATA.keys.filter((other) => other !== key);
  let parts = 1;
  while (parts < 9 && others.some((other) => tail(other, parts) === tail(key, parts))) ++parts;
  return tail(key, parts);
}

const valuesOf = (k) => [...new Set(DATA.points.map((point) => point.values[k]))];

const KEY_DIGITS = [];

/** The value of key k at a point, with the digits that tell it from the key's other values. */
function valueText(point, k) {
  const value = point.values[k];
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return String(value);
  return numberText(value, KEY_DIGITS[k] ??= digitsToTell(valuesOf(k).filter(Number.isFinite), 6));
}

/** The values of a point's swept keys, of all or of those with the indices `keys`. */
function pointText(point, keys = [...DATA.keys.keys()]) {
  return keys.map((k) => `${keyText(DATA.keys[k])} = ${valueText(point, k)}`).join(', ');
}

/** A point with the results of the stage that the reader has picked, if it has stages. */
const inStage = (point) =>
    point.stages ? point.stages[byId('swept-stage').value] ?? {results: []} : point;

/** One row of each result that any point has: first those that the study was run for. */
function sweptResults() {
  const rows = new Map(
      DATA.points.flatMap((point) => inStage(point).results.map((row) => [row.label, row])));
  const rank = ({label, targeted, heading}) => targeted ? 0 :
      heading                                           ? 1 :
      label.startsWith('pressure tensor')               ? 4 :
      label === 'temperature'                           ? 3 :
                                                          2;
  return [...rows.values()].sort((a, b) => rank(a) - rank(b));
}

/**
 * The theory of one source beside `rows`: its `lines`, and a mark at each point that none of them
 * reaches. A y of null parts them.
 */
function theoryCurve(source, rows, lines) {
  const own = lines.filter((line) => line.source === source);
  const known = rows.filter((row) => row.source === source);
  const marks = known.filter((row) => !own.some(({x}) => x[0] <= row.x && row.x <= x.at(-1)))
                    .map((row) => ({x: [row.x], y: [row.theory]}));
  const pieces = [...own, ...marks].sort((a, b) => a.x[0] - b.x[0]);
  return {
    style: 'theory',
    x: pieces.flatMap(({x}) => [x[0], ...x]).slice(1),
    y: pieces.flatMap(({y}) => [null, ...y]).slice(1),
    extent: known.map((row) => row.theory),
  };
}

/** One estimate against key k, with a curve for each combination of the other keys. */
function estimatePlot(label, k) {
  const {freeKeys, theory} = DATA.axes[k];
  const numeric = valuesOf(k).every((value) => typeof value === 'number');
  const categories =
      numeric ? undefined : [...new Set(DATA.points.map((point) => valueText(point, k)))];
  // Every curve has its place, so that it has one colour in all plots.
  const groups =
      new Map(DATA.points.map((point) => [pointText(point, freeKeys), {rows: [], lines: []}]));
  const groupOf = (point) => groups.get(pointText(point, freeKeys));
  for (const point of DATA.points) {
    const result = resultOf(inStage(point), label);
    const x = numeric ? point.values[k] : categories.indexOf(valueText(point, k));
    if (result) groupOf(point).rows.push({...result, x});
  }
  for (const line of theory) {
    const point = DATA.points[line.point];
    const isLast = inStage(point) === (point.stages?.at(-1) ?? point);
    if (line.label === label && isLast) groupOf(point).lines.push(line);
  }
  const sourcesOf = ({rows, lines}) =>
      [...rows, ...lines].map(({source}) => source).filter(Boolean);
  const sources = [...new Set([...groups.values()].flatMap(sourcesOf))];
  const curves = [...groups].flatMap(([name, group], colour) => {
    const rows = group.rows.sort((a, b) => a.x - b.x);
    if (rows.length === 0) return [];
    const column = (field) => rows.map((row) => row[field]);
    const measured = {
      label: name || 'measured',
      colour,
      style: 'points',
      x: column('x'),
      y: column('mean'),
      error: column('error'),
      warnings: column('warning'),
      bounds: column('bound'),
    };
    const theories = [...new Set(sourcesOf(group))].map((source) => ({
      ...theoryCurve(source, rows, group.lines),
      label: `theory: ${[source, name].filter(Boolean).join(', ')}`,
      of: measured.label,
      colour,
      tinted: groups.size > 1,
      variant: sources.indexOf(source),
    }));
    return [measured, ...theories];
  });
  const stage = byId('swept-stage').value;
  const given =
      curves.some(({style, y}) => style === 'points' && y.some((value) => value !== null));
  return {
    title: label.includes(': ') ? label : label[0].toUpperCase() + label.slice(1),
    caption: `against ${keyText(DATA.keys[k])}${stage ? `, measured in stage ${stage}` : ''}`,
    stamp: given ? '' : 'withheld at every point',
    xLabel: keyText(DATA.keys[k]),
    yLabel: label.split(': ').pop(),
    xValues: numeric ? valuesOf(k) : [],
    curves: theoriesLast(curves),
    categories
  };
}

/** A row for each point, with the study's headline results and their theory. */
function pointsTable() {
  const occurs = (test) => DATA.points.some(test);
  const counts =
      ['replicas', 'missing', 'failed'].filter((name) => occurs((point) => point[name] > 0));
  const headlines = sweptResults().filter(
      ({label, heading}) => heading &&
          occurs((point) => ![0, undefined].includes(resultOf(inStage(point), label)?.mean)));
  const footnotes = new Footnotes();
  const cell = (result) => result ? [...footnotes.cell(result), theoryLine(result)] : '';
  const rows = DATA.points.map((point) => [
    ...DATA.keys.map((_, k) => valueText(point, k)),
    ...headlines.map(({label}) => cell(resultOf(inStage(point), label))),
    ...counts.map((name) => String(point[name])),
  ]);
  const headings = [...DATA.keys.map(keyText), ...headlines.map(({label}) => label), ...counts];
  const columns = headings.map((heading) => [heading, 'number']);
  const stage = byId('swept-stage').value;
  return scrollingCard(table(columns, rows, stage && `stage ${stage}`), footnotes.list);
}

/** Keeps its figures in `page.estimates`. */
function showSweep(page, stages) {
  byId('sweep').hidden = false;
  const against = fillSelect(byId('against'), DATA.keys.map(keyText));
  const variety = DATA.keys.map((_, k) => valuesOf(k).length);
  against.value = variety.lastIndexOf(Math.max(...variety));
  against.onchange = () => page.estimates.forEach((figure) => figure.refresh());
  const show = () => {
    byId('points').replaceChildren(pointsTable());
    page.estimates.forEach((figure) => figure.remove());
    // A compression has no mean of most things, which would make a page of empty plots.
    const isKnown = ({label}) => DATA.points.map(inStage).some(
        (part) => part.compresses ? resultOf(part, label)?.mean != null : resultOf(part, label));
    const plotOf = (label) => estimatePlot(label, Number(against.value));
    page.estimates = sweptResults().filter(isKnown).slice(0, 60).map(
        ({label}) => new Figure(byId('estimates'), () => plotOf(label)));
  };
  if (stages) stageMenu('swept-stage', stages).onchange = show;
  show();
}
