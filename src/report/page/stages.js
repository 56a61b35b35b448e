// The stages of an experiment: their table, their marks on a plot, and the menu that picks one.
// A stage is {name, change, start, time, averagedFrom, packing, compresses, notes, results}. Unless
// it was thinned, it has plots and histograms too, as a run without stages has.

/** A plot over the whole run, with the stages marked if it is against time. */
function withStages(plot, stages) {
  const brief = (change) =>
      change.replace(/(^|; )(no )?(box\.|impact\.|walls\.(?=[xyz]_|side))/g, '$1$2');
  const mark = ({name, change, start, time}) =>
      ({start, end: start + time, name, change: brief(change)});
  return plot.xLabel === 'time' ? {...plot, stages: stages.map(mark)} : plot;
}

const stageText = ({name, change}) => `stage ${name}${change && ': '}${change}`;

/** Fills a menu with the stages that `test` passes, and picks the last. */
function stageMenu(id, stages, test = () => true) {
  const brief = (text) => text.length > 60 ? `${text.slice(0, 59)}…` : text;
  const menu = fillSelect(byId(id), stages.map((stage) => brief(stageText(stage))));
  stages.forEach((stage, k) => menu.options[k].disabled = !test(stage));
  menu.value = stages.length - 1;
  menu.parentElement.hidden = false;
  return menu;
}

/** A row for each stage, with what it changes and its headline results. */
function stagesTable(stages, caption) {
  // The last stage is what the others lead up to, so its results come first.
  const rows = [...stages].reverse().flatMap(({results}) => results);
  const labels = [...new Set(
      rows.filter(({label, heading, mean}) => (heading || label === 'temperature') && mean !== 0)
          .map(({label}) => label))];
  const footnotes = new Footnotes();
  const cell = (result) => result ? [...footnotes.cell(result), theoryLine(result)] : '';
  const numbers = ['start', 'time', 'averaged from', 'final packing', ...labels];
  const columns =
      [['stage', ''], ['what changes', 'change'], ...numbers.map((label) => [label, 'number'])];
  const cells = (stage) =>
      [stage.name,
       stage.change,
       ...[stage.start, stage.time, stage.averagedFrom].map((time) => numberText(time)),
       numberText(stage.packing, 4),
       ...labels.map((label) => cell(resultOf(stage, label))),
  ];
  return scrollingCard(table(columns, stages.map(cells), caption), footnotes.list);
}
