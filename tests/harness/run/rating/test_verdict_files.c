#include "support/fake_task.h"

#include <math.h>

/* In each, x beats y twice, ties once and loses once: odds of 5 to 3. */
static const char *const layouts[][2] = {
    {"own.jsonl", "{'item':1,'model_a':'x','model_b':'y','verdict':'a'}\n"
                  "{'verdict':'B','model_b':'x','model_a':'y','item':2}\n"
                  "{'item':3,'model_a':'x','model_b':'y','verdict':null}\n"
                  "{'item':3,'model_a':'x','model_b':'y'}\n"
                  "{'item':3,'model_a':'x','model_b':'x','verdict':'a'}\n"
                  "{'item':3,'model_a':'x','model_b':'y','verdict':'tie'}\n"
                  "{'item':4,'model_a':' x','model_b':'y','verdict':'[[B>>A]]'}\n"},
    {"arena.json", "[{'question_id':'p','model_a':'x','model_b':'y','winner':'model_a'},"
                   "{'question_id':'q','model_a':'y','model_b':'x','winner':'model_b'},"
                   "{'question_id':'r','model_a':'x','model_b':'y','winner':'tie (bothbad)'},"
                   "{'question_id':'s','model_a':'x','model_b':'y','winner':'model_b'}]"},
    {"sheet.csv", "\xEF\xBB\xBFItem;Model A;Model "
                  "B;Winner\r\n1;x;y;x\r\n2;y;x;x\r\n3;x;y;Draw\r\n4;x;y;y\r\n5;x;y;N/A\r\n"},
    {"flags.csv", "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n"
                  "1,x,y,1,0,0\n2,y,x,False,True,False\n3,x,y,0,0,1\n4,x,y,0,1,0\n"},
    {"games.jsonl",
     "{'question_id':1,'model_1':'x','model_2':'y','g1_winner':'model_1','g2_winner':'model_1'}\n"
     "{'question_id':2,'model_1':'x','model_2':'y','g1_winner':'tie','g2_winner':'model_2'}\n"
     "{'question_id':3,'model_1':'x','model_2':'y','g1_winner':'error','g2_winner':'model_2'}\n"},
    {"annotations.tsv", "instruction\tgenerator_1\tgenerator_2\tpreference\n"
                        "p\ty\tx\t2.0\nq\ty\tx\t1.75\nr\ty\tx\t0\ns\ty\tx\t1.25\n"},
    {"matches", "winner,loser,draw\nx,y,0\nx,y,\ny,x,Yes\ny,x,no\n"},
    {"ties.csv", "model_a,model_b,winner,tie,count\nx,y,X,,1\nx,y,a,0,1\nx,y,,true,1\nx,y,Y,,1\n"},
};

START_TEST(every_layout_gives_the_same_rating) {
    write_json(layouts[_i][0], layouts[_i][1]);
    g_autoptr(json_t) board = shell_json("assay rate %s --json", layouts[_i][0]);
    assert_json_at(board, "entries.0.model", "'x'");
    ck_assert_double_eq_tol(number_at(board, "entries.0.value"), 1000 + 200 * log10(5 / 3.0), 1e-6);
    assert_json_at(board, "entries.0.tied_with", "['y']");
}
END_TEST

#define HEADER "item,model_a,model_b,verdict\n"

static const char *const refusals[][3] = {
    {HEADER "1,x,y,a\n2,p,q,b\n", "", "2 separate groups"},
    {HEADER "1,x,y,a\n2,x,y,1\n", "", "v.csv:3: 'verdict' is '1'"},
    {HEADER "1,x,y,z\n", "", "the winner's name"},
    {HEADER "1,x,,a\n", "", "two models"},
    {HEADER "1,x,y,\n", "", "no verdict"},
    {HEADER "1,B,A,A\n2,C,A,C\n", "", "v.csv:2: this verdict could be a model's name"},
    {"item,model_a,model_b,winner\n1,B,A,A\n", "", "could be a model's name"},
    {"model_1,model_2,winner\n3,4,1\n2,1,1\n", "", "could be a model's name"},
    {HEADER "1,x,y,a\n2,X,y,a\n", "", "'x' and 'X' differ only in letter case"},
    {"winner,loser,draw\nx,y,perhaps\n", "", "true or false"},
    {"winner,loser,count\nx,y,12\n", "", "a row is one verdict"},
    {"model_a,model_b,verdict,shown_first\nx,y,first,b\n", "", "where b was shown first"},
    {"item,model_a,model_b,best\n1,x,y,a\n", "", "--verdict-field"},
    {"model_a,model_b,verdict,len_a\nx,y,a,long\n", "", "a length"},
    {"model_a,model_b,verdict,shown_first\nx,y,a,tie\n", "", "'shown_first' is 'tie'"},
    {HEADER "1,x,y,a\n", "--item-field gone", "no field 'gone'"},
    {HEADER "1,x,y,a\n", "--baseline x", "--baseline has no effect"},
    {HEADER "1,x,y,a\n", "v.csv", "given twice"},
};

START_TEST(a_bad_file_is_refused_with_its_cause) {
    write_file("v.csv", refusals[_i][0]);
    g_autofree char *command = g_strconcat("assay rate v.csv ", refusals[_i][1], NULL);
    assert_fails(command, 2, refusals[_i][2]);
}
END_TEST

START_TEST(ratings_join_the_leaderboard_and_the_report) {
    write_file("v.csv", "item,model_a,model_b,verdict,shown_first,len_a,len_b\n"
                        "1,x,y,a,a,9,3\n2,x,y,a,b,2,3\n3,x,y,a,,5,4\n");
    g_autoptr(json_t) all =
        shell_json("assay rate v.csv > /dev/null && assay rate v.csv > /dev/null && "
                   "assay report -q && assay leaderboard --json");
    ck_assert_uint_eq(json_array_size(json_at(all, "boards")), 1);
    ck_assert_double_eq_tol(number_at(all, "boards.0.entries.0.value"), 1000 + 200 * log10(7),
                            1e-6);
    assert_json_at(all, "boards.0.entries.0.notes", "'unbeaten'");
    assert_json_at(all, "boards.0.bias.position.decided", "2");
    assert_json_at(all, "boards.0.bias.length.won", "2");
    g_autoptr(outcome) printed =
        shell("assay leaderboard --format markdown; assay leaderboard --format csv; "
              "sed -i s/unbeaten/best/ results/ratings/v/*.json; assay leaderboard");
    assert_contains(printed->out, "| 1 | x | 1169.0 |");
    assert_contains(printed->out, "\"v\",\"rating\",1,\"x\",1169.0");
    assert_contains(printed->err, "is damaged");
}
END_TEST

static const char *const references[][3] = {
    {"chat/mt-bench/gpt4-turn1.jsonl.gz", "chat/mt-bench/reference.json", "gpt4.models"},
    {"chat/mt-bench/human-turn1.jsonl.gz", "chat/mt-bench/reference.json", "human.models"},
    {"chat/alpaca-eval/verdicts.jsonl.gz", "chat/alpaca-eval/reference.json",
     "bradley_terry.models"},
};

START_TEST(ratings_equal_those_of_scikit_learn) {
    need_reference_data();
    g_autofree char *verdicts = reference_data(references[_i][0]),
                    *path = reference_data(references[_i][1]);
    g_autoptr(json_t) board = shell_json("assay rate %s --json", verdicts),
                      all = json_load_file(path, 0, NULL);
    const json_t *models = json_at(all, references[_i][2]), *entry;
    const double items = number_at(board, "setup.count"), points = 400 / G_LN10;
    ck_assert_uint_eq(json_array_size(json_at(board, "entries")), json_object_size(models));
    size_t i;
    json_array_foreach (json_at(board, "entries"), i, entry) {
        const json_t *expected = json_object_get(models, json_text_at(entry, "model"));
        ck_assert_double_eq_tol(number_at(entry, "value"), number_at(expected, "rating"), 0.01);
        ck_assert_double_eq_tol(number_at(entry, "stderr") / points * sqrt(1 - 1 / items),
                                number_at(expected, "se_item_sandwich"), 1e-5);
        const json_t *published =
            json_object_get(json_at(all, "win_rates"), json_text_at(entry, "model"));
        if (published) {
            ck_assert_double_eq_tol(100 * number_at(entry, "win_rate"),
                                    number_at(published, "published_win_rate"), 1e-5);
            ck_assert_double_eq_tol(100 * number_at(entry, "win_rate_stderr"),
                                    number_at(published, "published_se"), 1e-5);
        }
    }
    if (!json_at(all, "length_controlled"))
        return;
    ck_assert_double_eq_tol(number_at(board, "bias.length.points.value") / points,
                            number_at(all, "length_controlled.raw.length_coefficient"), 1e-4);
    ck_assert(json_equal(json_at(board, "bias.position.won"), json_at(all, "first_shown_wins")));
    ck_assert(json_equal(json_at(board, "bias.length.won"), json_at(all, "longer_wins")));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_layout_gives_the_same_rating, 0, G_N_ELEMENTS(layouts));
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, ratings_join_the_leaderboard_and_the_report);
    tcase_add_loop_test(tests, ratings_equal_those_of_scikit_learn, 0, G_N_ELEMENTS(references));
}
