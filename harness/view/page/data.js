// The profile, how its numbers and names read, and what the reader has picked.

const profile = {
    variables: [],
    lines: [],
    files: [],
    functions: [],
    advice: null,
    evictions: [],
    sharings: [],
    strides: [],
    groups: [],
    pushBacks: [],
    reuse: [],
    runs: [],
    ...JSON.parse(document.getElementById('data').textContent),
};
const isSampled = 'event' in profile;
const isTrace = 'levels' in profile && !profile.output; // whose variables are ranges, named by their first address
const levels = isSampled ? [{name: profile.event}] : (profile.levels ?? []);
const KINDS = profile.tellsKinds ? ['cold', 'capacity', 'conflict', 'coherence'] : [];
const MISSES = isSampled ? 'events' : 'misses';
const COUNTS_PER_LEVEL = 6;

// What is picked lives in the address, so that Back, a reload and a link all keep it.
let picks, level, pickedVariable;

function readPicks() {
    picks = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    level = Math.max(
        0,
        levels.findIndex(each => each.name === picks.level)
    );
    pickedVariable = profile.variables.findIndex(variable => variable.label === picks.variable);
}

// The address with these picks changed; null drops one.
function addressOf(changes) {
    return '#' + new URLSearchParams(Object.entries({...picks, ...changes}).filter(([, value]) => value !== null));
}

// The counts of a variable, line, function or use. Zeroes at the end are not stored.
function countsOf(owner, at = level) {
    const start = at * COUNTS_PER_LEVEL;
    const [accesses = 0, misses = 0, cold = 0, capacity = 0, conflict = 0, coherence = 0] = owner.counts.slice(
        start,
        start + COUNTS_PER_LEVEL
    );
    return isSampled
        ? {samples: accesses, misses, latency: cold ? capacity / cold : null}
        : {accesses, misses, cold, capacity, conflict, coherence};
}

const missesOf = owner => countsOf(owner).misses;
const byMisses = owners => [...owners].sort((a, b) => missesOf(b) - missesOf(a));
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const sum = values => values.reduce((a, b) => a + b, 0);

for (const [id, variable] of profile.variables.entries()) Object.assign(variable, {id, uses: []});
for (const [id, line] of profile.lines.entries()) {
    line.id = id;
    line.uses = line.uses.map(([variable, counts]) => ({variable: profile.variables[variable], line, counts}));
    for (const use of line.uses) use.variable.uses.push(use);
}

const wholeNumbers = new Intl.NumberFormat('en');
const briefNumbers = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const whole = number => wholeNumbers.format(Math.round(number));
const brief = number => (number < 10000 ? whole(number) : briefNumbers.format(number).replace('B', 'G'));
const plural = (number, one, many = one + 's') => `${whole(number)} ${number === 1 ? one : many}`;

function percent(part, all) {
    const share = all ? (100 * part) / all : 0;
    return share && share < 0.01 ? '<0.01%' : `${share.toFixed(share >= 99.95 || !share ? 0 : share < 1 ? 2 : 1)}%`;
}

function bytesText(bytes) {
    const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
    return `${+(bytes / 1024 ** power).toPrecision(4)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

const baseName = path => path.slice(path.lastIndexOf('/') + 1);
const lineKey = line => `${profile.files[line.file].name}:${line.number}`;
const lineName = line => baseName(lineKey(line));
const isFortran = file => /\.(f|for|ftn|f\d\d)$/i.test(file.name);

function sourceText(line) {
    const piece = profile.files[line.file].pieces.findLast(([first]) => first <= line.number);
    return piece[1 + line.number - piece[0]];
}

// "b[3][5]", "p[7].mass", "a(5,3)": what lies `offset` bytes into a variable.
function elementName(variable, offset) {
    const {name, elementBytes, lengths, members} = variable;
    if (!variable.storage) return `0x${offset.toString(16)}`;
    if (isTrace) return `0x${(BigInt(name.slice(name.indexOf("0x"))) + BigInt(offset)).toString(16)}`;
    if (!elementBytes) return offset ? `${name}+${offset}` : name;
    let index = Math.floor(offset / elementBytes);
    const subscripts = [];
    for (let i = lengths.length - 1; i > 0 && lengths[i]; i--) {
        subscripts.unshift(index % lengths[i]);
        index = Math.floor(index / lengths[i]);
    }
    if (lengths.length || index) subscripts.unshift(index);
    const within = offset % elementBytes;
    const member = members.find(([, start, bytes]) => start <= within && within < start + bytes);
    if (variable.line !== null && isFortran(profile.files[profile.lines[variable.line].file]))
        return (
            name +
            (subscripts.length ? `(${subscripts.reverse().map(i => i + 1)})` : '') +
            (member ? `%${member[0]}` : '')
        );
    return name + subscripts.map(i => `[${i}]`).join('') + (member ? `.${member[0]}` : '');
}

// "heap · double[][512] · 2 MiB"
function describe(variable) {
    const shape = variable.type && variable.type + variable.lengths.map(length => `[${length || ''}]`).join('');
    const size =
        variable.storage &&
        variable.bytes &&
        (variable.blocks > 1 ? `${whole(variable.blocks)} blocks of up to ` : '') + bytesText(variable.bytes);
    return [variable.storage && isTrace ? 'a range of addresses' : variable.storage, shape, size]
        .filter(Boolean)
        .join(' · ');
}

function recordingNote() {
    const part =
        profile.recorded === profile.recordedOf
            ? `all ${whole(profile.recorded)} accesses`
            : `${brief(profile.recorded)} of the run’s ${brief(profile.recordedOf)} accesses, in stretches spread over it`;
    return `At L1, from ${part}.`;
}
