// Helpers for all charts: elements, scales, number formats, axis ticks and the tooltip.
// Text from the trace goes only into text nodes and attribute values, so it cannot become markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(value: number) => number} Scale */
/** @typedef {{value: number, label: string}} Tick */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** @param {string} className @param {() => void} onClick @param {(Node | string)[]} children */
function button(className, onClick, ...children) {
  const node = element('button', className, ...children);
  node.addEventListener('click', onClick);
  return node;
}

/** @param {Element} parent @param {string} tag @param {Attributes} attributes */
function addShape(parent, tag, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes))
    node.setAttribute(name, typeof value === 'number' ? String(+value.toFixed(2)) : value);
  node.textContent = text;
  return parent.appendChild(node);
}

/**
 * Replaces the contents of `box` with an empty SVG of the same width.
 * @param {Element} box @param {number} height @param {string} label
 */
function replaceWithSvg(box, height, label) {
  const width = box.clientWidth;
  box.replaceChildren();
  return {svg: addShape(box, 'svg', {width, height, role: 'img', 'aria-label': label}), width};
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
const formatCount = count => count.toLocaleString('en-US');

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Keeps every digit before the point, and has an exponent only beyond what 64 bits can hold.
 * @param {number} value
 */
function formatNumber(value, digits = 6) {
  const size = Math.abs(value);
  if (size >= 1e20 || (size > 0 && size < 1e-6))
    return (+value.toPrecision(digits)).toExponential();
  return value.toLocaleString('en-US', size >= 10 ** digits ? {maximumFractionDigits: 0}
                                                            : {maximumSignificantDigits: digits});
}

/** @param {number} ns */
function formatDuration(ns, digits = 4) {
  const size = Math.abs(+ns.toPrecision(digits));
  const power = size < 1e3 ? 0 : size < 1e6 ? 1 : size < 1e9 ? 2 : 3;
  return `${formatNumber(ns / 1000 ** power, digits)} ${['ns', 'us', 'ms', 's'][power]}`;
}

/**
 * Formats a time as the command does, so that it can be passed to --from.
 * @param {number} ns
 */
const formatTime = ns => `${(Math.floor(ns / 1e3) / 1e6).toFixed(6)} s`;

/**
 * Up to about `count` ticks at round values.
 * @param {number} low @param {number} high @param {number} count
 * @param {(value: number, digits: number) => string} format @returns {Tick[]}
 */
function linearTicks(low, high, count, format) {
  const rough = (high - low) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => power * factor >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 50) || 0;
  return Array.from({length}, (_, index) => (first + index) * step)
    .map(value => ({value, label: value ? format(value, 10) : '0'}));
}

/** @param {number} low @param {number} high @param {number} count @param {(value: number) => string} format */
function logTicks(low, high, count, format) {
  /** @param {number[]} factors @param {number} stride */
  const ticks = (factors, stride) => Array.from({length: 20}, (_, power) => 10 ** (power * stride))
    .flatMap(power => factors.map(factor => factor * power))
    .filter(value => value >= low && value <= high);
  const values = [ticks([1, 2, 5], 1), ticks([1, 3], 1), ticks([1], 1), ticks([1], 2)]
    .find(candidate => candidate.length <= count) ?? ticks([1], 3);
  return values.map(value => ({value, label: format(value)}));
}

const TICK_LETTER = 6.6; // pixels

/**
 * Centres each label on its tick, as far as the edges allow, and leaves out any that would touch the last.
 * @param {SVGElement} svg @param {Tick[]} ticks @param {Scale} x @param {number} y @param {number} width
 */
function drawTickLabels(svg, ticks, x, y, width) {
  let free = 0;
  for (const {value, label} of ticks) {
    const half = TICK_LETTER * label.length / 2;
    const middle = clamp(x(value), half, width - half);
    if (middle - half >= free && Math.abs(middle - x(value)) < half * 0.8) {
      addShape(svg, 'text', {class: 'tick middle', x: middle, y}, label);
      free = middle + half + 8;
    }
  }
}

/** @param {string} text @param {number} length */
const shorten = (text, length) => text.length <= length ? text : `${text.slice(0, Math.max(length - 1, 0))}…`;

const tooltip = element('div', 'tip');

/**
 * The first line is the title. An empty list hides the tooltip.
 * @param {{clientX: number, clientY: number}} event @param {string[]} lines
 */
function showTooltip(event, lines) {
  tooltip.hidden = lines.length === 0;
  tooltip.replaceChildren(...lines.map(line => element('div', '', line)));
  const left = Math.min(event.clientX + 14, document.documentElement.clientWidth - tooltip.offsetWidth - 8);
  const below = event.clientY + 18 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${below ? event.clientY + 18 : event.clientY - tooltip.offsetHeight - 10}px`;
}

/**
 * A finger cannot hover, so after a tap the tooltip stays until the next tap or a scroll.
 * @param {Element} target @param {(event: MouseEvent) => string[]} describe
 */
function addTooltip(target, describe) {
  for (const type of ['pointermove', 'click'])
    target.addEventListener(type, event => event instanceof MouseEvent && showTooltip(event, describe(event)));
  target.addEventListener('pointerleave', event => {
    if (event instanceof PointerEvent && event.pointerType !== 'touch')
      tooltip.hidden = true;
  });
}

/** @param {MouseEvent} event @param {Element} target */
const pointerX = (event, target) => event.clientX - target.getBoundingClientRect().left;
