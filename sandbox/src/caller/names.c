#include <sandbox.h>

const char *sb_layer_name(enum sb_layer layer) {
    static const char *const names[SB_LAYER_COUNT] = {"supervisor", "limits", "seccomp", "landlock",
                                                      "namespaces"};
    return names[layer];
}

const char *sb_verdict_name(enum sb_verdict verdict) {
    static const char *const names[SB_VERDICT_COUNT] = {
        "passed",        "failed",  "compile_error", "timed_out",
        "out_of_memory", "crashed", "exited_early",  "sandbox_fault"};
    return names[verdict];
}
