/* fake-server [DELAY_MS [TRAP_PERCENT]] prints its address, and serves the tests' fake model there
 * until its standard input closes. */
#include "support/fake_model.h"

int main(int argc, char **argv) {
    struct fake_model model = {
        .logprobs = FAKE_ECHO_IDS,
        .delay_ms = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0,
        .trap_percent = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 0,
    };
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    return !fake_server_serve_until_input_ends(server);
}
