// What every part of the page uses. Text from the data only ever goes in through textContent.

const DATA = JSON.parse(document.getElementById('data').textContent);
const PALETTE =
    ['#ef7d33', '#2f8fdd', '#2fa980', '#b565d8', '#d9485f', '#c9a21a', '#23aebe', '#7d889c'];
const INK = '#1b2433';

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const hexColour = (values) =>
    '#' + values.map((value) => Math.round(value).toString(16).padStart(2, '0')).join('');
const darker = (colour) => hexColour(channels(colour).map((value) => 0.62 * value));

/** Past the palette, hues step round by the golden angle, so that none comes twice. */
const colourOf = (index) => PALETTE[index] ??
    hexColour([0, 1, 2].map(
        (k) => 105 + 20 * (index % 3) + 85 * Math.cos(2.39996 * index + 2 * Math.PI * k / 3)));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (label, onclick) => element('button', {type: 'button', onclick}, label);

/** Calls `actions[key]` for a key pressed alone: with Ctrl and the like it is the browser's. */
function onKeys(target, actions) {
  target.onkeydown = (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  };
}

/** Sizes a canvas to `ratio` pixels for each unit of `width` and `height`, and clears it. */
function scaledContext(canvas, width, height, ratio) {
  Object.assign(canvas, {width: Math.round(width * ratio), height: Math.round(height * ratio)});
  const ctx = canvas.getContext('2d');
  ctx.scale(ratio, ratio);
  return ctx;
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

/** Saves a file whose name starts with that of the run. */
function download(name, url) {
  const whole = `${DATA.title.replace(/\.h5(md)?$/, '')} ${name}`;
  element('a', {download: whole.replace(/[^\p{L}\p{N}_.]+/gu, '-').toLowerCase(), href: url}).click();
}

/** A table in a card. `columns` are pairs of a heading and the class of its cells. */
function table(columns, rows, caption) {
  const row = (cells) =>
      element('tr', {}, ...cells.map((cell, k) => element('td', {className: columns[k][1]}, cell)));
  const head = element('tr', {}, ...columns.map(([heading]) => element('th', {}, heading)));
  return element('div', {className: 'card'}, element(
      'table', {}, caption ? element('caption', {}, caption) : '', head, ...rows.map(row)));
}

function resultsTable(results, caption) {
  return table(
      [['average', ''], ['measured', 'number'], ['theory', 'number'], ['', 'remark']],
      results.map(
          (row) =>
              [row.label,
               row.text,
               row.theory == null ? '' : numberText(row.theory),
               [row.source, row.warning && '⚠ ' + row.warning].filter(Boolean).join(' · '),
  ]),
      caption);
}
