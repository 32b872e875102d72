# Turns `cachetrial --help`, followed by each command's --help, into the body of a man page.

BEGIN {
    escaped["\\"] = "\\e"
    escaped["-"] = "\\-"
    escaped["'"] = "\\(aq"
    escaped["`"] = "\\(ga"
    escaped["^"] = "\\(ha"
    escaped["~"] = "\\(ti"
    print ".nr HY 0\n.nh\n.ad l"
}

function roff(text,    i, letter, result) {
    for (i = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        result = result (letter in escaped ? escaped[letter] : letter)
    }
    return "\\&" result
}

# Closes the block that is open and opens one of this kind, unless they are the same.
function enter(kind) {
    if (kind == block)
        return
    if (block == "example")
        print ".EE\n.RE"
    if (kind == "example")
        print ".RS 4\n.EX"
    if (kind == "text")
        print ".PP"
    block = kind
}

# An indented line is a term, then a gap, then what it means.
function define(gap, indent,    line) {
    line = substr($0, 3)
    match(line "  ", gap)
    print ".TP " indent "\n\\fB" roff(substr(line, 1, RSTART - 1)) "\\fR\n" roff(substr(line, RSTART + RLENGTH))
}

NR == 1 {
    print ".SH NAME\ncachetrial \\- put cache optimisations on trial"
    print ".SH SYNOPSIS\n" roff(substr($0, length("Usage: ") + 1)) "\n.SH DESCRIPTION"
    next
}

/^Usage:$/ {
    enter("")
    getline
    if (!commands++)
        print ".SH COMMANDS"
    print ".SS " $2 "\n\\fB" roff(substr($0, 3)) "\\fR"
    next
}

/^$/ { enter(""); next }
/^Commands:$/ { enter("commands"); next }
/^Options:$/ { enter("options"); next }
block == "commands" { define(" +", 10); next }
block == "options" { define("  +", 7); next }
/^  / { enter("example"); print roff(substr($0, 3)); next }
{ enter("text"); print roff($0) (/\.$/ ? "\n.br" : "") }

END { enter("") }
