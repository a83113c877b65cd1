/* The metrics that have clever algorithms, against their plain definitions on seeded input. */
#include "support/evaluation.h"
#include "support/paths.h"

#include <math.h>

enum { CASES = 12 };

static size_t size_of_case(int index) {
    return 20 + 45 * (size_t)index;
}

static double variance_of_mean(const double *values, size_t count, double mean) {
    double scatter = 0;
    for (size_t i = 0; i < count; i++)
        scatter += (values[i] - mean) * (values[i] - mean);
    return scatter / (double)(count - 1) / (double)count;
}

START_TEST(roc_auc_counts_pairs_and_has_delongs_error) {
    size_t size = size_of_case(_i);
    g_autoptr(evaluation) run = evaluate_json("roc_auc", random_input(1, size, 1, _i));
    const double *scores = run->batch.columns[TM_SCORE].numbers;
    const double *labels = run->batch.columns[TM_REFERENCE].numbers;
    g_autofree double *of_positives = g_new(double, size);
    g_autofree double *of_negatives = g_new(double, size);
    size_t counts[2] = {0};
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        double won = 0, rivals = 0;
        for (size_t j = 0; j < size; j++)
            if (labels[j] != labels[i]) {
                rivals++;
                won += scores[i] == scores[j] ? 0.5 : (scores[i] > scores[j]) == (labels[i] == 1);
            }
        (labels[i] == 1 ? of_positives : of_negatives)[counts[labels[i] == 1]++] = won / rivals;
        sum += labels[i] * won / rivals;
    }
    double area = sum / (double)counts[1];
    double variance = variance_of_mean(of_positives, counts[1], area) +
                      variance_of_mean(of_negatives, counts[0], area);
    ck_assert_double_eq_tol(result_number(run, "roc_auc/value"), area, 1e-12);
    ck_assert_double_eq_tol(result_number(run, "roc_auc/stderr"), sqrt(variance), 1e-12);
}
END_TEST

START_TEST(pr_auc_is_the_mean_precision_at_the_positives) {
    size_t size = size_of_case(_i);
    g_autoptr(evaluation) run = evaluate_json("pr_auc", random_input(1, size, 1, _i));
    const double *scores = run->batch.columns[TM_SCORE].numbers;
    const double *labels = run->batch.columns[TM_REFERENCE].numbers;
    double sum = 0, positives = 0;
    for (size_t i = 0; i < size; i++) {
        double above = 0, right = 0;
        for (size_t j = 0; j < size; j++) {
            above += scores[j] >= scores[i];
            right += scores[j] >= scores[i] && labels[j] == 1;
        }
        sum += labels[i] * right / above;
        positives += labels[i];
    }
    ck_assert_double_eq_tol(result_number(run, "pr_auc/value"), sum / positives, 1e-12);
}
END_TEST

START_TEST(curves_are_thinned_and_keep_their_ends) {
    json_t *input = json_object();
    for (int i = 0; i < 5000; i++) {
        add_cell(input, "score", json_integer(i));
        add_cell(input, "reference", json_integer(i % 7 * 1000 < i));
    }
    g_autoptr(evaluation) run = evaluate_json("roc_auc", input);
    const tm_node *x = result_node(run->result, "roc_auc/curve/x")->first;
    const tm_node *y = result_node(run->result, "roc_auc/curve/y")->first;
    ck_assert(x->number == 0 && y->number == 0);
    double area = 0;
    size_t points = 1;
    for (; x->next; x = x->next, y = y->next, points++)
        area += (x->next->number - x->number) * (y->number + y->next->number) / 2;
    ck_assert(x->number == 1 && y->number == 1);
    ck_assert_uint_le(points, 202);
    ck_assert_double_eq_tol(area, result_number(run, "roc_auc/value"), 0.002);
}
END_TEST

static double silhouette_of(const double *points, const double *labels, size_t size, size_t point) {
    enum { CLUSTERS = 4, WIDTH = 5 };
    double sums[CLUSTERS] = {0}, counts[CLUSTERS] = {0};
    for (size_t other = 0; other < size; other++) {
        double distance = 0;
        for (size_t axis = 0; axis < WIDTH; axis++)
            distance = hypot(distance, points[point * WIDTH + axis] - points[other * WIDTH + axis]);
        sums[(int)labels[other]] += distance;
        counts[(int)labels[other]] += other != point;
    }
    int own = (int)labels[point];
    double within = sums[own] / counts[own], nearest = INFINITY;
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        if (cluster != own)
            nearest = fmin(nearest, sums[cluster] / counts[cluster]);
    return counts[own] > 0 ? (nearest - within) / fmax(nearest, within) : 0;
}

START_TEST(silhouette_is_the_same_on_every_path) {
    const char *path = need_kernels(paths[_i / CASES])->name;
    int seed = _i % CASES;
    size_t size = size_of_case(seed);
    g_autoptr(evaluation) run = evaluate_json("silhouette", random_input(5, size, 1, seed));
    double sum = 0;
    for (size_t point = 0; point < size; point++)
        sum += silhouette_of(run->batch.columns[TM_VECTOR].numbers,
                             run->batch.columns[TM_PREDICTION].numbers, size, point);
    double value = run->result->scores[0].value;
    ck_assert_double_eq_tol(value, sum / (double)size, 1e-12);
    g_setenv("ASSAY_ISA", path, true);
    run->settings.jobs = _i / CASES + 1;
    ck_assert_double_eq(evaluation_run(run)->scores[0].value, value);
}
END_TEST

static double naive_average_precision(json_t *run, json_t *judged) {
    const char *name, *other;
    json_t *grade, *score;
    double sum = 0, relevant = 0;
    json_object_foreach (judged, name, grade) {
        json_t *own = json_object_get(run, name);
        relevant += json_real_value(grade) >= 1;
        if (json_real_value(grade) < 1 || !own)
            continue;
        double rank = 0, hits = 0;
        json_object_foreach (run, other, score) {
            double lead = json_real_value(score) - json_real_value(own);
            bool counts = lead > 0 || (lead == 0 && strcmp(other, name) >= 0);
            rank += counts;
            hits += counts && json_real_value(json_object_get(judged, other)) >= 1;
        }
        sum += hits / rank;
    }
    return relevant > 0 ? sum / relevant : 0;
}

START_TEST(scored_documents_rank_by_score_and_then_id) {
    json_t *input = random_input(3, 500, 1, 1);
    json_object_set_new(input, "keep_stats", json_true());
    g_autoptr(evaluation) run = evaluate_json("map", input);
    const double *scores = tm_evaluator_item_scores(run->evaluator)->columns[0].numbers;
    for (size_t i = 0; i < run->batch.items; i++)
        ck_assert_double_eq_tol(
            scores[i],
            naive_average_precision(json_array_get(json_object_get(input, "retrieved"), i),
                                    json_array_get(json_object_get(input, "relevant"), i)),
            1e-12);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, roc_auc_counts_pairs_and_has_delongs_error, 0, CASES);
    tcase_add_loop_test(tests, pr_auc_is_the_mean_precision_at_the_positives, 0, CASES);
    tcase_add_test(tests, curves_are_thinned_and_keep_their_ends);
    tcase_add_loop_test(tests, silhouette_is_the_same_on_every_path, 0,
                        G_N_ELEMENTS(paths) * CASES);
    tcase_add_test(tests, scored_documents_rank_by_score_and_then_id);
}
