/* fake-hub FOLDER prints its address, and serves the folder's data sets there until its standard
 * input closes. */
#include "support/fake_hub.h"

int main(int argc, char **argv) {
    g_autoptr(fake_hub) hub = fake_hub_start(argc > 1 ? argv[1] : ".");
    return !fake_server_serve_until_input_ends(hub->site);
}
