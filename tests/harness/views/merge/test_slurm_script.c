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

/* Stands in for sbatch: runs the jobs at once, as under --export=NONE, and notes the exit status of
 * the last. */
static const char sbatch[] =
    "#!/bin/bash\n"
    "last=0\n"
    "while [[ $1 == --* ]]; do [[ $1 == --array=* ]] && last=${1#*=0-}; shift; done\n"
    "for i in $(seq 0 $last); do\n"
    "    env -i SLURM_JOB_ID=1 SLURM_ARRAY_TASK_ID=$i \"$@\" >&2; echo $? >status\n"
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

#define SUBMIT "PATH=$PWD/bin:$PATH " SOURCE_DIR "/slurm/assay-slurm 4 "

/* What sbatch is given after the script's own options, for the shards and then for the merge. */
static const struct {
    const char *environment, *options, *given;
} spellings[] = {
    {"", "--dependency=afterok:5 -t 9",
     "--dependency=afterok:5 -t 9 --array=0-3\n--dependency=afterany:7 -t 9\n"},
    {"", "-d afterok:5", "-d afterok:5 --array=0-3\n--dependency=afterany:7\n"},
    {"", "-QHdafterok:5", "-H -dafterok:5 --array=0-3\n--dependency=afterany:7 -H\n"},
    {"", "--dep 'after:5?after:6'", "--dep after:5?after:6 --array=0-3\n--dependency=afterany:7\n"},
    {"", "--array=0-3%2", "--array=0-3%2\n--dependency=afterany:7\n"},
    {"", "--arr 0,2,1-3:2%1 -A x", "-A x --array=0-3%1\n--dependency=afterany:7 -A x\n"},
    {"", "-a %2 --account=y", "--account=y --array=0-3%2\n--dependency=afterany:7 --account=y\n"},
    {"", "-a0-3 --wait", "--array=0-3\n--dependency=afterany:7 --wait\n"},
    {"SBATCH_ARRAY_INX=0-3%3", "", "--array=0-3%3\n--dependency=afterany:7\n"},
    {"ASSAY_MERGE_OPTIONS='-d after:6 -t 1'", "-d after:5",
     "-d after:5 --array=0-3\n--dependency=afterany:7,after:6 -t 1\n"},
};

START_TEST(the_users_options_leave_the_array_and_the_merge_whole) {
    write_file("bin/sbatch", "#!/bin/sh\necho \"$*$SBATCH_ARRAY_INX\" >>given; echo 7\n");
    g_autoptr(outcome) result =
        shell("chmod +x bin/sbatch; %s " SUBMIT "%s -- qa >&2 && "
              "sed 's/.*\\.log //; s/.*--requeue //; s| " SOURCE_DIR "/.*||' given",
              spellings[_i].environment, spellings[_i].options);
    ck_assert_msg(result->status == 0, "%s", result->err);
    ck_assert_str_eq(result->out, spellings[_i].given);
}
END_TEST

START_TEST(an_array_that_is_not_the_shards_is_refused) {
    write_file("bin/sbatch", "#!/bin/sh\necho 7\n");
    assert_fails("chmod +x bin/sbatch; " SUBMIT "--array=1-4 -- qa", 2, "the shards 0-3");
    assert_fails(SUBMIT "-a 0-2%2 -- qa", 2, "the shards 0-3");
    assert_fails(SUBMIT "--array -- qa", 2, "--array needs a value");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_users_options_leave_the_array_and_the_merge_whole, 0,
                        G_N_ELEMENTS(spellings));
    tcase_add_test(tests, an_array_that_is_not_the_shards_is_refused);
    tcase_add_test(tests, saved_outputs_are_scored_in_shards_and_merged);
    tcase_add_test(tests, the_merge_is_told_to_allow_mixed_shards);
    tcase_add_test(tests, saved_outputs_get_no_option_that_has_no_effect);
    tcase_add_test(tests, options_that_shards_cannot_serve_are_refused);
}
