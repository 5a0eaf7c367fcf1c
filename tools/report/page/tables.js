// Lets each table be sorted by any column and filtered, over all of its rows.

const ROWS_AT_FIRST = 100;
const ROWS_ADDED = 1000;

/**
 * The number in a cell, with a duration in nanoseconds; NaN if there is none.
 * @param {string} text
 */
function numberIn(text) {
  const [digits, unit] = text.replaceAll(',', '').split(' ');
  return digits ? Number(digits) * 1000 ** Math.max(['ns', 'us', 'ms', 's'].indexOf(unit), 0) : NaN;
}

/**
 * Empty cells come last in either direction.
 * @param {HTMLTableRowElement[]} rows @param {number} column @param {boolean} isText @param {number} direction
 */
function sortedRows(rows, column, isText, direction) {
  const {compare} = new Intl.Collator('en', {numeric: true});
  const keyed = rows.map(row => {
    const text = row.cells[column].textContent ?? '';
    const number = numberIn(text);
    return {row, text, number, isEmpty: isText ? !text : isNaN(number)};
  });
  return keyed.sort((a, b) => +a.isEmpty - +b.isEmpty ||
                              direction * (isText ? compare(a.text, b.text) : a.number - b.number || 0))
    .map(({row}) => row);
}

/** @param {HTMLTableElement} table */
function makeInteractive(table) {
  const [body] = table.tBodies;
  const headings = [...table.rows[0].cells];
  const filter = element('input', 'filter');
  const status = element('p', 'note status');
  /** @param {HTMLTableRowElement} row */
  const namesIn = row => [...row.querySelectorAll('.text')].map(cell => cell.textContent).join('\n').toLowerCase();
  let rows = [...body.rows];
  const names = new Map(rows.map(row => [row, namesIn(row)]));

  function show(limit = ROWS_AT_FIRST) {
    const wanted = filter.value.trim().toLowerCase();
    const matching = rows.filter(row => names.get(row)?.includes(wanted));
    const shown = matching.slice(0, limit);
    const isAll = shown.length === rows.length;
    body.replaceChildren(...shown);
    status.replaceChildren(
      isAll ? '' : `${formatCount(shown.length)} of ${counted(matching.length, wanted ? 'matching row' : 'row')} `,
      ...shown.length < matching.length ? [button('more', () => show(limit + ROWS_ADDED), 'Show more')] : []);
  }

  headings.forEach((heading, column) => heading.replaceChildren(button('sort', () => {
    const isText = heading.classList.contains('text');
    const before = heading.getAttribute('aria-sort');
    const ascending = before ? before === 'descending' : isText || column === 0;
    headings.forEach(other => other.removeAttribute('aria-sort'));
    heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
    rows = sortedRows(rows, column, isText, ascending ? 1 : -1);
    show();
  }, heading.textContent ?? '')));

  // A name that is too long for its column shows in full when it is pointed at or tapped.
  addTooltip(body, ({target}) =>
    target instanceof HTMLTableCellElement && target.scrollWidth > target.clientWidth ? [target.textContent ?? ''] : []);
  Object.assign(filter, {type: 'search', placeholder: 'Filter', ariaLabel: 'Filter the rows', hidden: rows.length < 2});
  filter.addEventListener('input', () => show());
  table.closest('section')?.querySelector('h2')?.after(filter);
  table.parentElement?.after(status);
  show();
}
