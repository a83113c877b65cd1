# Lists the skipped tests in ctest's LastTest.log, which ctest itself shows only for whole programs.
function note(count, reason) {
    if (!((program, reason) in counts)) order[++kinds] = program SUBSEP reason
    counts[program, reason] += count
    total += count
}

/^[0-9]+\/[0-9]+ Test: / { program = $3 }
/^skipped [a-z0-9_]+: / { note(1, substr($0, index($0, ": ") + 2)) }                # skip_test()
/^SKIPPED \[[0-9]+\] / { note(substr($2, 2) + 0, substr($0, index($0, ": ") + 2)) } # pytest

END {
    if (total) print total " skipped, which are not passes:"
    for (i = 1; i <= kinds; i++) {
        split(order[i], part, SUBSEP)
        printf "%6d in %s: %s\n", counts[order[i]], part[1], part[2]
    }
}
