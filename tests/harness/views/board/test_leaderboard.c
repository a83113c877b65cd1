#include "support/quiz.h"
#include "views/board/board.h"
#include "views/board/ties.h"

#include <math.h>

static const char top[] = "11111111111111111111", near[] = "11111111111111111100",
                  low[] = "11110000000000000000";

static void store_three(const char *name, const char *options) {
    write_quiz(name, 20);
    store_quiz(name, "low", low, options);
    store_quiz(name, "top", top, options);
    store_quiz(name, "near", near, options);
}

static void assert_column(const json_t *entries, const char *key, const char *expected) {
    g_autoptr(json_t) column = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append(column, json_at(json_array_get(entries, i), key));
    assert_json(column, expected);
}

START_TEST(holm_steps_down_and_never_decreases) {
    double p[] = {0.04, NAN, 0.01, 0.03, 0.005, 0.6};
    const double expected[] = {0.09, NAN, 0.04, 0.09, 0.025, 0.6};
    holm_adjust(p, G_N_ELEMENTS(p));
    for (size_t i = 0; i < G_N_ELEMENTS(p); i++)
        ck_assert(isnan(expected[i]) ? isnan(p[i]) : fabs(p[i] - expected[i]) < 1e-15);
}
END_TEST

START_TEST(ranks_and_marks_ties) {
    store_three("quiz", _i ? "-m levenshtein" : "");
    g_autoptr(json_t) stored = json_read_stored("results/leaderboard.json", NULL);
    const json_t *entries = json_at(stored, "boards.0.entries");
    assert_column(entries, "model", "['top', 'near', 'low']");
    assert_column(entries, "rank", "[1, 2, 3]");
    assert_column(entries, "tied_with", "[['near'], ['top'], []]");
    assert_json(json_at(stored, "boards.0.lower_is_better"), _i ? "true" : "false");
    g_autoptr(json_t) printed = shell_json("assay leaderboard --format json");
    ck_assert(json_equal(stored, printed));
}
END_TEST

/* Six discordant items give p = 1/32, which one comparison passes and three do not. */
START_TEST(ties_allow_for_the_number_of_comparisons) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "a", top, "");
    store_quiz("quiz", "b", "00000011111111111111", "");
    g_autoptr(json_t) two = shell_json("assay leaderboard --json");
    assert_column(json_at(two, "boards.0.entries"), "tied_with", "[[], []]");
    store_quiz("quiz", "c", "00000011111111111111", "");
    g_autoptr(json_t) three = shell_json("assay leaderboard --json");
    assert_json(json_at(three, "boards.0.entries.0.tied_with"), "['b', 'c']");
    assert_column(json_at(three, "boards.0.entries"), "rank", "[1, 2, 2]");
    ck_assert_double_eq_tol(number_at(three, "boards.0.p.0.1"), 3.0 / 32, 1e-12);
}
END_TEST

START_TEST(only_items_prompt_and_ranking_metric_split_boards) {
    store_three("quiz", "");
    store_quiz("quiz", "low", top, "-m exact_match,cer");
    store_quiz("quiz", "top", low, "--limit 5");
    store_quiz("quiz", "top", top, "-m levenshtein");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    ck_assert_uint_eq(json_array_size(json_at(result, "boards")), 3);
    assert_column(json_at(result, "boards.0.entries"), "value", "[1.0, 1.0, 0.9]");
    assert_json(json_at(result, "overall"), "null");
    g_autoptr(outcome) latest = shell("assay show quiz/top");
    assert_contains(latest->out, "worst levenshtein first");
}
END_TEST

START_TEST(shards_and_incomplete_runs_are_mentioned_but_not_ranked) {
    store_three("quiz", "");
    store_quiz("quiz", "part", top, "--shard 1/2");
    write_answers("top.jsonl", "-0000000000000000000");
    assert_fails("assay run quiz.yaml --outputs top.jsonl", 3, "incomplete");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "value", "[1.0, 0.9, 0.2]");
    assert_column(json_at(result, "unranked"), "model", "['part', 'top']");

    store_quiz("quiz", "top", "--111111111111111111", "--on-error skip");
    g_autoptr(outcome) table = shell("assay leaderboard");
    assert_contains(table->out, "2 missing, --on-error skip for 2");
    assert_contains(table->out, "shard 1 of 2");
    ck_assert(!strstr(table->out, "incomplete"));
    g_autoptr(json_t) skipped = shell_json("assay leaderboard --json");
    assert_column(json_at(skipped, "boards.0.entries"), "tied_with", "[['near'], ['top'], []]");
}
END_TEST

START_TEST(the_overall_table_holds_those_that_ran_every_task) {
    store_three("first", "");
    write_quiz("second", 20);
    store_quiz("second", "near", top, "-m levenshtein");
    store_quiz("second", "top", near, "-m levenshtein");
    store_quiz("second", "low", low, "-m levenshtein");
    store_quiz("second", "only", top, "-m levenshtein");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    const json_t *entries = json_at(result, "overall.entries");
    assert_column(entries, "model", "['top', 'near', 'low']");
    assert_column(entries, "mean_rank", "[1.5, 1.5, 3.0]");
    assert_column(entries, "rank", "[1, 1, 3]");
    assert_column(entries, "tied_with", "[['near'], ['top'], []]");
    g_autoptr(outcome) table = shell("assay leaderboard --format markdown");
    assert_contains(table->out, "| 3 | low | 3.00 | 0.2000 | 2.4000 |  |\n");
}
END_TEST

/* On "noise" the ranks run against the other task's, and no test parts any two. */
START_TEST(a_task_orders_only_the_models_that_it_tells_apart) {
    static const char *const runs[][3] = {{"a", "11111111111111111111", "11111111110000000000"},
                                          {"b", "11111111110000000000", "11111111111110000000"},
                                          {"c", "00000000000000000000", "11111111111100000000"}};
    write_quiz("clear", 20);
    write_quiz("noise", 20);
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        store_quiz("clear", runs[i][0], runs[i][1], "");
        store_quiz("noise", runs[i][0], runs[i][2], "");
    }
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    assert_column(json_at(result, "overall.entries"), "model", "['a', 'b', 'c']");
    assert_column(json_at(result, "overall.entries"), "mean_rank", "[1.5, 2.0, 2.5]");
}
END_TEST

/* New: a board of the models a to f. `wins` holds pairs such as "ab", for a beats b; the rest tie.
 */
static json_t *board_of(const char *name, const char *wins) {
    json_t *entries = json_array();
    for (int own = 'a'; own <= 'f'; own++) {
        json_t *entry = json_pack("{so si si s[] s[]}", "model", json_sprintf("%c", own), "rank", 1,
                                  "value", 0, "tied_with", "beaten_by");
        for (int rival = 'a'; rival <= 'f'; rival++) {
            const bool loses = strstr(wins, (char[]){(char)rival, (char)own, 0});
            if (rival != own && !strstr(wins, (char[]){(char)own, (char)rival, 0}))
                json_array_append_new(json_at(entry, loses ? "beaten_by" : "tied_with"),
                                      json_sprintf("%c", rival));
        }
        json_array_append_new(entries, entry);
    }
    return json_pack("{ss so}", "task", name, "entries", entries);
}

static const char *const standings[][3] = {
    {"ab", "bc bd be bf", "[1, 2, 3, 3, 3, 3]"}, /* b has the better mean rank */
    {"ab", "bc bd", "[1, 2, 3, 3, 5, 5]"},       /* they have the same */
    {"ab cd ef", "bc de fa", "[1, 2, 3, 4, 5, 6]"},
};

START_TEST(no_model_is_placed_above_one_that_outdoes_it) {
    g_autoptr(json_t) boards =
        json_pack("[oo]", board_of("one", standings[_i][0]), board_of("two", standings[_i][1]));
    g_autoptr(json_t) overall = overall_rank(boards);
    assert_column(json_at(overall, "entries"), "rank", standings[_i][2]);
    assert_json(json_at(overall, "entries.0.model"), "'a'");
    assert_json(json_at(overall, "entries.1.model"), "'b'");
}
END_TEST

START_TEST(a_pair_with_no_test_is_untested_and_not_tied) {
    write_quiz("one", 1);
    write_quiz("two", 20);
    store_quiz("one", "a", "1", "");
    store_quiz("one", "b", "0", "");
    store_quiz("two", "a", top, "");
    store_quiz("two", "b", near, "");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    static const char *const tables[] = {"boards.0.entries", "overall.entries"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_column(json_at(result, tables[i]), "tied_with", "[[], []]");
        assert_column(json_at(result, tables[i]), "untested_with", "[['b'], ['a']]");
    }
    g_autoptr(outcome) table = shell("rm -r results/two; assay leaderboard");
    assert_contains(table->out, "untested with");
    ck_assert(!strstr(table->out, "tied") && !strstr(table->out, "Tied"));
    g_autoptr(outcome) csv = shell("assay leaderboard --format csv");
    assert_contains(csv->out, ",\"b\"\n");
}
END_TEST

/* "picky" skipped the items that "whole" got wrong, and of the rest lost six and gained none. */
START_TEST(the_test_and_not_the_rank_says_who_beats_whom) {
    write_quiz("quiz", 30);
    store_quiz("quiz", "whole", "111111111111111110000000000000", "");
    store_quiz("quiz", "picky", "00000011111111111-------------", "--on-error skip");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "beaten_by", "[['whole'], []]");
    assert_contains(json_text_at(result, "boards.0.entries.0.notes"), "loses to whole");
}
END_TEST

static void write_losses(const char *path, size_t tokens, double nats) {
    g_autoptr(GString) out = g_string_new("{\"token_logprobs\": [null");
    for (size_t i = 0; i < tokens; i++)
        g_string_append_printf(out, ", %g", -nats / (double)tokens * (double)(i % 7) / 3);
    write_file(path, g_string_append(out, "]}\n")->str);
}

START_TEST(one_long_document_tells_models_apart) {
    assert_succeeds("seq 1000 > book.txt");
    write_losses("a.jsonl", 700, 2000);
    write_losses("b.jsonl", 1400, 2000);
    write_losses("c.jsonl", 2100, 3000);
    g_autoptr(json_t) result = shell_json(
        "assay run perplexity --data book.txt --outputs ?.jsonl >&2 && assay leaderboard --json");
    const json_t *last = json_at(result, "boards.0.entries.2");
    ck_assert_uint_eq(json_array_size(json_at(last, "beaten_by")), 2);
    ck_assert_uint_eq(json_array_size(json_at(result, "boards.0.entries.0.tied_with")), 1);
    ck_assert(number_at(last, "ci95.0") < number_at(last, "value"));
    assert_fails("assay compare perplexity/a perplexity/c --fail-on-regression", 4,
                 "c is worse than a on bits_per_byte");
}
END_TEST

/* The second run is merged from shards, and the third is as release 0.1.0 stored it. */
START_TEST(scores_from_0_to_1_have_intervals_from_0_to_1) {
    write_file("t.yaml", "name: t\ndata: items.csv\nmetrics: [judge_score]\n");
    write_file("items.csv", "id,question\na,x\nb,y\nc,z\n");
    write_file("m.csv", "id,score\na,1\nb,0.25\nc,1\n");
    g_autoptr(json_t) result = shell_json(
        "(assay run t.yaml --outputs a=m.csv c=m.csv && "
        "for i in 0 1; do assay run t.yaml --outputs b=m.csv --shard $i/2; done && "
        "assay merge results/t/b-*) >&2 && "
        "sed -i -z 's/\"ci95\": [^]]*]/\"ci95\": [-0.33, 1.83]/' results/t/c-*/summary.json && "
        "rm results/leaderboard.json && assay leaderboard --json");
    const json_t *entries = json_at(result, "boards.0.entries");
    ck_assert_uint_eq(json_array_size(entries), 3);
    for (size_t i = 0; i < json_array_size(entries); i++)
        ck_assert(number_at(json_array_get(entries, i), "ci95.0") == 0 &&
                  number_at(json_array_get(entries, i), "ci95.1") == 1);
}
END_TEST

/* The same three samples of each item, whose sum depends on their order. */
START_TEST(scores_that_differ_by_rounding_are_level) {
    write_file("t.yaml", "name: t\ndata: items.csv\nmetrics: [judge_score]\n");
    write_file("items.csv", "id,question\na,x\nb,y\n");
    write_file("up.csv", "id,score\na,.1\na,.2\na,.3\nb,.1\nb,.2\nb,.3\n");
    write_file("down.csv", "id,score\na,.3\na,.2\na,.1\nb,.3\nb,.2\nb,.1\n");
    g_autoptr(json_t) result = shell_json(
        "assay run t.yaml --outputs up.csv down.csv too=up.csv >&2 && assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "rank", "[1, 1, 1]");
    g_autoptr(outcome) table = shell("assay leaderboard; assay compare t/up t/down");
    assert_contains(table->out, "cannot be told apart");
    ck_assert(!strstr(table->out, "1, 1") && !strstr(table->out, "lost"));
}
END_TEST

START_TEST(names_stay_text_in_every_format) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "=SUM(1,\"2\")", top, "");
    store_quiz("quiz", "<img src=x>|[a](b)", near, "");
    store_quiz("quiz", "red\033[31m\302\233", low, "");
    static const char *const formats[][2] = {
        {"table", "red\\x1b[31m\\x9b"},
        {"json", "red\\u001B[31m\\u009B"},
        {"markdown", "| \\<img src=x\\>\\|\\[a\\](b) |"},
        {"csv", ",1,\"'=SUM(1,\"\"2\"\")\",1,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(outcome) result = shell("assay leaderboard --format %s", formats[i][0]);
        assert_contains(result->out, formats[i][1]);
        ck_assert(!strchr(result->out, '\033') && !strstr(result->out, "\302\233"));
        ck_assert(!g_str_equal(formats[i][0], "csv") || !strstr(result->out, ",\"="));
    }
    assert_fails("assay leaderboard --format cvs", 2, "csv");
    assert_fails("assay leaderboard --format csv --json", 2, "give one");
}
END_TEST

START_TEST(writers_at_once_lose_no_entry) {
    write_quiz("quiz", 20);
    write_answers("answers.jsonl", near);
    assert_succeeds(
        "for i in $(seq 12); do assay run quiz.yaml --outputs m$i=answers.jsonl & done; wait");
    g_autoptr(json_t) stored = json_read_stored("results/leaderboard.json", NULL);
    ck_assert_uint_eq(json_array_size(json_at(stored, "boards.0.entries")), 12);
}
END_TEST

static const char *const damages[][2] = {
    {"echo '{' > summary.json", "damaged"},
    {"echo '{\"format\": 1}' > summary.json", "damaged at 'task'"},
    {"sed -i 's/\"format\": 1/\"format\": 2/' summary.json", "format 2, from a newer assay"},
    {"sed -i '1s/$/\"shard\": {},/' summary.json", "damaged at 'shard'"},
    {"rm stats-* ../../leaderboard.json", "No such file"},
    {"rm summary.json; echo > run.json", "run.json"},
};

START_TEST(a_damaged_run_is_named_and_the_rest_are_ranked) {
    store_three("quiz", "");
    g_autofree char *spoil = g_strdup_printf("cd results/quiz/near-* && %s", damages[_i][0]);
    assert_succeeds(spoil);
    assert_fails("assay leaderboard", 0, "results/quiz/near-");
    assert_fails("assay leaderboard", 0, damages[_i][1]);
    g_autoptr(json_t) stored = json_read_stored("results/leaderboard.json", NULL);
    assert_column(json_at(stored, "boards.0.entries"), "model", "['top', 'low']");
}
END_TEST

START_TEST(the_file_is_made_again_unless_it_is_newer) {
    assert_fails("assay leaderboard", 2, "no results folder");
    store_three("quiz", "");
    g_autoptr(json_t) before = shell_json("assay leaderboard --json");
    static const char *const edits[] = {"rm", "truncate -s 100", "sed -i s/near/far/"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(json_t) after =
            shell_json("%s results/leaderboard.json && assay leaderboard --json", edits[i]);
        ck_assert(json_equal(before, after));
    }
    write_file("results/leaderboard.json", "{\"format\": 2}");
    assert_fails("assay leaderboard", 2, "newer assay");
    assert_fails("assay leaderboard -o results/quiz/top-*", 2, "one run's folder");
}
END_TEST

START_TEST(an_unchanged_board_is_not_read_again) {
    store_three("quiz", "");
    assert_succeeds("rm results/quiz/*/stats-*");
    store_quiz("quiz", "trial", top, "--limit 5");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "tied_with", "[['near'], ['top'], []]");
}
END_TEST

START_TEST(an_undefined_score_has_no_rank) {
    write_file("items.csv", "id,label\na,1\nb,0\nc,1\n");
    write_file("good.csv", "id,prediction\na,1\nb,0\nc,0\n");
    write_file("never.csv", "id,prediction\na,0\nb,0\nc,0\n");
    g_autoptr(json_t) result =
        shell_json("assay run classification --data items.csv --outputs never.csv good.csv "
                   "-m precision >&2 && assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "rank", "[1, null]");
    ck_assert(json_text_at(result, "boards.0.entries.1.reason"));
}
END_TEST

START_TEST(bleu_ties_the_online_systems_above_lt22) {
    need_reference_data();
    g_autofree char *prefix = reference_data("wmt22/de-en");
    g_autoptr(json_t) result =
        shell_json("p=%s; assay run translation -m bleu --data $p.refA.txt --outputs "
                   "A=$p.Online-A.txt B=$p.Online-B.txt LT22=$p.LT22.txt >&2 && "
                   "assay leaderboard --json",
                   prefix);
    assert_column(json_at(result, "boards.0.entries"), "model", "['A', 'B', 'LT22']");
    assert_column(json_at(result, "boards.0.entries"), "tied_with", "[['B'], ['A'], []]");
}
END_TEST

START_TEST(other_examples_make_another_board) {
    write_quiz("quiz", 4);
    write_quiz_example("quiz", 100);
    store_quiz("quiz", "before", "1100", "");
    ask_quiz("quiz", "first", "first", "");
    write_quiz_example("quiz", 200);
    ask_quiz("quiz", "second", "second", "");
    store_quiz("quiz", "after", "1000", "");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    ck_assert_uint_eq(json_array_size(json_at(result, "boards")), 2);
    assert_column(json_at(result, "boards.0.entries"), "model", "['first', 'before', 'after']");
    assert_column(json_at(result, "boards.1.entries"), "model", "['second']");
    ck_assert_str_ne(json_text_at(result, "boards.0.setup.examples"),
                     json_text_at(result, "boards.1.setup.examples"));
    g_autoptr(outcome) table = shell("assay leaderboard");
    assert_contains(table->out, ", examples ");
}
END_TEST

START_TEST(an_entry_notes_its_served_model_and_a_dialect_that_differs) {
    write_quiz("quiz", 4);
    ask_quiz("quiz", "a", "weights-v1", "");
    store_quiz("quiz", "saved", "1100", "");
    g_autoptr(outcome) alike = shell("assay leaderboard");
    assert_contains(alike->out, "served by weights-v1");
    ck_assert(!strstr(alike->out, "--api"));
    ask_quiz("quiz", "b", "weights-v2", "--api completions");
    g_autoptr(json_t) result = shell_json("assay leaderboard --json");
    assert_json(json_at(result, "boards.0.entries.1.served_models"), "['weights-v2']");
    assert_contains(json_text_at(result, "boards.0.entries.0.notes"), "--api chat");
    assert_contains(json_text_at(result, "boards.0.entries.1.notes"), "--api completions");
}
END_TEST

START_TEST(a_scorers_metric_ranks_and_interpreters_that_differ_are_noted) {
    write_code_quiz();
    g_autoptr(json_t) alike =
        shell_json("assay run code.yaml --outputs a=code.jsonl b=code.jsonl >&2 && "
                   "assay leaderboard --json");
    assert_json(json_at(alike, "boards.0.metric"), "'unit:pass@2'");
    assert_column(json_at(alike, "boards.0.entries"), "tied_with", "[['b'], ['a']]");
    assert_column(json_at(alike, "boards.0.entries"), "notes", "['', '']");
    g_autoptr(json_t) unlike = shell_json(
        "sed -i 's/\"version\": .*/\"version\": \"2.7\"/' results/code/b-*/summary.json; "
        "rm results/leaderboard.json; assay leaderboard --json");
    assert_contains(json_text_at(unlike, "boards.0.entries.0.notes"), "python");
    assert_contains(json_text_at(unlike, "boards.0.entries.1.notes"), " 2.7");
}
END_TEST

START_TEST(the_direction_is_the_summarys_and_not_the_names) {
    store_three("quiz", "");
    g_autoptr(json_t) result = shell_json(
        "sed -i 's/\"signature\": \"metric:exact/\"lower_is_better\": true, &/' "
        "results/quiz/*/summary.json; rm results/leaderboard.json; assay leaderboard --json");
    assert_column(json_at(result, "boards.0.entries"), "model", "['low', 'near', 'top']");
}
END_TEST

/* A board of a million items is tested a few runs at a time. These runs only claim that many. */
START_TEST(a_large_board_has_the_same_tests) {
    store_three("quiz", "");
    store_quiz("quiz", "half", "10101010101010101010", "");
    store_quiz("quiz", "most", "11111111111110000000", "");
    g_autoptr(json_t) small = shell_json("assay leaderboard --json");
    g_autoptr(json_t) large =
        shell_json("sed -i 's/\"count\": 20/\"count\": %d000000/' results/quiz/*/summary.json; "
                   "rm results/leaderboard.json; assay leaderboard --json",
                   _i + 1);
    ck_assert(number_at(large, "boards.0.setup.count") > 20);
    ck_assert(json_equal(json_at(small, "boards.0.p"), json_at(large, "boards.0.p")));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, holm_steps_down_and_never_decreases);
    tcase_add_loop_test(tests, ranks_and_marks_ties, 0, 2);
    tcase_add_test(tests, ties_allow_for_the_number_of_comparisons);
    tcase_add_test(tests, only_items_prompt_and_ranking_metric_split_boards);
    tcase_add_test(tests, shards_and_incomplete_runs_are_mentioned_but_not_ranked);
    tcase_add_test(tests, the_overall_table_holds_those_that_ran_every_task);
    tcase_add_test(tests, a_task_orders_only_the_models_that_it_tells_apart);
    tcase_add_loop_test(tests, no_model_is_placed_above_one_that_outdoes_it, 0,
                        G_N_ELEMENTS(standings));
    tcase_add_test(tests, a_pair_with_no_test_is_untested_and_not_tied);
    tcase_add_test(tests, the_test_and_not_the_rank_says_who_beats_whom);
    tcase_add_test(tests, one_long_document_tells_models_apart);
    tcase_add_test(tests, scores_from_0_to_1_have_intervals_from_0_to_1);
    tcase_add_test(tests, scores_that_differ_by_rounding_are_level);
    tcase_add_test(tests, names_stay_text_in_every_format);
    tcase_add_test(tests, writers_at_once_lose_no_entry);
    tcase_add_loop_test(tests, a_damaged_run_is_named_and_the_rest_are_ranked, 0,
                        G_N_ELEMENTS(damages));
    tcase_add_test(tests, the_file_is_made_again_unless_it_is_newer);
    tcase_add_test(tests, an_unchanged_board_is_not_read_again);
    tcase_add_test(tests, an_undefined_score_has_no_rank);
    tcase_add_test(tests, other_examples_make_another_board);
    tcase_add_test(tests, an_entry_notes_its_served_model_and_a_dialect_that_differs);
    tcase_add_test(tests, a_scorers_metric_ranks_and_interpreters_that_differ_are_noted);
    tcase_add_test(tests, the_direction_is_the_summarys_and_not_the_names);
    tcase_add_loop_test(tests, a_large_board_has_the_same_tests, 0, 2);
    tcase_add_test(tests, bleu_ties_the_online_systems_above_lt22);
}
