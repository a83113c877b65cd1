/* The folder that Hugging Face's `datasets` writes with save_to_disk. */
#pragma once

#include "base/error.h"

/* New: the paths of its Arrow streams, in order and ending with NULL. Any other folder is an
 * error. */
char **saved_dataset_shards(const char *folder, GError **error);
