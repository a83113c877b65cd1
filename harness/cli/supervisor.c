#include "cli/supervisor.h"

#include "base/error.h"
#include "base/terminal.h"

#include <sandbox.h>
#include <unistd.h>

int supervisor_main(void) {
    if (!environ[0])
        return sb_supervise();
    warn(SB_SUPERVISOR_ARGUMENT " is for assay's own use; `assay doctor` tries the sandbox");
    return STATUS_BAD_INPUT;
}
