// Misses by variable and kind, who evicts whom, and what threads share.

const hasVariables = () => profile.variables.length > 0;
const traceNote = () =>
    isTrace &&
    'A trace has no names, so a variable is a range of addresses that is swept' +
        (profile.recorded < profile.recordedOf
            ? ', and its counts are estimates from the stretches that were recorded.'
            : '.');

function variablesTable(variables, chosen) {
    const name = variable => link({...NO_MARKS, variable: variable.label}, variable === chosen, named(variable.label));
    const missRatio = variable => percent(missesOf(variable), countsOf(variable).accesses);
    return table(
        [
            ['Variable', 'name', name],
            ...missColumns(variables),
            !isSampled && ['Miss ratio', 'numbers', missRatio],
            ...usedKinds().map(kind => [
                [html(`i.${kind}`), kind],
                'numbers',
                variable => brief(countsOf(variable)[kind]),
            ]),
        ],
        variables,
        variable => variable === chosen
    );
}

function evictionTable(heading, key, evictions) {
    const most = largest(evictions.map(each => each.misses));
    const counts = each => ({misses: each.misses, conflict: each.conflicts, capacity: each.misses - each.conflicts});
    return (
        evictions.length > 0 &&
        table(
            [
                [heading, 'name', each => variableLink(profile.variables[each[key]])],
                ['', 'bars', each => kindBar(counts(each), most)],
                ['Misses', 'numbers', each => whole(each.misses)],
            ],
            evictions.slice(0, 6)
        )
    );
}

function variableDetails(variable) {
    const evictions = profile.evictions.filter(each => each.level === level);
    const hasOwn = list => list.some(each => each.variable === variable.id);
    const uses = byMisses(variable.uses).slice(0, 8);
    const most = largest(uses.map(missesOf));
    return html(
        'aside.details',
        html('h3', html('code', variable.label)),
        html('p.note', describe(variable) || 'What belongs to no named variable.'),
        variable.line !== null &&
            html(
                'p.note',
                variable.storage === 'heap' ? 'Allocated at ' : 'Declared at ',
                lineLink(profile.lines[variable.line], variable)
            ),
        html(
            'p.actions',
            uses.length > 0 &&
                link({view: 'source', ...NO_MARKS, variable: variable.label, line: null}, false, 'Mark in the source'),
            hasOwn(profile.strides) && link({view: 'strides', variable: variable.label}, false, 'Strides'),
            hasOwn(profile.reuse) && link({view: 'reuse', variable: variable.label}, false, 'Reuse')
        ),
        uses.length > 0 &&
            table(
                [
                    ['Used at', 'name', use => lineLink(use.line, variable)],
                    ['', 'bars', use => kindBar(countsOf(use), most)],
                    [MISSES_HEADING, 'numbers', use => whole(missesOf(use))],
                ],
                uses
            ),
        evictionTable(
            'Evicted by',
            'evictor',
            evictions.filter(each => each.variable === variable.id)
        ),
        evictionTable(
            'It evicts',
            'variable',
            evictions.filter(each => each.evictor === variable.id)
        )
    );
}

function sharingSection() {
    const access = (id, offset, line) => {
        const variable = profile.variables[id];
        return [
            html('code', variable.storage ? elementName(variable, offset) : variable.label),
            line !== null && [' at ', lineLink(profile.lines[line], variable)],
        ];
    };
    return section(
        'Sharing between threads',
        'True sharing: the core goes on to use a byte that another wrote. False sharing: only the cache line is common. ' +
            'The elements named are one example of each pair.',
        table(
            [
                ['Misses on', 'prose', each => access(each.variable, each.offset, each.line)],
                ['After another core wrote', 'prose', each => access(each.writer, each.writerOffset, each.writerLine)],
                ['False sharing', 'numbers', each => whole(each.falseMisses)],
                ['True sharing', 'numbers', each => whole(each.trueMisses)],
            ],
            profile.sharings
        )
    );
}

function variablesView() {
    const variables = byMisses(profile.variables).filter((each, rank) => rank < 100 || each.id === pickedVariable);
    const chosen = profile.variables[pickedVariable] ?? variables[0];
    const note =
        traceNote() ||
        (variables.length < profile.variableCount &&
            `The ${variables.length} that matter most, of ${whole(profile.variableCount)}.`);
    return html(
        'div.with-details',
        html(
            'div',
            section(
                isSampled ? 'Events by variable' : `${levels[level].name} misses by variable and kind`,
                note,
                variablesTable(variables, chosen)
            ),
            profile.sharings.length > 0 && sharingSection()
        ),
        variableDetails(chosen)
    );
}
