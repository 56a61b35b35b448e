// One axis of a plot: its range, its ticks, and the place of a value along it.

const superscript =
    (number) => [...String(number)].map((sign) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[sign] ?? '⁻').join('');
const powerOfTen = (exponent) => `10${superscript(exponent)}`;

class Axis {
  /** Runs from `low` to `high`. With `categories`, the whole numbers stand for those. */
  constructor(label, log, [low, high], categories) {
    Object.assign(this, {label, log, low, high, categories});
  }

  /** The range that holds `values` clear of its ends, but for an end at 0. */
  static rangeOf(values, log) {
    let [low, high] = [Infinity, -Infinity];
    for (const value of values) {
      if (log && value <= 0) continue;
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    if (!(low <= high)) [low, high] = [1, 1];
    const size = Math.max(Math.abs(low), Math.abs(high));
    if (high - low <= 1e-6 * size) return size > 0 ? [low - size / 10, high + size / 10] : [-1, 1];
    const axis = new Axis('', log, [low, high]);
    return [low === 0 ? 0 : axis.valueAt(-0.04), axis.valueAt(1.04)];
  }

  /** Whether a value has a place on this kind of axis, in view or not. */
  holds(value) { return value !== null && (!this.log || value > 0); }

  /** 0 at the low end, and 1 at the high end. */
  shareOf(value) {
    if (!this.log) return (value - this.low) / (this.high - this.low);
    return value > 0 ? Math.log(value / this.low) / Math.log(this.high / this.low) : -1;
  }

  valueAt(share) {
    return this.log ? this.low * (this.high / this.low) ** share :
                      this.low + share * (this.high - this.low);
  }

  /** The title, and about `most` ticks, each a value and its text. A `bare` axis has none. */
  marks(most) {
    if (this.bare) return {title: this.label, ticks: []};
    const inside = ({value}) => value >= this.low && value <= this.high;
    if (this.categories) {
      const step = Math.ceil(this.categories.length / (2 * most));
      const ticks = this.categories.map((text, value) => ({value, text}));
      return {title: this.label, ticks: ticks.filter(inside).filter((_, k) => k % step === 0)};
    }
    const decades = this.log ? Math.log10(this.high / this.low) : 0;
    if (decades > 1) return {title: this.label, ticks: this.decadeTicks(most).filter(inside)};

    // Very small or large values, such as those of SI units, share a factor in the title.
    const size = Math.max(Math.abs(this.low), Math.abs(this.high));
    const exponent = size < 1e-3 || size >= 1e5 ? 3 * Math.floor(Math.log10(size) / 3) : 0;
    const ticksEvery = (step) => Array.from({length: 3 * most}, (_, k) => {
      const value = (Math.ceil(this.low / step) + k) * step;
      return {value, text: numberText(value / 10 ** exponent, 12)};
    }).filter(inside);
    const least = (this.high - this.low) / most;
    const decade = 10 ** Math.floor(Math.log10(least));
    // The finest step that has room, or a finer one if that leaves too few ticks to read.
    const steps = [0.5, 1, 2, 5, 10].map((digit) => digit * decade);
    const roomy = steps.findIndex((step) => step >= least);
    const ticks = ticksEvery(steps[roomy]);
    const title = exponent ? `${this.label}  (× ${powerOfTen(exponent)})` : this.label;
    return {title, ticks: ticks.length > (most > 4 ? 3 : 2) ? ticks : ticksEvery(steps[roomy - 1])};
  }

  decadeTicks(most) {
    const [first, last] = [this.low, this.high].map((end) => Math.floor(Math.log10(end)));
    const decades = Math.log10(this.high / this.low);
    const digits = 3 * decades <= Math.max(most + 1, 6.3) ? [1, 2, 5] :
        decades < 3.2                                     ? [1, 3] :
                                                            [1];
    const step = Math.max(1, Math.min(Math.ceil(decades / most), Math.floor(decades / 3)));
    const ticks = [];
    for (let exponent = Math.ceil(first / step) * step; exponent <= last; exponent += step) {
      for (const digit of digits) {
        const value = Number(`${digit}e${exponent}`);
        ticks.push({value, text: digits.length > 1 ? numberText(value, 1) : powerOfTen(exponent)});
      }
    }
    return ticks;
  }
}
