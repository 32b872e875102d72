# Fails if a file under harness/ includes from a folder that is neither its own nor in an earlier layer.
BEGIN {
    count = split("runtime|base|platform table stats|toolchain cache search plot|nest assembly|workload|model|trial|" \
                  "trace layout vliw|advice|strategy view|study|cli", layers, "|")
    for (i = 1; i <= count; i++) {
        split(layers[i], folders, " ")
        for (j in folders)
            layer[folders[j]] = i
    }
}

function complain(what) {
    printf "%s:%d: %s\n", FILENAME, FNR, what
    failed = 1
}

FNR == 1 {
    split(FILENAME, parts, "/")
    own = parts[2]
    if (!(own in layer))
        complain("the folder " own " has no layer; give it one in mk/layers.awk")
}

/^ *# *include *"[^"]*\// && (own in layer) {
    split($0, parts, "[\"/]")
    used = parts[2]
    if (used != own && !((used in layer) && layer[used] < layer[own]))
        complain(own " may not include from " used "; move what they share to an earlier layer")
}

END { exit failed }
