/* assay-slurm with a stand-in for sbatch that runs each job at once. `./dev slurm` uses Slurm. */
#include "support/quiz.h"

#define SUBMIT "PATH=$PWD:$PATH " SOURCE_DIR "/slurm/assay-slurm "

static void prepare(void) {
    write_file("sbatch", "#!/bin/bash\n"
                         "last=0\n"
                         "while [[ $1 == -* ]]; do\n"
                         "    [[ $1 == --array=* ]] && last=${1##*-}\n"
                         "    shift\n"
                         "done\n"
                         "for i in $(seq 0 $last); do\n"
                         "    SLURM_JOB_ID=$$ SLURM_ARRAY_TASK_ID=$i \"$@\" >&2\n"
                         "    echo \"$3 exit $?\" >&2\n"
                         "done\n"
                         "echo \"$$;cluster\"\n");
    assert_succeeds("chmod +x sbatch");
    write_quiz("quiz", 6);
    write_answers("my model.jsonl", "110101");
}

START_TEST(a_failed_shard_is_named_and_only_it_runs_again) {
    static const char command[] = SUBMIT "--setup setup.sh 3 --time=5 -- quiz.yaml -o out "
                                         "--outputs 'my model.jsonl' --min exact_match=0.6";
    prepare();
    write_file("setup.sh", "echo $SLURM_ARRAY_TASK_ID >> started\n"
                           "[ $SLURM_ARRAY_TASK_ID != 1 ] || [ -e mended ]\n");
    assert_fails(command, 0, "unfinished shards: 1; the same command resumes them\nmerge exit 3");
    write_file("mended", "");
    assert_fails(command, 0, "merge exit 0");
    assert_fails(command, 0, "merge exit 0");
    g_autofree char *started = read_file("started");
    ck_assert_str_eq(g_strdelimit(started, "\n", ' '), "0 1 2 1 0 1 2 ");
    g_autoptr(json_t) leaderboard = shell_json("assay leaderboard -o out --json");
    ck_assert_double_eq_tol(number_at(leaderboard, "boards.0.entries.0.value"), 4.0 / 6, 1e-12);
    assert_json(json_at(leaderboard, "unranked"), "[]");
}
END_TEST

START_TEST(gates_judge_the_whole_and_mistakes_are_refused) {
    prepare();
    assert_fails(SUBMIT "2 -- quiz.yaml --outputs my* --min=exact_match=0.7", 0, "merge exit 4");
    assert_fails(SUBMIT "0 -- quiz.yaml", 2, "the number of shards");
    assert_fails(SUBMIT "2 quiz.yaml", 2, "after --");
    assert_fails(SUBMIT "2 -- quiz.yaml --shard 0/2", 2, "leave out --shard");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_failed_shard_is_named_and_only_it_runs_again);
    tcase_add_test(tests, gates_judge_the_whole_and_mistakes_are_refused);
}
