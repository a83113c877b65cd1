#include "text/workspace.h"

#include <stdlib.h>

void tm_workspace_release(tm_workspace *workspace) {
    tm_arena_release(&workspace->row);
    tm_arena_release(&workspace->work);
    free(workspace->stems);
}
