// A plot's legend, whose entries hide and show their curves.

/** A longer legend is folded to this many entries, and a button that says how many more it has. */
const MOST_LEGEND_ENTRIES = 12;

class Legend {
  /** `toggle(label)` follows a click on an entry. */
  constructor(toggle) {
    Object.assign(this, {toggle, list: element('div', {className: 'legend'}), entries: []});
    this.more = button('', () => this.fold(!this.folded));
    this.more.className = 'more';
  }

  /** Lists `curves`, and strikes out those that are not `shown`. */
  show(curves, shown) {
    const looks = JSON.stringify(curves.map((curve) => [curve.label, penFor(curve)]));
    // Buttons that are made anew lose the keyboard's focus.
    if (looks !== this.looks) {
      this.looks = looks;
      this.entries = curves.map((curve) => this.entryFor(curve));
      const long = curves.length > MOST_LEGEND_ENTRIES + 4;
      this.list.replaceChildren(...this.entries, long ? this.more : '');
      this.fold(long);
    }
    curves.forEach((curve, k) => this.entries[k].ariaPressed = shown.includes(curve));
  }

  entryFor(curve) {
    const sample = element('canvas');
    paintSample(scaledContext(sample, SAMPLE_WIDTH, 10, 2), curve, [0, 5]);
    const entry = button(curve.label, () => this.toggle(curve.label));
    entry.prepend(sample);
    return entry;
  }

  fold(folded) {
    const rest = this.entries.slice(MOST_LEGEND_ENTRIES);
    for (const entry of rest) entry.hidden = folded;
    this.folded = folded;
    this.more.ariaExpanded = !folded;
    this.more.textContent = folded ? `show ${rest.length} more` : 'show fewer';
  }
}
