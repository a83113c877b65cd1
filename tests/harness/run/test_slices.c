/* --sample, and what --limit says of sorted items. */
#include "support/fake_task.h"

/* Items sorted into groups of these sizes. Each holds its own output, which is right in group 0
 * alone. With a `step` that shares no factor with their number, the rows are in another order. */
static void write_grouped(const char *path, const size_t *sizes, size_t groups, size_t step) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (size_t group = 0; group < groups; group++)
        for (size_t i = 0; i < sizes[group]; i++)
            g_ptr_array_add(rows, g_strdup_printf("{'id':'q%u','subject':'g%zu','reference':'a',"
                                                  "'prediction':'%s'}\n",
                                                  rows->len, group, group ? "b" : "a"));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < rows->len; i++)
        g_string_append(text, rows->pdata[i * step % rows->len]);
    write_json(path, text->str);
}

static const size_t sizes[] = {1500, 900, 450, 150};

static void write_task(void) {
    write_grouped("i.jsonl", sizes, G_N_ELEMENTS(sizes), 1);
    write_file("t.yaml", "name: t\ndata: i.jsonl\ngroup: subject\nmetrics: [exact_match]\n");
}

/* New: the sorted ids that a command scores. */
static char *scored_ids(const char *command) {
    g_autoptr(outcome) done = shell(
        "%s -q --per-item p.jsonl >/dev/null && grep -o 'q[0-9][0-9]*' p.jsonl | sort", command);
    ck_assert_msg(done->status == 0, "%s", done->err);
    return g_steal_pointer(&done->out);
}

#define SCORE "assay score -m exact_match --group-field subject "

START_TEST(each_group_has_its_share) {
    write_task();
    g_autoptr(json_t) result = shell_json(SCORE "-p i.jsonl --sample 100 --json");
    ck_assert_double_eq(number_at(result, "n"), 100);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *path = g_strdup_printf("groups.g%zu.n", i);
        ck_assert_double_eq_tol(number_at(result, path), (double)sizes[i] / 30, 1.01);
    }
    ck_assert_double_eq_tol(number_at(result, "metrics.exact_match.value"), 0.5, 0.0101);
}

START_TEST(the_slice_is_the_same_however_the_outputs_come) {
    write_task();
    write_grouped("shuffled.jsonl", sizes, G_N_ELEMENTS(sizes), 7);
    g_autofree char *wanted = scored_ids(SCORE "-p i.jsonl --sample 40");
    static const char *const others[] = {
        SCORE "-p shuffled.jsonl --sample 40",
        SCORE "-p shuffled.jsonl -r i.jsonl --sample 40 -j 1",
        "assay run t.yaml --outputs all=shuffled.jsonl --sample 40",
        "assay run t.yaml --outputs t/all --name again",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *ids = scored_ids(others[i]);
        ck_assert_msg(g_str_equal(ids, wanted), "%s", others[i]);
    }
    /* A file may hold only the slice's outputs. */
    write_file("ids", wanted);
    g_autofree char *ids =
        scored_ids("grep -wFf ids i.jsonl >few.jsonl && assay run t.yaml --outputs few.jsonl "
                   "--sample 40");
    ck_assert_str_eq(ids, wanted);
}

START_TEST(a_slice_has_its_own_board_and_shards_merge_onto_it) {
    write_task();
    g_autoptr(outcome) made =
        shell("assay run t.yaml --outputs full=i.jsonl && "
              "assay run t.yaml --outputs everything=i.jsonl --sample 9999 && "
              "assay run t.yaml --outputs one=i.jsonl --sample 31 && for i in 0 1 2; do "
              "assay run t.yaml --outputs parts=i.jsonl --sample 31 --shard $i/3; done && "
              "assay merge results");
    ck_assert_msg(made->status == 0, "%s", made->err);
    g_autoptr(json_t) sliced = shell_json("assay compare t/one t/parts --json");
    g_autoptr(json_t) whole = shell_json("assay compare t/full t/everything --json");
    ck_assert_double_eq(number_at(sliced, "n"), 31);
    ck_assert_double_eq(number_at(whole, "n"), 3000);
    assert_fails("assay compare t/one t/full", 2, "--sample 31");
    assert_fails("assay run t.yaml --outputs i.jsonl --sample 3 --limit 3", 2, "choose one");
}

START_TEST(a_larger_slice_pays_only_for_its_new_items) {
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    write_sums(60, 0, "");
    g_autoptr(json_t) small = fake_run(server, "sums.yaml", "--sample 10");
    ck_assert_uint_eq(fake_request_count(server), 10);
    g_autoptr(json_t) larger = fake_run(server, "sums.yaml", "--sample 25 --resume");
    ck_assert_uint_eq(fake_request_count(server), 15);
    fake_run_fails(server, "sums.yaml", "--sample 10 --resume", 2, "has more items");
    g_autoptr(json_t) whole = fake_run(server, "sums.yaml", "--resume");
    ck_assert_uint_eq(fake_request_count(server), 35);
    ck_assert_double_eq(number_at(whole, "n"), 60);
}

START_TEST(pairs_stay_together) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append_printf(rows, "{'pair':%d,'group':'%c','prediction':%d}\n", i % 100,
                               i < 100 ? 'a' : 'b', i < 100);
    write_json("p.jsonl", rows->str);
    g_autoptr(json_t) result =
        shell_json("assay score -p p.jsonl -m flip_rate --pair-field pair --sample 20 --json");
    ck_assert_double_eq(number_at(result, "metrics.flip_rate.value"), 1);
    ck_assert_double_eq(number_at(result, "metrics.flip_rate.pairs"), 10);
}

static const struct {
    const char *command, *says; /* NULL: nothing */
} limits[] = {
    {"assay run t.yaml --outputs i.jsonl --limit 100", "only 1 of 4 groups (g0)"},
    {"assay run t.yaml --outputs i.jsonl --limit 1600", "only 2 of 4 groups (g0 and the next)"},
    {"assay score -m exact_match -p i.jsonl --limit 100", "only 1 of 4 groups (g0)"},
    {"assay score -m exact_match -p i.jsonl -r i.jsonl --limit 5", "only 1 of 4 groups (g0)"},
    {"assay run t.yaml --outputs i.jsonl --limit 2999", NULL},
    {"assay score -m exact_match -p mixed.jsonl --limit 100", NULL},
    {"assay score -m exact_match -p one.jsonl --limit 100", NULL},
};

START_TEST(a_limit_on_sorted_items_says_what_it_misses) {
    write_task();
    write_grouped("mixed.jsonl", sizes, G_N_ELEMENTS(sizes), 1031);
    write_grouped("one.jsonl", sizes, 1, 1);
    g_autoptr(outcome) done = shell("%s", limits[_i].command);
    ck_assert_msg(done->status == 0, "%s", done->err);
    if (limits[_i].says)
        assert_contains(done->err, limits[_i].says);
    else
        ck_assert_str_eq(done->err, "");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_group_has_its_share);
    tcase_add_test(tests, the_slice_is_the_same_however_the_outputs_come);
    tcase_add_test(tests, a_slice_has_its_own_board_and_shards_merge_onto_it);
    tcase_add_test(tests, a_larger_slice_pays_only_for_its_new_items);
    tcase_add_test(tests, pairs_stay_together);
    tcase_add_loop_test(tests, a_limit_on_sorted_items_says_what_it_misses, 0,
                        G_N_ELEMENTS(limits));
}
