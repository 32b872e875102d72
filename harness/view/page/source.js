// Annotated source. Picking a variable or a group marks its uses; picking a miss shows where it would have to move.

const C_KEYWORDS = new Set(
    (
        'alignas auto bool break case catch char class const constexpr continue default delete do ' +
        'double else enum extern float for goto if inline int long namespace new operator private public restrict return ' +
        'short signed sizeof static struct switch template throw try typedef typename union unsigned using virtual void ' +
        'volatile while'
    ).split(' ')
);
const FORTRAN_KEYWORDS = new Set(
    (
        'allocatable allocate call contains deallocate do else end function if implicit integer ' +
        'intent module none parameter program real subroutine then type use'
    ).split(' ')
);
const C_TOKENS = /(\/\/.*|\/\*.*?(?:\*\/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|([\p{L}_$][\p{L}\d_$]*)|\d[\w.]*/gu;
const FORTRAN_TOKENS = /(!.*)|("[^"]*"|'[^']*')|([a-z_]\w*)|\d[\w.]*/gi;

// A line's text with its comments, strings and keywords told apart, and `names` marked. `scan.isInComment` carries a
// comment from line to line.
function highlight(text, names, scan) {
    const parts = [];
    if (scan.isInComment) {
        const end = text.includes('*/') ? text.indexOf('*/') + 2 : text.length;
        scan.isInComment = !text.includes('*/');
        parts.push(html('span.comment', text.slice(0, end)));
        text = text.slice(end);
    }
    let done = 0;
    for (const match of text.matchAll(scan.isFortran ? FORTRAN_TOKENS : C_TOKENS)) {
        const [token, comment, string, name] = match;
        const word = scan.isFortran ? name?.toLowerCase() : name;
        const isKeyword = (scan.isFortran ? FORTRAN_KEYWORDS : C_KEYWORDS).has(word);
        const type = comment
            ? 'span.comment'
            : string
              ? 'span.string'
              : names?.has(word)
                ? 'mark'
                : isKeyword && 'span.keyword';
        if (!type) continue;
        scan.isInComment = token.startsWith('/*') && !token.slice(2).endsWith('*/');
        parts.push(text.slice(done, match.index), html(type, token));
        done = match.index + token.length;
    }
    return [parts, text.slice(done)];
}

const missKey = pushBack => `${lineKey(profile.lines[pushBack.line])} ${profile.variables[pushBack.variable].label}`;
const pushBackOf = use =>
    profile.pushBacks.find(each => each.line === use.line.id && each.variable === use.variable.id);

// For each marked line, the identifiers to mark on it.
function markedLines() {
    const marks = new Map();
    const mark = (line, variable) =>
        line &&
        marks.set(
            line,
            (marks.get(line) ?? new Set()).add(
                variable.name.replace(/\[.*?\]|\(.*?\)/g, '').match(/[\p{L}\d_$]+$/u)?.[0] ?? ''
            )
        );
    const variable = profile.variables[pickedVariable];
    for (const line of variable ? [...variable.uses.map(use => use.line), profile.lines[variable.line]] : [])
        mark(line, variable);
    for (const member of profile.groups[picks.group]?.members ?? [])
        mark(profile.lines[member.line], profile.variables[member.variable]);
    return marks;
}

function moveText(move) {
    const [variable, evictor] = [move.variable, move.evictor].map(id => html('code', profile.variables[id].label));
    const range = move.least === move.most ? '' : ` (the median; from ${whole(move.least)} to ${whole(move.most)})`;
    const own = profile.lines[move.line],
        target = profile.lines[move.evictorLine];
    const address = target && addressOf({line: lineKey(target)});
    return [
        'To hit L1, this access to ',
        variable,
        ' would have to come ',
        html('strong', `${plural(move.median, 'access', 'accesses')} earlier`),
        `${range}: before the access to `,
        evictor,
        target ? [' at ', html('a', {href: address}, lineName(target))] : '',
        ' that evicts its cache line',
        target?.file === own.file && target.number >= own.number ? ', on an earlier pass.' : '.',
    ];
}

function lineDetails(line, move) {
    const uses = byMisses(line.uses);
    const moveLink = use => {
        const pushBack = pushBackOf(use);
        const {misses, cold, coherence} = countsOf(use, 0);
        if (pushBack)
            return pushBack === move
                ? html('span.note', 'Shown')
                : link({miss: missKey(pushBack)}, false, 'Where would it hit?');
        return (
            misses > 0 &&
            html('span.note', misses > cold + coherence ? 'No eviction was recorded' : 'No move would help')
        );
    };
    return (
        uses.length > 0 &&
        table(
            [
                [
                    'Variable',
                    'name',
                    use => link({...NO_MARKS, variable: use.variable.label}, false, named(use.variable.label)),
                ],
                ...missColumns(uses),
                !isSampled && ['Accesses', 'numbers', use => whole(countsOf(use).accesses)],
                profile.recorded > 0 && ['', 'words', moveLink],
            ],
            uses
        )
    );
}

const insert = (type, ...contents) => html(`div.insert.${type}`, html('div', contents));

// A line of source, with what is said above and below it.
function sourceRows(line, number, text, shown) {
    const {marks, move, most, scan} = shown;
    const use = line?.uses.find(each => each.variable.id === pickedVariable);
    const owner = pickedVariable < 0 ? line : use;
    const isOpen = line && line === shown.openLine;
    const isTarget = line && move?.evictorLine === line.id;
    const gutter = [
        owner && missesOf(owner) > 0 && [kindBar(countsOf(owner), most), html('span', brief(missesOf(owner)))],
    ];
    const classes = [
        marks.has(line) && 'marked',
        isOpen && 'open',
        isTarget && 'target',
        shown.isOnPath(number) && 'path',
    ];
    return [
        isTarget &&
            insert(
                'landing',
                '↓ ',
                html('code', profile.variables[move.variable].label),
                ` at ${lineName(profile.lines[move.line])} would hit here${move.line === line.id ? ', on an earlier pass' : ''}, just before this line’s access to `,
                html('code', profile.variables[move.evictor].label),
                ' evicts it.'
            ),
        html(
            ['div.line', ...classes.filter(Boolean)].join('.'),
            {'data-line': number},
            line?.uses.length
                ? html(
                      'a.gutter',
                      {
                          href: addressOf({line: isOpen ? null : lineKey(line), file: shown.file.name, miss: null}),
                          'aria-label': `${MISSES} of line ${number}`,
                      },
                      gutter,
                      html('span.number', `${number}`)
                  )
                : html('span.gutter', html('span.number', `${number}`)),
            html('code', highlight(text, marks.get(line), scan))
        ),
        line && move?.line === line.id && insert('move', moveText(move)),
        isOpen && line.uses.length > 0 && insert('uses', lineDetails(line, move)),
        line &&
            profile.advice
                ?.filter(each => (each.editLine ?? each.line) === line.id)
                .map(each => insert('remedy', html('span.cause', each.cause), sentence(each.remedy))),
    ];
}

function sourceListing(file, openLine, marks) {
    const index = profile.files.indexOf(file);
    const lines = new Map(profile.lines.filter(line => line.file === index).map(line => [line.number, line]));
    const move =
        profile.pushBacks.find(each => each.line !== null && missKey(each) === picks.miss) ??
        profile.pushBacks.find(
            each => each.line === openLine.id && (pickedVariable < 0 || each.variable === pickedVariable)
        );
    const ends = move
        ? [move.line, move.evictorLine].map(id => profile.lines[id]).filter(line => line?.file === index)
        : [];
    const isOnPath = number => ends.length === 2 && (number - ends[0].number) * (number - ends[1].number) <= 0;
    const most = largest((profile.variables[pickedVariable]?.uses ?? profile.lines).map(missesOf));
    return html(
        'div.listing',
        file.pieces.map(([first, ...texts]) => {
            // A piece may start inside a comment.
            const scan = {isFortran: isFortran(file), isInComment: first > 1 && /^\s*\*[\s/]/.test(texts[0] + ' ')};
            const shown = {file, marks, move, most, scan, openLine, isOnPath};
            return html(
                'div.piece',
                texts.map((text, i) => sourceRows(lines.get(first + i), first + i, text, shown))
            );
        })
    );
}

function pickList(title, items) {
    return items.length > 0 && [html('h3', title), html('div.picks', {'data-scrolls': title}, items)];
}

function groupPick(group, index) {
    const isPicked = picks.group === `${index}`;
    const names = group.members.map(member => elementName(profile.variables[member.variable], member.offset));
    const shown = isPicked || names.length <= 4 ? names : [...names.slice(0, 3), `+${names.length - 3}`];
    return link(
        {...NO_MARKS, line: null, file: null, group: isPicked ? null : index},
        isPicked,
        html(
            'span.members',
            shown.map(name => [html('code', name), ' ']),
            html(
                'small',
                `${whole(group.occurrences)}×; ${group.cacheLines} cache lines, ${group.packedLines} if packed`
            )
        )
    );
}

function sourceSidebar(marks) {
    const MOST_LINES = 30;
    const variable = profile.variables[pickedVariable];
    const variablePick = each =>
        link(
            {...NO_MARKS, line: null, file: null, variable: each === variable ? null : each.label},
            each === variable,
            named(each.label),
            html('small', brief(missesOf(each)))
        );
    const linePick = (line, owner) =>
        link(
            {line: lineKey(line), miss: null},
            picks.line === lineKey(line),
            clipped('span', lineName(line)),
            html('small', brief(missesOf(owner)))
        );
    const lines = variable
        ? byMisses(variable.uses).map(use => linePick(use.line, use))
        : byMisses(marks.size ? marks.keys() : profile.lines.filter(missesOf))
              .slice(0, MOST_LINES)
              .map(line => linePick(line, line));
    return html(
        'aside.sidebar',
        pickList(
            'Variables',
            byMisses(profile.variables)
                .filter(each => each.uses.length)
                .map(variablePick)
        ),
        pickList(marks.size ? 'Marked lines' : 'Lines', lines),
        pickList('Address groups', profile.groups.map(groupPick))
    );
}

// The line to have in view: the one picked, or else the worst of those marked.
function focusLine(marks) {
    return (
        profile.lines.find(line => lineKey(line) === picks.line) ??
        byMisses(profile.variables[pickedVariable]?.uses ?? [])[0]?.line ??
        byMisses(marks.size ? marks.keys() : profile.lines)[0]
    );
}

function sourceView() {
    const marks = markedLines();
    const focus = focusLine(marks);
    const isOpen = lineKey(focus) === picks.line;
    const file = (!isOpen && profile.files.find(each => each.name === picks.file)) || profile.files[focus.file];
    const listing = sourceListing(file, isOpen && focus, marks);
    if (file === profile.files[focus.file] && (isOpen || !picks.file))
        listing.querySelector(`[data-line="${focus.number}"]`).id = 'focus';
    const chooser = html(
        'select',
        {'aria-label': 'File', change: event => (location.hash = addressOf({line: null, file: event.target.value}))},
        profile.files.map(each => html('option', {value: each.name, selected: each === file}, each.name))
    );
    const whose = pickedVariable < 0 ? '' : ` of ${picks.variable}`;
    const part = profile.lines.length < profile.lineCount ? ` Only the lines that matter most have counts.` : '';
    return html(
        'div.with-sidebar',
        sourceSidebar(marks),
        html(
            'section',
            html('div.heading', profile.files.length > 1 ? chooser : html('h2', file.name), kindLegend()),
            html(
                'p.note',
                `${isSampled ? 'Events' : levels[level].name + ' misses'}${whose} on each line. Pick a count for its details.${part}`
            ),
            file.problem && html('p.warning', file.problem),
            listing
        )
    );
}
