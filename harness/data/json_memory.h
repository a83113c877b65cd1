/* A cheaper allocator for jansson's smallest blocks. */
#pragma once

/* A chunk of rows frees thousands of cells at once and then makes as many again, far more than the
 * C library keeps at hand. After this call each thread keeps them. Call it before any thread
 * starts; the blocks are still malloc's own, so values made earlier stay valid. */
void json_memory_install(void);
