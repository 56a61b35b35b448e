// Tables, and the cards that hold them.

/** A card that says so whenever `content` is larger than it, since scroll bars may be unseen. */
function scrollingCard(content, ...under) {
  const hint = element('p', {className: 'scroll-hint'});
  const port = element('div', {className: 'scrolls'}, content);
  const observer = new ResizeObserver(() => {
    const ways = [
      port.scrollWidth > port.clientWidth + 1 && 'sideways →',
      port.scrollHeight > port.clientHeight + 1 && 'down ↓',
    ].filter(Boolean);
    Object.assign(
        hint, {textContent: `scroll ${ways.join(' and ')} for more`, hidden: !ways.length});
    port.tabIndex = ways.length ? 0 : -1;
  });
  for (const box of [port, content]) observer.observe(box);
  return element('div', {className: 'card'}, hint, port, ...under);
}

/** `columns` are pairs of a heading and the class of its cells. A cell is a text, or a list. */
function table(columns, rows, caption) {
  const line = (tag, cells) => element(
      'tr', {},
      ...cells.map((cell, k) => element(tag, {className: columns[k][1]}, ...[cell].flat())));
  return element(
      'table', {}, caption ? element('caption', {}, caption) : '',
      line('th', columns.map(([heading]) => heading)), ...rows.map((cells) => line('td', cells)));
}

/** Numbers each remark once, for a list under a table. */
class Footnotes {
  list = element('ol', {className: 'footnotes'});
  numbers = new Map();

  /** A result's value, with the mark of its remark if it has one. */
  cell({text, warning}) {
    if (!warning) return [text];
    if (!this.numbers.has(warning)) {
      this.list.append(element('li', {}, warning));
      this.numbers.set(warning, this.numbers.size + 1);
    }
    return [text, element('sup', {title: warning}, ` [${this.numbers.get(warning)}]`)];
  }
}

/** A result's theory, and its name. */
const theoryCell = ({theory, source}) =>
    theory == null ? [] : [numberText(theory), ' ', element('small', {}, source)];

/** The same, to stand under the result. */
const theoryLine = ({theory, source}) =>
    theory == null ? '' : element('div', {}, `${source}: ${numberText(theory)}`);

const resultOf = ({results}, label) => results.find((row) => row.label === label);

function resultsTable(results, caption, notes = []) {
  const footnotes = new Footnotes();
  const rows = results.map((row) => [row.label, footnotes.cell(row), theoryCell(row)]);
  const heading = results.some(({source}) => source) ? 'theory' : '';
  const columns = [['average', ''], ['measured', 'number'], [heading, 'theory']];
  const under = notes.map((note) => element('p', {className: 'note'}, note));
  return scrollingCard(table(columns, rows, caption), footnotes.list, ...under);
}

function fitsTable(fits) {
  const footnotes = new Footnotes();
  const rows = fits.map(
      ({label, distance, p, temperature, warning}) =>
          [label, ...[distance, p].map((value) => value === null ? '' : numberText(value, 2)),
           footnotes.cell({text: temperature, warning})]);
  const columns = [
    ['energy distribution', ''], ['KS distance', 'number short'], ['p', 'number short'],
    ['fitted temperature', 'number']
  ];
  return scrollingCard(table(columns, rows), footnotes.list);
}
