/* Outputs that were made elsewhere or earlier are scored only against what they answer. */
#include "support/fake_task.h"

#define RUN "assay run t.yaml --json "
#define REVERSE "tac i.jsonl > r; mv r i.jsonl; "
#define RENUMBER                                                                                   \
    REVERSE "sed -i 's/\"id\":0/\"id\":9/; s/\"id\":3/\"id\":0/; s/\"id\":9/\"id\":3/' i.jsonl; "
#define MEND "sed -i 's/:5}/:4}/' i.jsonl; "
#define DROP_IDS "sed -i 's/\"id\":[0-9],//' i.jsonl; "
#define NO_PROMPT "sed -i /prompt/d t.yaml; "

/* The outputs in m.txt are all right, and the second reference is wrong. */
static void write_task(void) {
    write_json("i.jsonl", "{'id':0,'q':'1 + 1','answer':2}\n{'id':1,'q':'2 + 2','answer':5}\n"
                          "{'id':2,'q':'3 + 3','answer':6}\n{'id':3,'q':'4 + 4','answer':8}\n");
    write_file("t.yaml", "data: i.jsonl\nprompt: \"{{q}} =\"\nreference: answer\nextract: number\n"
                         "metrics: [exact_match]\n");
    write_file("m.txt", "2\n4\n6\n8\n");
}

struct change {
    const char *before, *after; /* the outputs were made */
    double score;
    const char *refusal;
};

static void assert_scored(const struct change *change, const char *outputs) {
    g_autofree char *command = g_strdup_printf("%s" RUN "--outputs %s", change->after, outputs);
    if (change->refusal) {
        assert_fails(command, STATUS_BAD_INPUT, change->refusal);
        return;
    }
    g_autoptr(json_t) summary = shell_json("%s", command);
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), change->score);
}

#define FEWSHOT "echo 'fewshot: {examples: [{q: 0 + 0, answer: 0}]}' >> t.yaml; "
#define WRITE_BATCH "assay run t.yaml --model m --write-batch b "

static const struct change batches[] = {
    {WRITE_BATCH, "", 0.75},
    {WRITE_BATCH, MEND, 1},
    {WRITE_BATCH, DROP_IDS, 0.75},
    {WRITE_BATCH, RENUMBER, .refusal = "made from other items"},
    {DROP_IDS WRITE_BATCH, REVERSE, .refusal = "made from other items"},
    {WRITE_BATCH, "sed -i 's/3 + 3/3 + 4/' i.jsonl; ", .refusal = "made from other items"},
    {WRITE_BATCH, "sed -i 4d i.jsonl; ", .refusal = "made from other items"},
    {WRITE_BATCH, "sed -i 's/ =/ is/' t.yaml; ", .refusal = "made with another prompt"},
    {WRITE_BATCH "--system Add.", "", .refusal = "made with another prompt"},
    {FEWSHOT WRITE_BATCH, "", 0.75},
    {FEWSHOT WRITE_BATCH "--num-fewshot 0", "", .refusal = "made with another prompt"},
};

START_TEST(a_batchs_results_need_its_questions_and_prompt) {
    write_task();
    outcome_free(shell("%s; cut -d, -f1 b | paste -d' ' - m.txt | sed 's/ \\(.*\\)/,\"response\":"
                       "{\"body\":{\"choices\":[{\"text\":\"\\1\"}]}}}/' > results.jsonl",
                       batches[_i].before));
    assert_scored(&batches[_i], "results.jsonl");
}
END_TEST

START_TEST(a_batch_of_the_first_release_is_read_with_a_warning) {
    write_task();
    /* The hash starts the SHA-256 of "0". */
    write_json("b.jsonl",
               "{'custom_id':'assay-0-0-5feceb66','response':{'body':{'choices':[{'text':'2'}]}}}");
    g_autoptr(outcome) result = shell(RUN "--outputs b.jsonl --limit 1 --min exact_match=1");
    ck_assert_int_eq(result->status, 0);
    assert_contains(result->err, "does not show what it asked");
}
END_TEST

static const struct change saved_runs[] = {
    {"", RENUMBER, 0.75},
    {"", "sed -i 2d i.jsonl; ", 1},
    {DROP_IDS, "sed -i 2d i.jsonl; ", 1},
    {DROP_IDS, "sed -i 1,2d i.jsonl; ", 1},
    {NO_PROMPT, MEND, 1},
    {NO_PROMPT, REVERSE MEND, 1},
    {NO_PROMPT, "sed -i 2d i.jsonl; ", 1},
    {NO_PROMPT, RENUMBER, .refusal = "what was item 0 in this run now has the id 3"},
    {NO_PROMPT "cp i.jsonl kept; " DROP_IDS, "mv kept i.jsonl; " RENUMBER,
     .refusal = "now has the id 3"},
    {NO_PROMPT DROP_IDS, "sed -i 3d i.jsonl; ", .refusal = "no item has the id '3'"},
    /* A prompt that is the same for all does not show which item went. */
    {DROP_IDS "sed -i 's/{{q}}/Sum/' t.yaml; ", "sed -i 3d i.jsonl; ",
     .refusal = "no item has the id '3'"},
    /* With nothing but an id beside them, exchanged references are mended ones. */
    {NO_PROMPT "sed -i 's/\"q[^,]*,//' i.jsonl; ", RENUMBER, 0.25},
};

START_TEST(a_run_of_saved_outputs_follows_its_items_or_is_refused) {
    write_task();
    json_decref(shell_json("%s" RUN "--outputs m.txt", saved_runs[_i].before));
    assert_scored(&saved_runs[_i], "t/m");
}
END_TEST

static void add_up(struct fake_call *call, void *context G_GNUC_UNUSED) {
    g_autofree char *text = g_strdup_printf("%ld", 2 * strtol(fake_prompt(call), NULL, 10));
    fake_answer(call, (struct fake_answer){.text = text});
}

static const struct change logs[] = {
    {.after = REVERSE, 0.75},
    {.after = MEND, 1},
    {.after = RENUMBER, .refusal = "give --outputs the run's folder"},
};

START_TEST(a_log_that_is_given_as_a_file_is_checked) {
    write_task();
    g_autoptr(fake_server) server = fake_server_start(add_up, NULL, false);
    json_decref(fake_run(server, "t.yaml", ""));
    assert_scored(&logs[_i], "results/t/m-*/outputs.jsonl");
}
END_TEST

START_TEST(an_old_run_cannot_vouch_for_what_its_system_prompt_read) {
    outcome_free(shell("cp -r '" SOURCE_DIR "/tests/harness/run/format-1/.' ."));
    g_autoptr(outcome) result = shell(
        "%s sed -i 's/:2,/:3,/' i.jsonl; assay run t.yaml --outputs t/finished -m exact_match",
        _i ? "sed -i 's/\"shots\"/\"system\": \"{{other}}\", &/' results/t/finished-*/run.json;"
           : "");
    ck_assert_int_eq(result->status, 0);
    ck_assert_int_eq(strstr(result->err, "does not show all that it asked") != NULL, _i);
}
END_TEST

START_TEST(a_field_that_a_run_did_not_keep_is_not_done_without) {
    write_file("t.yaml", "data: i.jsonl\nmetrics: [accuracy]\n");
    write_json("i.jsonl", "{'label':0}\n{'label':0}\n{'label':1}\n{'label':1}\n");
    write_json("m.jsonl", "{'prediction':0,'score':0.1}\n{'prediction':0,'score':0.4}\n"
                          "{'prediction':0,'score':0.3}\n{'prediction':0,'score':0.45}\n");
    json_decref(shell_json(RUN "--outputs m.jsonl"));
    /* Release 0.1.0 had no such list. */
    if (_i)
        outcome_free(shell("sed -i 's/\"unread\"/\"other\"/' results/t/*/run.json"));
    json_decref(shell_json(RUN "--outputs t/m -m f1_macro"));
    assert_fails(RUN "--outputs t/m -m roc_auc", STATUS_BAD_INPUT, "the field 'score'");
    json_decref(shell_json(RUN "--outputs m.jsonl -m accuracy,roc_auc"));
    /* Three of the four pairs of a 1 and a 0 are in order. */
    g_autoptr(json_t) summary = shell_json(RUN "--outputs t/m -m roc_auc");
    assert_json_at(summary, "metrics.roc_auc.value", "0.75");
}
END_TEST

static void write_shuffled_task(void) {
    write_json("i.jsonl", "{'id':0,'q':'1 + 1','topic':'sums','c':['2','3'],'answer':0}\n");
    write_file("t.yaml", "data: i.jsonl\nprompt: \"{{q}} =\"\nreference: answer\n"
                         "choices: {list: c, reference: index, shuffle: true, generate: true}\n"
                         "metrics: [accuracy]\n");
    write_json("m.jsonl", "{'id':0,'output':'A'}\n");
}

#define EXCHANGE "sed -i 's/\"2\",\"3\"/\"3\",\"2\"/' i.jsonl; "

START_TEST(saved_outputs_keep_to_their_shuffle) {
    write_shuffled_task();
    g_autoptr(json_t) first = shell_json(RUN "--outputs m.jsonl");
    g_autoptr(json_t) reworded = shell_json("sed -i 's/ =/ is/' t.yaml; " RUN "--outputs t/m");
    ck_assert(json_equal(json_at(first, "metrics"), json_at(reworded, "metrics")));
    assert_fails("sed -i 's/ is/ {{topic}}/' t.yaml; " RUN "--outputs t/m", STATUS_BAD_INPUT,
                 "has changed");
    assert_fails("sed -i 's/shuffle: true, //' t.yaml; " RUN "--outputs t/m", STATUS_BAD_INPUT,
                 "`shuffle` has changed");
}
END_TEST

START_TEST(a_key_that_is_mended_behind_a_shuffle_is_scored_afresh) {
    write_shuffled_task();
    g_autoptr(fake_server) server = fake_server_start(add_up, NULL, false);
    json_decref(fake_run(server, "t.yaml", "--n-samples 2 --temperature 1"));
    outcome_free(shell("sed -i 's/\"prediction\":\"[^\"]*/\"prediction\":\"A/' "
                       "results/t/m-*/outputs.jsonl"));
    g_autoptr(json_t) before = shell_json(RUN "--outputs t/m --name before");
    g_autoptr(json_t) after = shell_json(EXCHANGE RUN "--outputs t/m --name after");
    ck_assert_double_eq(number_at(after, "metrics.accuracy.value"),
                        1 - number_at(before, "metrics.accuracy.value"));
    assert_fails("sed -i 's/\"3\"/\"4\"/' i.jsonl; " RUN "--outputs t/m", STATUS_BAD_INPUT,
                 "has changed");
}
END_TEST

START_TEST(what_is_made_from_a_private_run_is_private) {
    write_task();
    json_decref(shell_json("echo 'private: true' >> t.yaml; " RUN "--outputs m.txt"));
    g_autoptr(json_t) again = shell_json("sed -i /private/d t.yaml; " RUN "--name b --outputs %s",
                                         _i ? "t/m" : "results/t/m-*/outputs.jsonl");
    assert_json_at(again, "private", "true");
    g_autoptr(json_t) third = shell_json(RUN "--name c --outputs t/b");
    assert_json_at(third, "private", "true");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, saved_outputs_keep_to_their_shuffle);
    tcase_add_test(tests, a_key_that_is_mended_behind_a_shuffle_is_scored_afresh);
    tcase_add_loop_test(tests, what_is_made_from_a_private_run_is_private, 0, 2);
    tcase_add_loop_test(tests, a_batchs_results_need_its_questions_and_prompt, 0,
                        G_N_ELEMENTS(batches));
    tcase_add_test(tests, a_batch_of_the_first_release_is_read_with_a_warning);
    tcase_add_loop_test(tests, a_run_of_saved_outputs_follows_its_items_or_is_refused, 0,
                        G_N_ELEMENTS(saved_runs));
    tcase_add_loop_test(tests, a_log_that_is_given_as_a_file_is_checked, 0, G_N_ELEMENTS(logs));
    tcase_add_loop_test(tests, an_old_run_cannot_vouch_for_what_its_system_prompt_read, 0, 2);
    tcase_add_loop_test(tests, a_field_that_a_run_did_not_keep_is_not_done_without, 0, 2);
}
