// What all charts share. Text from the trace only ever becomes a text node.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(value: number) => number} Scale */
/** @typedef {{value: number, label: string}} Tick */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Element} parent @param {string} tag @param {Attributes} attributes */
function shape(parent, tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes))
    made.setAttribute(name, typeof value === 'number' ? String(+value.toFixed(2)) : value);
  made.textContent = text;
  return parent.appendChild(made);
}

/**
 * Replaces what `box` holds with a drawing as wide as it.
 * @param {Element} box @param {number} height @param {string} label
 */
function canvasIn(box, height, label) {
  const width = box.clientWidth;
  box.replaceChildren();
  return {svg: shape(box, 'svg', {width, height, role: 'img', 'aria-label': label}), width};
}

/** @param {Element} box @param {() => void} draw */
function drawOnResize(box, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (box.clientWidth !== width) {
      width = box.clientWidth;
      requestAnimationFrame(draw);
    }
  }).observe(box);
}

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} low @param {number} high @param {number} from @param {number} to @returns {Scale} */
const linear = (low, high, from, to) => value => from + (value - low) / (high - low) * (to - from);

/** @param {number} low @param {number} high @param {number} from @param {number} to @returns {Scale} */
function logarithmic(low, high, from, to) {
  const scale = linear(Math.log(low), Math.log(high), from, to);
  return value => scale(Math.log(Math.max(value, low)));
}

/** @param {number} count */
const sayCount = count => count.toLocaleString('en-US');

/** @param {number} value */
function sayNumber(value, digits = 6) {
  const rounded = +value.toPrecision(digits);
  return Math.abs(rounded) >= 1e7 ? rounded.toExponential() : String(rounded);
}

/** @param {number} ns */
function sayDuration(ns, digits = 4) {
  const size = Math.abs(+ns.toPrecision(digits));
  const power = size < 1e3 ? 0 : size < 1e6 ? 1 : size < 1e9 ? 2 : 3;
  return `${sayNumber(ns / 1000 ** power, digits)} ${['ns', 'us', 'ms', 's'][power]}`;
}

/**
 * As the command prints it, for --from.
 * @param {number} ns
 */
const sayTime = ns => `${(Math.floor(ns / 1e3) / 1e6).toFixed(6)} s`;

/**
 * At most about `count` round values.
 * @param {number} low @param {number} high @param {number} count
 * @param {(value: number, digits: number) => string} say @returns {Tick[]}
 */
function linearTicks(low, high, count, say) {
  const rough = (high - low) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => power * factor >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 50) || 0;
  return Array.from({length}, (_, index) => (first + index) * step)
    .map(value => ({value, label: value ? say(value, 10) : '0'}));
}

/** @param {number} low @param {number} high @param {number} count @param {(value: number) => string} say */
function logTicks(low, high, count, say) {
  /** @param {number[]} factors @param {number} stride */
  const ticks = (factors, stride) => Array.from({length: 20}, (_, power) => 10 ** (power * stride))
    .flatMap(power => factors.map(factor => factor * power))
    .filter(value => value >= low && value <= high);
  const values = [ticks([1, 2, 5], 1), ticks([1, 3], 1), ticks([1], 1), ticks([1], 2)]
    .find(candidate => candidate.length <= count) ?? ticks([1], 3);
  return values.map(value => ({value, label: say(value)}));
}

const tip = element('div', 'tip');

/** @param {MouseEvent} event @param {string[]} lines the first is the title; none hides it */
function showTip(event, lines) {
  tip.hidden = lines.length === 0;
  tip.replaceChildren(...lines.map(line => element('div', '', line)));
  const left = Math.min(event.clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 8);
  const below = event.clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(left, 0)}px`;
  tip.style.top = `${below ? event.clientY + 18 : event.clientY - tip.offsetHeight - 10}px`;
}

/** @param {SVGElement} target @param {(event: MouseEvent) => string[]} describe */
function explain(target, describe) {
  target.addEventListener('pointermove', event => showTip(event, describe(event)));
  target.addEventListener('pointerleave', event => showTip(event, []));
}

/** @param {MouseEvent} event @param {Element} target */
const pointerX = (event, target) => event.clientX - target.getBoundingClientRect().left;
