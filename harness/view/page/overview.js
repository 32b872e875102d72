// The overview, and the advice.

const KIND_MEANINGS = {
    cold: 'the first use of a line',
    capacity: 'too much other data came between two uses',
    conflict: 'there was room, but not in the line’s set',
    coherence: 'another core had written to the line',
};

function levelCard(cache, index) {
    const counts = countsOf(profile, index);
    const hits = counts.accesses - counts.misses;
    const sharing = profile.threads > 1 ? (cache.isShared ? ', shared' : ', private') : '';
    return html(
        'a.card',
        {href: addressOf({level: cache.name}), 'aria-current': index === level && 'true'},
        html(
            'h3',
            cache.name,
            html('small', `${bytesText(cache.bytes)}, ${cache.ways}-way, ${cache.lineBytes} B lines${sharing}`)
        ),
        html(
            'p.figure',
            percent(counts.misses, counts.accesses),
            html('small', `of ${brief(counts.accesses)} accesses miss`)
        ),
        kindBar(counts, counts.accesses),
        html(
            'dl',
            html('dt', html('i.hit'), 'hits'),
            html('dd', whole(hits)),
            html('dt.total', 'misses'),
            html('dd.total', whole(counts.misses)),
            usedKinds().map(kind => [
                html('dt', {title: KIND_MEANINGS[kind]}, html(`i.${kind}`), kind),
                html('dd', whole(counts[kind])),
            ])
        )
    );
}

function sampleCard() {
    const counts = countsOf(profile);
    return html(
        'div.card',
        html('h3', profile.event),
        html('p.figure', whole(counts.misses), html('small', `events, from ${plural(counts.samples, 'sample')}`)),
        counts.latency && html('p', `Mean latency: ${whole(counts.latency)} cycles.`),
        profile.lost > 0 && html('p.warning', `${plural(profile.lost, 'sample')} were lost; raise --period.`)
    );
}

// A clause as a sentence, with what it has in backquotes set as code.
const sentence = clause =>
    (clause[0].toUpperCase() + clause.slice(1) + '.')
        .split(/`([^`]*)`/)
        .map((part, i) => (i % 2 ? html('code', part) : part));

function adviceCard(advice) {
    const variable = profile.variables[advice.variable];
    const line = profile.lines[advice.editLine ?? advice.line];
    return html(
        advice.isAlternative ? 'article.advice.alternative' : 'article.advice',
        html(
            'h3',
            advice.isAlternative > 0 && 'Or ',
            html('span.cause', advice.cause),
            variableLink(variable),
            line && html('small', lineLink(line, variable))
        ),
        line && sourceText(line) && html('pre', sourceText(line).trim()),
        html(
            'dl',
            [
                ['Finding', advice.finding],
                ['Remedy', advice.remedy],
                ['Effect', advice.prediction],
                ['Evidence', !advice.isAlternative && advice.evidence],
            ].map(([topic, text]) => text && [html('dt', topic), html('dd', sentence(text))])
        )
    );
}

// What there is to say besides the advice.
function adviceNote() {
    const variable = profile.variables[profile.unseen?.variable],
        line = profile.lines[profile.unseen?.line];
    if (variable)
        return html(
            'p.warning',
            variableLink(variable),
            ' misses most',
            line && [' at ', lineLink(line, variable)],
            ', in a part of the run that was not recorded. For advice on it, make the run shorter or narrow it with --function.'
        );
    return !profile.advice.length && html('p', 'No cure that was tried would save much.');
}

function adviceView() {
    return section(
        'What to change',
        'The most misses saved first. Each effect is that of its own change alone.',
        profile.advice.map(adviceCard),
        adviceNote()
    );
}

function firstAdvice() {
    const more = profile.advice.length - 1;
    return section(
        'What to change first',
        null,
        more >= 0 && adviceCard(profile.advice[0]),
        adviceNote(),
        more > 0 && html('p', link({view: 'advice'}, false, `All ${more + 1} cures`))
    );
}

function hotSpots() {
    const MOST = 8;
    const where = isSampled ? '' : `${levels[level].name} `;
    const functionName = each =>
        each.line === null
            ? named(each.name)
            : link({...NO_MARKS, view: 'source', line: lineKey(profile.lines[each.line])}, false, named(each.name));
    return [
        columns(
            section(
                `${where}${MISSES} by variable`.replace(/^e/, 'E'),
                traceNote(),
                missTable([['Variable', 'name', each => variableLink(each)]], profile.variables, MOST)
            ),
            section(
                isTrace ? 'By instruction' : 'By function',
                null,
                missTable([[isTrace ? 'Instruction' : 'Function', 'name', functionName]], profile.functions, MOST)
            )
        ),
        profile.lines.length > 0 &&
            section(
                'By line',
                null,
                missTable(
                    [
                        ['Line', 'words', line => lineLink(line)],
                        ['Source', 'code', line => html('code', sourceText(line).trim())],
                    ],
                    profile.lines,
                    MOST
                )
            ),
    ];
}

function overviewView() {
    return [
        profile.output &&
            !profile.output.succeeded &&
            html(
                'p.warning',
                `The program ${profile.output.ending}, so the counts stop there. `,
                link({view: 'output'}, false, 'See its output.')
            ),
        html('div.cards', isSampled ? sampleCard() : levels.map(levelCard)),
        profile.runs.length > 0 && columns(runsSection(5), profile.output && outputSection(true)),
        profile.advice && hasVariables() && firstAdvice(),
        hasVariables() && hotSpots(),
        KINDS.length > 0 &&
            section(
                'Kinds of miss',
                null,
                html(
                    'dl.meanings',
                    usedKinds().map(kind => [
                        html('dt', html(`i.${kind}`), kind),
                        html('dd', sentence(KIND_MEANINGS[kind])),
                    ])
                )
            ),
    ];
}
