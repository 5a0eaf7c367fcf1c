// Lets the keyboard, a mouse and fingers move, zoom and inspect a gantt chart.

const GANTT_KEYS = '← → move; + − zoom; 0 fits; N and P choose the next or previous item, ↑ ↓ another thread; ' +
                   'Enter follows its flow; Esc lets go';

/**
 * Chooses the item after or before the chosen one: in its flow if that is followed, and else on its lane.
 * @param {Gantt} gantt @param {number} direction 1 or -1 @param {boolean} inFlow
 */
function stepItem(gantt, direction, inFlow) {
  const {item, layout} = gantt;
  const items = layout.items.filter(each => inFlow ? each.flow === gantt.flow : each.lane === (item?.lane ?? 0));
  const next = item ? items[items.indexOf(item) + direction] : items.find(each => each.start >= 0) ?? items[0];
  gantt.choose(next ?? item);
}

/**
 * Chooses the item that is nearest in time, on the next lane in that direction that has any.
 * @param {Gantt} gantt @param {number} direction
 */
function stepLane(gantt, direction) {
  const {item, layout} = gantt;
  const lane = item?.lane ?? -direction;
  const time = item?.start ?? 0;
  const [next] = layout.items.filter(each => (each.lane - lane) * direction > 0)
    .sort((a, b) => (a.lane - b.lane) * direction || Math.abs(a.start - time) - Math.abs(b.start - time));
  gantt.choose(next ?? item);
}

/** @param {Gantt} gantt */
function listenToKeys(gantt) {
  let followed = 0;
  const isFollowing = () => gantt.flow > 0 && gantt.flow === followed;
  /** @type {Record<string, () => void>} */
  const keys = {
    '+': () => gantt.zoom(1.5), '=': () => gantt.zoom(1.5), '-': () => gantt.zoom(1 / 1.5), '0': () => gantt.fit(),
    arrowleft: () => gantt.pan(-0.1), arrowright: () => gantt.pan(0.1),
    arrowup: () => stepLane(gantt, -1), arrowdown: () => stepLane(gantt, 1),
    n: () => stepItem(gantt, 1, isFollowing()), p: () => stepItem(gantt, -1, isFollowing()),
    enter: () => gantt.flow && gantt.follow(followed = gantt.flow),
    escape: () => {
      followed = 0;
      gantt.choose(undefined);
    },
  };

  gantt.box.tabIndex = 0;
  gantt.box.setAttribute('role', 'application');
  gantt.box.setAttribute('aria-label', `Gantt chart. ${GANTT_KEYS}`);
  gantt.box.addEventListener('keydown', event => {
    const action = keys[event.key.toLowerCase()];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  });
}

/**
 * The wheel alone is left to scroll the page until the chart has been clicked.
 * @param {Gantt} gantt
 */
function listenToWheel(gantt) {
  const {box} = gantt;
  box.addEventListener('wheel', event => {
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== box)
      return;
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    gantt.pan(event.deltaX * pixels / box.clientWidth);
    gantt.zoom(Math.exp(-event.deltaY * pixels / 400), pointerX(event, box) / box.clientWidth);
  }, {passive: false});
}

/** @param {Gantt} gantt @param {PointerEvent} event */
const itemsUnder = (gantt, event) =>
  gantt.itemsAt(pointerX(event, gantt.box), event.clientY - gantt.box.getBoundingClientRect().top,
                event.pointerType === 'touch' ? 14 : 5);

/**
 * Where marks overlap, each click or tap chooses the next of them.
 * @param {Gantt} gantt @param {PointerEvent} event
 */
function chooseUnder(gantt, event) {
  const items = itemsUnder(gantt, event);
  gantt.choose(items[(items.findIndex(item => item === gantt.item) + 1) % items.length]);
  showTooltip(event, gantt.item ? gantt.describe(gantt.item) : []);
}

/**
 * One pointer drags, and two pinch.
 * @param {Gantt} gantt
 */
function listenToPointers(gantt) {
  const {box} = gantt;
  /** @type {Map<number, number>} where each that is down is, from the left */
  const down = new Map();
  let travel = 0;

  box.addEventListener('pointerdown', event => {
    travel = down.size ? Infinity : 0;
    down.set(event.pointerId, pointerX(event, box));
    box.setPointerCapture(event.pointerId);
  });
  box.addEventListener('pointermove', event => {
    const [from, to] = [down.get(event.pointerId), pointerX(event, box)];
    const other = [...down].find(([id]) => id !== event.pointerId)?.[1];
    if (from === undefined)
      return showTooltip(event, itemsUnder(gantt, event).slice(0, 1).flatMap(item => gantt.describe(item)));
    down.set(event.pointerId, to);
    travel += Math.abs(to - from);
    if (other === undefined)
      gantt.pan((from - to) / box.clientWidth);
    else
      gantt.zoom(Math.max(Math.abs(to - other), 20) / Math.max(Math.abs(from - other), 20), other / box.clientWidth);
  });
  box.addEventListener('pointerup', event => {
    if (down.has(event.pointerId) && travel < 6)
      chooseUnder(gantt, event);
  });
  box.addEventListener('lostpointercapture', event => event.target === box && down.delete(event.pointerId));
  box.addEventListener('pointerleave', event => tooltip.hidden ||= event.pointerType !== 'touch');
  box.addEventListener('dblclick', event => gantt.zoom(3, pointerX(event, box) / box.clientWidth));
}
