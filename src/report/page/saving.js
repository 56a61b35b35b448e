// Saves pictures and tables as files.

/**
 * A name that any file system takes, and that keeps whatever could tell two plots apart: a minus
 * sign becomes a word, and other signs their codes.
 */
function fileName(text) {
  return text.replace(/([ [])-(?=\d)/g, '$1minus ')
      .replace(/[,:]? (= )?/g, '-')
      .replace(/[^\p{L}\p{N}_.+()[\]-]/gu, (sign) => `%${sign.codePointAt(0).toString(16)}`);
}

/** Saves a file whose name starts with that of the run. */
function download(name, url) {
  const whole = `${DATA.title.replace(/\.h5(md)?$/, '')} ${name}`;
  element('a', {download: fileName(whole), href: url}).click();
}

/** `rows` hold numbers and texts. */
function saveTable(name, rows) {
  // The apostrophe keeps a spreadsheet from taking a name for a formula.
  const cell = (value) => typeof value !== 'string' ?
      value :
      `"${(/^[=+\-@\t\r]/.test(value) ? '\'' : '') + value.replaceAll('"', '""')}"`;
  const text = rows.map((row) => row.map(cell)).join('\n');
  download(`${name}.csv`, URL.createObjectURL(new Blob([text, '\n'], {type: 'text/csv'})));
}

/** The words of `text` in lines of at most `width`. */
function wrapped(ctx, text, width) {
  const lines = [];
  for (const word of text.split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && ctx.measureText(longer).width <= width) {
      lines[lines.length - 1] = longer;
    } else {
      lines.push(word);
    }
  }
  return lines;
}

/**
 * Where each entry of a key goes, from `top` down. One without a sample has its lines to itself.
 */
function layOutKey(entries, width, top) {
  const ctx = Object.assign(element('canvas').getContext('2d'), {font: FONT});
  let [across, down] = [width, top - 6];
  return entries.flatMap(({label, sample}) => {
    const indent = sample ? SAMPLE_WIDTH + 6 : 0;
    return wrapped(ctx, label, width - 20 - indent).map((text, n) => {
      const length = indent + ctx.measureText(text).width;
      if (!sample || n > 0 || across + length > width - 10) [across, down] = [10, down + 19];
      const placed = {text, sample: n === 0 && sample, across, down, indent};
      across = sample ? across + length + 16 : width;
      return placed;
    });
  });
}

/**
 * Saves what `paint(ctx)` paints, at `ratio` pixels to a unit, with a key under it where nothing
 * can hide it. An entry of the key has a label, and perhaps a `sample(ctx, pixel)` to paint.
 */
function savePicture(name, {width, height, ratio, paper, ink, paint, key}) {
  const placed = layOutKey(key, width, height);
  const picture = element('canvas');
  const ctx = scaledContext(picture, width, placed.at(-1).down + 14, ratio);
  ctx.fillStyle = paper;
  ctx.fillRect(0, 0, picture.width, picture.height);
  paint(ctx);
  for (const {text, sample, across, down, indent} of placed) {
    if (sample) sample(ctx, [across, down]);
    Object.assign(ctx, {font: FONT, fillStyle: ink, textAlign: 'left', textBaseline: 'middle'});
    ctx.fillText(text, across + indent, down, width - across - indent - 10);
  }
  download(`${name}.png`, picture.toDataURL());
}
