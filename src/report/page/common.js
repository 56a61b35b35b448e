// What every part of the page uses. Text from the data only ever goes in through textContent.

const DATA = JSON.parse(document.getElementById('data').textContent);
const PALETTE =
    ['#ef7d33', '#2f8fdd', '#2fa980', '#b565d8', '#d9485f', '#c9a21a', '#23aebe', '#7d889c'];
const INK = '#1b2433';

const byId = (id) => document.getElementById(id);
const colourOf = (index) => PALETTE[index % PALETTE.length];
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const darker = (colour) => '#' +
    channels(colour)
        .map((value) => Math.round(0.62 * value).toString(16).padStart(2, '0'))
        .join('');

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fillSelect(select, labels) {
  select.replaceChildren(...labels.map((label, k) => element('option', {value: k}, label)));
  return select;
}

/** A number to at most `digits` significant digits. */
function numberText(value, digits = 6) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

function powerOfTen(exponent) {
  return '10' + [...String(exponent)].map((sign) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[sign] ?? '⁻').join('');
}

function download(name, url) {
  element('a', {download: name.replace(/[^\w.]+/g, '-').toLowerCase(), href: url}).click();
}

/** A table in a card. `columns` are pairs of a heading and the class of its cells. */
function table(columns, rows) {
  const row = (cells) =>
      element('tr', {}, ...cells.map((cell, k) => element('td', {className: columns[k][1]}, cell)));
  const head = element('tr', {}, ...columns.map(([heading]) => element('th', {}, heading)));
  return element('div', {className: 'card'}, element('table', {}, head, ...rows.map(row)));
}

function resultsTable(results) {
  return table(
      [['average', ''], ['measured', 'number'], ['theory', 'number'], ['', 'remark']],
      results.map(
          (row) =>
              [row.label,
               row.text,
               row.theory == null ? '' : numberText(row.theory),
               [row.source, row.warning && '⚠ ' + row.warning].filter(Boolean).join(' · '),
  ]));
}
