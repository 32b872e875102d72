// The pieces that views are made of. Children that are strings become text nodes, so no name can turn into markup.

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes ?? {})) {
        if (typeof value === 'function') element.addEventListener(name, value);
        else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
    }
    element.append(...children.flat(Infinity).filter(child => typeof child === 'string' || child instanceof Node));
    return element;
}

// html('td.numbers', {title}, ...children). The attributes may be left out; children that are no text or node are.
function make(namespace, description, rest) {
    const [tag, ...classes] = description.split('.');
    const element = document.createElementNS(namespace, tag);
    element.classList.add(...classes.filter(Boolean));
    return fill(element, rest[0]?.constructor === Object ? rest.shift() : null, rest);
}
const html = (description, ...rest) => make('http://www.w3.org/1999/xhtml', description, rest);
const svg = (description, ...rest) => make('http://www.w3.org/2000/svg', description, rest);

const drawing = (width, height, label, ...children) =>
    svg('svg', {viewBox: `0 0 ${width} ${height}`, width, height, role: 'group', 'aria-label': label}, children);
const label = (x, y, text, anchor = 'start') => svg('text', {x, y, 'text-anchor': anchor}, text);
const tip = text => svg('title', text);
const shorten = (text, length) => (text.length > length ? '…' + text.slice(1 - length) : text);

// Text that gives way in its middle when there is no room, since its end is often a line's number.
function clipped(tag, text) {
    const letters = [...text],
        END = 7;
    return html(
        `${tag}.clipped`,
        {title: text},
        html('span', letters.slice(0, -END).join('')),
        html('span', letters.slice(-END).join(''))
    );
}
const named = text => clipped('code', text);

const link = (changes, isCurrent, ...children) =>
    html('a', {href: addressOf(changes), 'aria-current': isCurrent && 'true'}, children);
const section = (title, note, ...children) =>
    html('section', html('h2', title), note && html('p.note', note), children);
const columns = (...children) => html('div.columns', children);

const NO_MARKS = {variable: null, group: null, miss: null};
const variableLink = (variable, view = 'variables') =>
    link({...NO_MARKS, view, line: null, variable: variable.label}, false, named(variable.label));

function lineLink(line, variable) {
    const marks = {...NO_MARKS, variable: variable?.label ?? null};
    return line ? link({...marks, view: 'source', line: lineKey(line)}, false, clipped('span', lineName(line))) : '';
}

// A column is [heading, class, row => contents]; one that is false is left out.
function table(allColumns, rows, isPicked = () => false) {
    const shown = allColumns.filter(Boolean);
    return html(
        'div.scroll',
        html(
            'table',
            html(
                'thead',
                html(
                    'tr',
                    shown.map(([heading, type]) => html(`th.${type}`, heading))
                )
            ),
            html(
                'tbody',
                rows.map(row =>
                    html(
                        isPicked(row) ? 'tr.picked' : 'tr',
                        shown.map(([, type, contents]) => html(`td.${type}`, contents(row)))
                    )
                )
            )
        )
    );
}

// Misses by kind, as a bar whose full width is `most` misses.
function kindBar(counts, most) {
    const parts = KINDS.length ? KINDS.map(kind => [kind, counts[kind]]) : [[MISSES, counts.misses]];
    return html(
        'span.bar',
        parts
            .filter(([, misses]) => misses)
            .map(([kind, misses]) =>
                html(`span.${kind}`, {style: `width:${(100 * misses) / most}%`, title: `${whole(misses)} ${kind}`})
            )
    );
}

const legend = entries =>
    html(
        'p.legend',
        entries.map(([type, text]) => html('span', html(`i.${type}`), text))
    );
const usedKinds = () => KINDS.filter(kind => kind !== 'coherence' || profile.threads > 1);
const kindLegend = () => KINDS.length > 0 && legend(usedKinds().map(kind => [kind, kind]));
const MISSES_HEADING = isSampled ? 'Events' : 'Misses';

// The columns that say how much each of `owners` misses.
function missColumns(owners) {
    const most = largest(owners.map(missesOf));
    return [
        ['', 'bars', owner => kindBar(countsOf(owner), most)],
        [MISSES_HEADING, 'numbers', owner => whole(missesOf(owner))],
        ['Share', 'numbers', owner => percent(missesOf(owner), missesOf(profile))],
        isSampled &&
            countsOf(profile).latency && ['Mean cycles', 'numbers', owner => countsOf(owner).latency?.toFixed(0)],
    ];
}

function missTable(nameColumns, owners, most) {
    const rows = byMisses(owners).filter(missesOf).slice(0, most);
    return rows.length ? table([...nameColumns, ...missColumns(rows)], rows) : html('p.note', `No ${MISSES}.`);
}
