/* `assay score` as users run it. Expected values are counted by hand, or are a peer's own. */
#include "support/test.h"

#define LOGS SOURCE_DIR "/tests/harness/data/lm_eval/"
#define MATCH " -m exact_match --json"

static void assert_score(const char *command, const char *metric, double value, double items) {
    g_autoptr(json_t) summary = shell_json("%s", command);
    const json_t *score = json_object_get(json_object_get(summary, "metrics"), metric);
    ck_assert_double_eq_tol(number_at(score, "value"), value, 1e-12);
    ck_assert_double_eq(number_at(summary, "n"), items);
}

static void assert_prints(const char *command, const char *expected) {
    g_autoptr(outcome) result = shell("%s", command);
    ck_assert_str_eq(result->out, expected);
}

static void write_examples(void) {
    write_file("p.txt", "a\n\nc\nd\n");
    write_file("r.txt", "a\nb\nc\nx\n");
    write_file("r2.txt", "\nb\n\nd\n");
    write_file("r.csv", "id,reference,kind\n1,a,odd\n2,b,even\n3,c,odd\n4,x,even\n");
    write_file("shuffled.csv", "id,prediction\n3,c\n1.0,a\n4,d\n2,\n");
    write_json("t.jsonl", "{'key':1,'out':{'text':'a'},'gold':['a','z'],'output':'no'}\n"
                          "{'key':2,'out':{'text':'b'},'gold':['c'],'output':'no'}\n");
}

static const struct {
    const char *command;
    double value, items;
} matches[] = {
    {"assay score -p p.txt -r r.txt", 0.5, 4},
    {"assay score -p p.txt -r r.txt r2.txt", 0.75, 4},
    {"assay score -p p.txt -r r.txt --limit 3", 2.0 / 3, 3},
    {"assay score -p p.txt -r r.csv", 0.5, 4},
    {"gzip < p.txt | assay score -p - -r r.txt", 0.5, 4},
    {"assay score -p shuffled.csv -r r.csv", 0.5, 4},
    {"assay score -p shuffled.csv -r r.csv -r r2.txt", 0.75, 4},
    {"assay score -p shuffled.csv -r r.csv --limit 1", 1, 1},
    {"cat shuffled.csv | assay score -p - -r r.csv", 0.5, 4},
    {"head -3 shuffled.csv | assay score -p - -r r.csv --on-error wrong", 0.5, 4},
    {"head -3 shuffled.csv | assay score -p - -r r.csv --on-error skip", 1, 2},
    {"assay score t.jsonl --prediction-field out.text --id-field KEY", 0.5, 2},
    {"assay score t.jsonl --prediction-field out.text --reference-field 'gold[-1]'", 0, 2},
    {"assay score -p t.jsonl -r t.jsonl --input-format lines", 1, 2},
};

START_TEST(files_are_joined) {
    write_examples();
    g_autofree char *command = g_strconcat(matches[_i].command, MATCH, NULL);
    assert_score(command, "exact_match", matches[_i].value, matches[_i].items);
}
END_TEST

static const struct {
    const char *command, *message;
} mistakes[] = {
    {"assay score", "name a file"},
    {"assay score t.jsonl -p p.txt", "not both"},
    {"assay score absent.csv", "cannot read absent.csv"},
    {"assay score .", "cannot read ."},
    {"assay score p.txt", "give the outputs with -p and their references with -r"},
    {"assay score r.csv", "r.csv:2: no prediction field (found: 'id', 'reference', 'kind')"},
    {"assay score t.jsonl --prediction-field out.txt", "t.jsonl:1: no field 'out.txt'"},
    {"assay score -p p.txt -r r.csv --group-field sort", "sort"},
    {"assay score -p p.txt -r r.txt --input-format line", "'lines'"},
    {"assay score -p - -r - < p.txt", "only one file can be standard input"},
    {"assay score -p p.txt r2.txt -r r.txt - < r.txt", "must be a file"},
    {"assay score -p p.txt -r r.txt --per-item ./r.txt", "would replace the input r.txt"},
    {"seq 5000 > p.txt; seq 3000 | assay score -p p.txt -r -",
     "p.txt has 5000 rows but standard input has 3000"},
    {"echo 5,e >> shuffled.csv; assay score -p shuffled.csv -r r.csv",
     "shuffled.csv:6: no row of r.csv has the id '5'"},
    {"echo 3,e >> shuffled.csv; assay score -p shuffled.csv -r r.csv",
     "shuffled.csv:6: the id '3' is repeated from shuffled.csv:2"},
    {"echo 1,e,odd >> r.csv; assay score -p shuffled.csv -r r.csv",
     "r.csv:6: the id '1' is repeated"},
    {"head -4 r.csv > s.csv; assay score -p shuffled.csv -r r.csv s.csv",
     "r.csv:5: s.csv has no row with this id"},
    {"(echo id,output,label; seq 9000; echo 17) | sed '2,$s/$/,a,b/' | assay score - -j 1",
     "standard input:9002: the id '17' is repeated"},
    {"printf 'ok\\ncaf\\351\\n\\n.' | assay score -p - -r r.txt",
     "standard input:2: the text is not UTF-8"},
    {"printf 'a\\0b\\0' | assay score -p - -r r.txt --limit 1", "NUL byte"},
    {"assay score -p p.txt -r r.txt --min bleu=1", "bleu"},
    /* Limits */
    {"yes | tr -d '\\n' | assay score -p - -r r.txt", "longer than the limit of 64 MB"},
    {"(cat t.jsonl; yes '') | assay score -", "longer than the limit of 64 MB"},
    {"(printf 'output,label\\n\"'; yes) | assay score -",
     "standard input:2: the record that starts"},
    {"(cat r.csv; yes ,,) | assay score -p p.txt -r -", "blank rows"},
    {"(echo 1 0 a 1; yes '') | assay score -p p.txt -r - -m map", "blank rows"},
    {"seq -s , 200000 > t.csv; assay score t.csv", "limit of 100000 columns"},
    {"yes '[' | head -70 > a; yes ']' | head -70 | cat a - | assay score -", "limit of 64 levels"},
    {"yes '[' | head -9000 | assay score -", "limit of 64 levels"},
};

START_TEST(mistakes_are_named_and_print_no_score) {
    write_examples();
    g_autoptr(outcome) result = shell("%s", mistakes[_i].command);
    assert_contains(result->err, mistakes[_i].message);
    ck_assert_int_eq(result->status, 2);
    ck_assert_str_eq(result->out, "");
}
END_TEST

START_TEST(a_late_fault_leaves_no_results) {
    write_file("kept", "old");
    outcome_free(shell("seq 5000 > good; (seq 4999; printf '\\377') > bad"));
    assert_prints("assay score -p good bad -r good --per-item kept; echo $?; cat kept; ls",
                  "2\noldbad\ngood\nkept\n");
    assert_prints("assay score -p good bad -r good --per-item -; echo $?", "2\n");
    assert_fails("assay score -p good -r good --per-item /dev/full", 1, "No space left");
}
END_TEST

START_TEST(ids_that_fall_out_of_step_late_are_joined_all_the_same) {
    outcome_free(shell("(echo id,text; seq 5000 | sed 's/.*/&,&/') > r.csv;"
                       "(head -4999 r.csv; echo 5000,5000; echo 4999,no) > p.csv"));
    assert_score("assay score -p p.csv -r r.csv --per-item lines" MATCH, "exact_match", 0.9998,
                 5000);
    assert_prints("wc -l < lines; grep -c '\"exact_match\":0' lines", "5000\n1\n");
}
END_TEST

START_TEST(an_item_without_an_output_is_missing) {
    write_examples();
    g_autoptr(outcome) result = shell(
        "head -3 shuffled.csv > p.csv; assay score -p p.csv -r r.csv --min exact_match=2" MATCH);
    ck_assert_int_eq(result->status, 3);
    assert_contains(result->out, "\"missing\":2");
    assert_contains(result->err, "item 2: no output");
}
END_TEST

START_TEST(only_a_row_with_an_error_met_a_fault) {
    write_file("t.csv", "output,answer,why\na,a,\n,b,timeout\n");
    write_json("t.jsonl", "{'output':'a','answer':'a'}\n{'answer':'b','why':'timeout'}\n"
                          "{'output':'c','answer':'d','why':null}\n");
    write_json("log.jsonl", "{'output':'a','answer':'a','error':'a typo'}\n"
                            "{'output':null,'answer':'b','error':'rate limit'}\n");
    assert_fails("assay score log.jsonl", 3, "item 1: rate limit");
    assert_score("assay score t.csv --error-field why --on-error skip" MATCH, "exact_match", 1, 1);
    assert_score("assay score t.jsonl --error-field why --on-error skip" MATCH, "exact_match", 0.5,
                 2);
}
END_TEST

START_TEST(labels_are_classified_and_references_are_compared_as_text) {
    write_file("t.csv", "prediction,True Label\na b,a b\na c,a b\n");
    assert_score("assay score t.csv --json", "accuracy", 0.5, 2);
    assert_score("sed 's/True Label/reference/' t.csv | assay score - --json", "rouge1", 0.75, 2);
    write_file("numbers.csv", "prediction,target\n1,1\n0.5,2\n");
    assert_score("assay score numbers.csv --json", "mae", 0.75, 2);
    assert_score("sed 's/0.5/1/' numbers.csv | assay score - --json", "accuracy", 0.5, 2);
}
END_TEST

START_TEST(groups_come_from_either_file) {
    write_examples();
    g_autoptr(json_t) summary =
        shell_json("assay score -p shuffled.csv -r r.csv --group-field Kind" MATCH);
    ck_assert_double_eq(number_at(summary, "groups.odd.metrics.exact_match.value"), 1);
    ck_assert_double_eq(number_at(summary, "groups.even.metrics.exact_match.value"), 0);
    ck_assert_double_eq(number_at(summary, "counts.empty"), 1);
}
END_TEST

START_TEST(a_repeated_id_is_a_sample_for_pass_at_k) {
    write_file("s.csv", "task_id,passed\na,True\nb,False\na,False\nb,False\n");
    assert_score("assay score s.csv --json", "pass@1", 0.25, 2);
    assert_score("assay score - -m pass@2 --json < s.csv", "pass@2", 0.5, 2);
    assert_score("assay score s.csv -m pass@2 --limit 1 --json", "pass@2", 1, 1);
}
END_TEST

START_TEST(each_further_system_is_compared_with_the_first) {
    write_examples();
    g_autoptr(json_t) last =
        shell_json("assay score -p old=p.txt -p r2.txt new=r.txt -r r.txt" MATCH " | tail -1");
    ck_assert_str_eq(json_text_at(last, "base"), "old");
    ck_assert_str_eq(json_text_at(last, "new"), "new");
    ck_assert_double_eq(number_at(last, "metrics.exact_match.difference"), 0.5);
    assert_fails("assay score -p r.txt p.txt -r r.txt --min exact_match=0.6" MATCH, 4,
                 "exact_match");
}
END_TEST

START_TEST(batch_results_join_references_by_id_or_position) {
    write_examples();
    write_json("b.jsonl",
               "{'custom_id':'assay-2-0-0123abcd','response':{'body':{'choices':[{'text':'c'}]}}}\n"
               "{'custom_id':'assay-0-0-0123abcd','response':null,'error':{'message':'late'}}\n");
    g_autoptr(json_t) summary =
        shell_json("assay score -p b.jsonl -r r.csv --on-error wrong" MATCH);
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), 0.25);
    ck_assert_double_eq(number_at(summary, "counts.error"), 1);
    ck_assert_double_eq(number_at(summary, "counts.missing"), 2);
    assert_score(
        "sed 's/assay-2[^\"]*/3/; 2d' b.jsonl | assay score -p - -r r.csv --on-error skip" MATCH,
        "exact_match", 1, 1);
    assert_fails("head -2 r.txt | assay score -p b.jsonl -r -", 2,
                 "no row with the id or position '2'");
}
END_TEST

/* Logs of lm-evaluation-harness on small tasks of our own, and the figures that it reported. */
static const struct {
    const char *arguments, *metric;
    double value, standard_error;
} logged[] = {
    {"sums.jsonl -m exact_match --json", "exact_match", 0.5, 0.15075567228888181},
    {"sums.jsonl -m exact_match --json | tail -1", "exact_match", 0.75, 0.1305582419667734},
    {"sums.jsonl --filter flexible-extract --json", "success_rate", 0.75, 0.1305582419667734},
    {"sums.jsonl --filter flexible-extract --reference-field doc.answer --extract number" MATCH,
     "exact_match", 0.75},
    {"pick.jsonl --json", "accuracy", 0.25, 0.1305582419667734},
    {"pick.jsonl --json", "acc_norm", 0.3333333333333333, 0.14213381090374033},
    {"last.jsonl --json", "perplexity", 1.57754984809593},
    {"roll.jsonl --json", "word_perplexity", 1.0375890402635028},
    {"roll.jsonl --json", "byte_perplexity", 1.0084615347307107},
    {"roll.jsonl --json", "bits_per_byte", 0.012156056968652554},
};

START_TEST(a_harness_log_gives_that_runs_own_figures) {
    g_autoptr(json_t) summary = shell_json("assay score " LOGS "samples_%s", logged[_i].arguments);
    const json_t *score = json_object_get(json_object_get(summary, "metrics"), logged[_i].metric);
    ck_assert_double_eq(number_at(summary, "n"), 12);
    ck_assert_double_eq_tol(number_at(score, "value"), logged[_i].value, 1e-12);
    if (logged[_i].standard_error > 0)
        ck_assert_double_eq_tol(number_at(score, "stderr"), logged[_i].standard_error, 1e-12);
}
END_TEST

START_TEST(a_log_marked_by_other_rules_is_not_matched_as_it_stands) {
    outcome_free(
        shell("head -12 " LOGS "samples_sums.jsonl | sed 's/\"target\": \"/&#### /' > log"));
    assert_fails("assay score log -m exact_match", 2, "log:1: that run's exact_match accepted");
    assert_score("assay score log --json", "success_rate", 0.5, 12);
    assert_score("assay score log --extract number" MATCH, "exact_match", 0.5, 12);
    assert_score("assay score log --extract none" MATCH, "exact_match", 0, 12);
}
END_TEST

START_TEST(equal_cells_of_two_tables_with_semicolons_stay_equal) {
    static const char texts[] = "1;0,5\n2;no\n3;none\n4;1.234,5\n5;few\n";
    static const char numbers[] = "1;0,5\n2;7\n3;8\n4;1.234,5\n5;9\n";
    g_autofree char *outputs = g_strconcat("id;prediction\n", _i ? texts : numbers, NULL);
    g_autofree char *references = g_strconcat("id;reference\n", _i ? numbers : texts, NULL);
    write_file("p.csv", outputs);
    write_file("r.csv", references);
    assert_score("assay score -p p.csv -r r.csv" MATCH, "exact_match", 0.4, 5);
    write_file("t.yaml", "{name: t, data: r.csv, metrics: [exact_match]}");
    assert_score("assay run t.yaml --outputs p.csv --json", "exact_match", 0.4, 5);
}
END_TEST

START_TEST(filter_chains_are_never_mixed) {
    g_autoptr(outcome) piped = shell("cat " LOGS "samples_sums.jsonl | assay score -");
    assert_contains(piped->out, "stdin,strict-match: 12 items");
    assert_contains(piped->out, "stdin,flexible-extract: 12 items");
    assert_fails("assay score " LOGS "samples_sums.jsonl --filter strict", 2, "strict-match");
    assert_fails("assay score - --filter x < " LOGS "samples_sums.jsonl", 2,
                 "unknown filter chain 'x'");
    assert_fails("cat " LOGS "samples_pick.jsonl " LOGS "samples_last.jsonl | assay score -", 2,
                 "standard input:13: this is not an lm-evaluation-harness sample like the first");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, files_are_joined, 0, G_N_ELEMENTS(matches));
    tcase_add_loop_test(tests, mistakes_are_named_and_print_no_score, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_late_fault_leaves_no_results);
    tcase_add_test(tests, ids_that_fall_out_of_step_late_are_joined_all_the_same);
    tcase_add_test(tests, an_item_without_an_output_is_missing);
    tcase_add_test(tests, only_a_row_with_an_error_met_a_fault);
    tcase_add_test(tests, labels_are_classified_and_references_are_compared_as_text);
    tcase_add_test(tests, groups_come_from_either_file);
    tcase_add_test(tests, a_repeated_id_is_a_sample_for_pass_at_k);
    tcase_add_test(tests, each_further_system_is_compared_with_the_first);
    tcase_add_test(tests, batch_results_join_references_by_id_or_position);
    tcase_add_loop_test(tests, a_harness_log_gives_that_runs_own_figures, 0, G_N_ELEMENTS(logged));
    tcase_add_test(tests, a_log_marked_by_other_rules_is_not_matched_as_it_stands);
    tcase_add_loop_test(tests, equal_cells_of_two_tables_with_semicolons_stay_equal, false,
                        true + 1);
    tcase_add_test(tests, filter_chains_are_never_mixed);
}
