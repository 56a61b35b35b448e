// What every part of the page uses. Text from the data only ever goes in through textContent.

const DATA = JSON.parse(document.getElementById('data').textContent);
const PALETTE =
    ['#ef7d33', '#2f8fdd', '#2fa980', '#b565d8', '#d9485f', '#c9a21a', '#23aebe', '#7d889c'];
const INK = '#1b2433';
const FONT = `13px ${getComputedStyle(document.documentElement).fontFamily}`;

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const distance = (a, b) => Math.hypot(...a.map((x, k) => x - b[k]));
const leastBy = (items, size) =>
    items.reduce((least, item) => size(item) < size(least) ? item : least, items[0]);

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const hexColour = (values) =>
    '#' + values.map((value) => Math.round(value).toString(16).padStart(2, '0')).join('');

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
  select.autocomplete = 'off';  // see keepChoices()
  select.replaceChildren(...labels.map((label, k) => element('option', {value: k}, label)));
  return select;
}

/** A number to at most `digits` significant digits. */
function numberText(value, digits = 6) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

/** The fewest digits, from `least` on, with which numberText() tells all of `values` apart. */
function digitsToTell(values, least) {
  const variety = (digits) => new Set(values.map((value) => numberText(value, digits))).size;
  let digits = least;
  while (variety(digits) < variety(17)) ++digits;
  return digits;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
