/* A layer counts only once a program has run under it: hosts often allow the first call that a
 * layer makes and refuse a later one. */
#include "caller/link.h"
#include "common/error.h"
#include "common/kernel.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool run_nothing(const struct sb_link *link, struct sb_error *error) {
    struct sb_step step = {
        .kind = SB_STEP_TESTS, .memory_mb = SB_DEFAULT_MEMORY_MB, .seconds = SB_COMPILE_SECONDS};
    SB_AUTO_MESSAGE request = {0};
    sb_message_add(&request, &step, sizeof step);
    sb_message_add_text(&request, sb_text_of("exit 0"));
    struct sb_reply reply = {0};
    bool ok = sb_link_ask(link, &request, &reply, error) &&
              (reply.outcome.status == 0 ||
               sb_fail(error, "/bin/sh does not run: %s", reply.errors.data));
    sb_message_release(&reply.message);
    return ok;
}

static bool rehearse(const struct sb_plan *plan, struct sb_error *error) {
    struct sb_link link = {0};
    bool ok = sb_link_spawn(&link, plan, error) && sb_link_set_up(&link, plan, error) &&
              run_nothing(&link, error);
    sb_link_close(&link);
    return ok;
}

static void give_up(struct sb_layers *layers, enum sb_layer layer, const char *reason) {
    layers->active[layer] = false;
    (void)snprintf(layers->reason[layer], sizeof layers->reason[layer], "%.199s", reason);
}

/* For after all the layers have failed together, with this error. Most hosts that refuse anything
 * refuse namespaces, and many clusters only the one for the network, which seccomp can stand in
 * for.
 */
static bool rehearse_usual_hosts(const struct sb_plan *plan, struct sb_layers *layers,
                                 const struct sb_error *error) {
    struct sb_error ignored;
    layers->shares_network = true;
    if (rehearse(plan, &ignored))
        return true;
    layers->shares_network = layers->active[SB_LAYER_NAMESPACES] = false;
    if (!rehearse(plan, &ignored))
        return false;
    give_up(layers, SB_LAYER_NAMESPACES, error->message);
    return true;
}

/* Adds the layers one at a time, to learn which of them the host refuses. Namespaces come first
 * because they need no writable folder on the host. */
static bool rehearse_each(const struct sb_plan *plan, struct sb_layers *layers,
                          struct sb_error *error) {
    bool any = false;
    for (int layer = SB_LAYER_SECCOMP; layer < SB_LAYER_COUNT; layer++)
        layers->active[layer] = false;
    for (int layer = SB_LAYER_NAMESPACES; layer >= SB_LAYER_SECCOMP; layer--) {
        if (layers->reason[layer][0] != '\0')
            continue;
        layers->active[layer] = true;
        if (rehearse(plan, error))
            any = true;
        else
            give_up(layers, layer, error->message);
    }
    return any || rehearse(plan, error);
}

bool sb_layers_probe(const char *supervisor, struct sb_layers *layers, struct sb_error *error) {
    *layers = (struct sb_layers){{true, true, true, true, true}, .landlock_abi = sb_landlock_abi()};
    if (layers->landlock_abi < 0) {
        layers->landlock_abi = 0;
        give_up(layers, SB_LAYER_LANDLOCK,
                errno == EOPNOTSUPP ? "not enabled at boot (see the kernel's lsm= option)"
                                    : "not in this kernel, or refused by its container");
    }
    struct sb_toolchain system = {0};
    sb_toolchain_add_system(&system);
    struct sb_plan plan = {supervisor, layers, &system};
    bool ok = rehearse(&plan, error) || rehearse_usual_hosts(&plan, layers, error) ||
              rehearse_each(&plan, layers, error);
    sb_toolchain_release(&system);
    return ok;
}

bool sb_layers_suffice(const struct sb_layers *layers, struct sb_error *error) {
    if (!layers->active[SB_LAYER_SECCOMP])
        return sb_fail(error,
                       "nothing here can keep generated code from the network and from other "
                       "processes (seccomp: %s)",
                       layers->reason[SB_LAYER_SECCOMP]);
    return layers->active[SB_LAYER_LANDLOCK] || layers->active[SB_LAYER_NAMESPACES] ||
           sb_fail(error,
                   "nothing here can protect your files from generated code (Landlock: %s; "
                   "namespaces: %s)",
                   layers->reason[SB_LAYER_LANDLOCK], layers->reason[SB_LAYER_NAMESPACES]);
}

const char *sb_layers_weakness(const struct sb_layers *layers, size_t index) {
    bool on_host = !layers->active[SB_LAYER_NAMESPACES];
    bool signals_scoped =
        layers->active[SB_LAYER_LANDLOCK] && layers->landlock_abi >= SB_LANDLOCK_SIGNALS;
    const struct {
        bool applies;
        const char *text;
    } weaknesses[] = {
        {on_host, "The scratch limit holds for each file, not for all of them together."},
        {on_host, "Programs can learn whether a path exists, and its size and dates."},
        {on_host, "Programs have no /tmp, and no /dev/shm, which Python's multiprocessing pools "
                  "need."},
        {layers->shares_network, "Programs can list the host's network devices and connections, "
                                 "but not use them."},
        {on_host, "If a supervisor itself is killed with SIGKILL, its scratch folder stays, and so "
                  "do any processes that its program was allowed to start."},
        {on_host && !signals_scoped, "A program can signal its own children only all at once."},
        {getuid() == 0 && (on_host || !sb_kernel_caps_ids_apart()),
         "The kernel does not cap root's processes, so a program that may start "
         "them can pass the limit for a moment before it is killed."},
    };
    for (size_t i = 0; i < SB_COUNT(weaknesses); i++)
        if (weaknesses[i].applies && index-- == 0)
            return weaknesses[i].text;
    return NULL;
}
