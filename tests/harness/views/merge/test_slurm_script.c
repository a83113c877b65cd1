/* The script's jobs, started as Slurm would start them. `./dev slurm` uses a real cluster. */
#include "support/fake_server.h"
#include "support/quiz.h"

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

/* Stands in for sbatch: runs the jobs at once, and notes the exit status of the last. */
static const char sbatch[] =
    "#!/bin/bash\n"
    "last=0\n"
    "while [[ $1 == --* ]]; do [[ $1 == --array=* ]] && last=${1#*=0-}; shift; done\n"
    "for i in $(seq 0 $last); do\n"
    "    SLURM_JOB_ID=1 SLURM_ARRAY_TASK_ID=$i \"$@\" >&2; echo $? >status\n"
    "done\n"
    "echo 1\n";

static void assert_submission_ends(const char *arguments, int status, const char *message) {
    write_file("bin/sbatch", sbatch);
    g_autofree char *command = g_strdup_printf(
        "chmod +x bin/sbatch; PATH=$PWD/bin:$PATH " SOURCE_DIR "/slurm/assay-slurm 2 -- %s && "
        "exit $(cat status)",
        arguments);
    assert_fails(command, status, message);
}

/* Names another model in each reply, and counts them. */
static void answer_as_another(struct fake_call *call, void *count) {
    fake_send_json(call, 200,
                   json_pack("{so s[{s{ss}}]}", "model",
                             json_sprintf("v%d", g_atomic_int_add((gint *)count, 1)), "choices",
                             "message", "content", "yes"));
}

START_TEST(the_merge_is_told_to_allow_mixed_shards) {
    gint requests = 0;
    g_autoptr(fake_server) server = fake_server_start(answer_as_another, &requests, false);
    write_quiz("quiz", 2);
    static const struct {
        const char *options, *message;
        int status, requests; /* in all so far */
    } steps[] = {
        {"--system 'no --outputs'", "--allow-mixed joins them", 2, 2},
        {"--system 'no --outputs' --allow-mixed", "the served model (v1 against v0)", 0, 2},
        {"--allow-model-change", "the served model (v3 against v2)", 0, 4},
        {"--allow-model-change --allow-mixed --resume --max exact_match=0.5", "gate failed", 4, 6},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autofree char *arguments = g_strdup_printf("quiz.yaml --base-url %s --model m %s",
                                                     fake_server_url(server), steps[i].options);
        assert_submission_ends(arguments, steps[i].status, steps[i].message);
        ck_assert_int_eq(g_atomic_int_get(&requests), steps[i].requests);
    }
}
END_TEST

START_TEST(saved_outputs_get_no_option_that_has_no_effect) {
    write_quiz("quiz", 4);
    write_answers("m.jsonl", "1110");
    assert_submission_ends("quiz.yaml --outputs=m.jsonl --allow-mixed --min exact_match=0.8", 4,
                           "exact_match is 0.75");
}
END_TEST

START_TEST(options_that_shards_cannot_serve_are_refused) {
    assert_submission_ends("qa --outputs m.txt --per-item=items.jsonl", 2, "would overwrite");
    assert_submission_ends("humaneval --check", 2, "--check stores no run");
    assert_submission_ends("qa --model m --write-batch=b.jsonl", 2, "--write-batch stores no run");
    ck_assert(!g_file_test("status", G_FILE_TEST_EXISTS));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, saved_outputs_are_scored_in_shards_and_merged);
    tcase_add_test(tests, the_merge_is_told_to_allow_mixed_shards);
    tcase_add_test(tests, saved_outputs_get_no_option_that_has_no_effect);
    tcase_add_test(tests, options_that_shards_cannot_serve_are_refused);
}
