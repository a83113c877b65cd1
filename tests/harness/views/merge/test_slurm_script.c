/* The script's jobs, started as Slurm would start them. `./dev slurm` uses a real cluster. */
#include "support/test.h"

#define JOB "ASSAY=assay SLURM_JOB_ID=1 bash " SOURCE_DIR "/slurm/assay-slurm --job "

START_TEST(saved_outputs_are_scored_in_shards_and_merged) {
    write_file("answers.txt", "a\nb\nc\nd\n");
    write_file("m.txt", "a\nb\nc\nx\n");
    g_autoptr(json_t) board = shell_json(
        "set -e; for i in 0 1; do SLURM_ARRAY_TASK_ID=$i " JOB "shard parts 2 '' qa --data "
        "answers.txt -m exact_match --outputs m.txt; done >&2; " JOB "merge parts 2 results >&2; "
        "cat results/leaderboard.json");
    ck_assert(number_at(board, "boards.0.entries.0.value") == 0.75);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, saved_outputs_are_scored_in_shards_and_merged);
}
