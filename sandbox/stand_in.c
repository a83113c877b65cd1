/* The sandbox on a system other than Linux. It makes no runner, and says why. */
#include <sandbox_service.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static bool refuse(struct sb_error *error) {
    (void)snprintf(error->message, sizeof error->message,
                   "code tasks and Python scorers cannot run on this system, since their sandbox "
                   "needs Linux; score the outputs in a Linux container or virtual machine");
    return false;
}

bool sb_layers_probe(const char *supervisor, struct sb_layers *layers, struct sb_error *error) {
    return refuse(error);
}

bool sb_layers_suffice(const struct sb_layers *layers, struct sb_error *error) {
    return refuse(error);
}

sb_runner *sb_runner_new(const struct sb_options *options, struct sb_error *error) {
    refuse(error);
    return NULL;
}

int sb_supervise(void) {
    return EXIT_FAILURE;
}

/* ---- These may be given nothing ---- */

void sb_runner_free(sb_runner *runner) {
}

void sb_box_free(sb_box *box) {
}

void sb_service_free(sb_service *self) {
}

void sb_output_release(struct sb_output *output) {
}

/* ---- These need a runner or its layers, so nothing can call them ---- */

#define UNREACHABLE(signature)                                                                     \
    signature {                                                                                    \
        abort();                                                                                   \
    }

UNREACHABLE(const char *sb_layers_weakness(const struct sb_layers *layers, size_t index))
UNREACHABLE(const struct sb_layers *sb_runner_layers(const sb_runner *runner))
UNREACHABLE(const char *sb_runner_tool(const sb_runner *runner))
UNREACHABLE(const char *sb_runner_version(const sb_runner *runner))
UNREACHABLE(unsigned long long sb_runner_stamp(const sb_runner *runner))
UNREACHABLE(sb_box *sb_box_new(const sb_runner *runner))
UNREACHABLE(void sb_box_run(sb_box *box, const struct sb_program *program,
                            struct sb_result *result))
UNREACHABLE(void sb_box_call(sb_box *box, const struct sb_program *program, struct sb_text request,
                             struct sb_result *result, struct sb_output *output))
UNREACHABLE(bool sb_box_try(sb_box *box, const struct sb_language *language,
                            struct sb_error *error))
UNREACHABLE(void sb_box_cancel(sb_box *box))
UNREACHABLE(sb_service *sb_service_new(const sb_runner *runner, const struct sb_service_spec *spec))
UNREACHABLE(struct sb_text sb_service_ask(sb_service *self, struct sb_text questions,
                                          struct sb_result *result))
// NOLINTEND(misc-unused-parameters)
