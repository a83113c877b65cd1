/* Runs and judgements as TREC, BEIR, MS MARCO, MTEB and ranx write them. */
#include "support/test.h"

struct sample {
    const char *path, *text; /* ' stands for " */
};

/* Query 1 ranks 7, 0, 5 and query 2 ranks 4, 9. Query 3 is not judged. */
#define QUERY_MAP "{'1':{'5':-1.5,'7':2,'0':0.5},'3':{},'2':{'4':9,'9':8}}"
static const struct sample runs[] = {
    {"run.txt", "1 Q0 7 0 2 x y z\n1 Q0 5 0 -1.5 x # late\n2 Q0 4 0 9 x\n1 Q0 0 0 .5 x\n"
                "2 Q0 9 0 8 x 1\n3 Q0 1 0 1 x"},
    {"run.tsv", "1\tQ0\t7\t1\t3\tx\n1\tQ0\t0\t2\t2\tx\n1\tQ0\t5\t3\t1\tx\n2\tQ0\t4\t1\t2\tx\n"
                "2\tQ0\t9\t2\t1\tx\n"},
    {"ranks.tsv", "1\t7\t1\n1\t0\t2\n1\t5\t3\n2\t4\t1\n2\t9\t2\n3\t1\t1\n"},
    {"disorder.txt", "2\t9\t2\r\n1\t5\t3\r\n1\t7\t1\r\n2\t4\t1\r\n1\t0\t2\r\n"},
    {"from-zero", "1\t7\t0\n1\t0\t1\n1\t5\t2\n2\t4\t0\n2\t9\t1\n"},
    {"pandas-ranks.tsv", "1\t7\t1.0\n1\t0\t2.0\n1\t5\t3.0\n2\t4\t1.0\n2\t9\t2.0\n"},
    {"scores.tsv", "1\t7\t3.0\n1\t0\t2.0\n1\t5\t1.0\n2\t4\t2.0\n2\t9\t1.0\n"},
    {"bare.csv", "1,7,1\n1,0,2\n1,5,3\n'2','4','1'\n'2','9','2'\n"},
    {"ranks.csv", "qid,pid,rank\n1,5,3\n1,0,2\n1,7,1\n2,4,1\n2,9,2\n"},
    {"scores.csv", ";q_id;doc_id;rank;score\n0;1;7;0;2,5\n1;1;0;0;0,5\n2;1;5;0;0\n3;2;9;0;1\n"
                   "4;2;4;0;2\n"},
    {"ranx.json", QUERY_MAP},
    {"indented", "{\n  '1': {\n    '0': 2,\n '7': 3, '5': 1\n  },\n  '2': {'9': 1, '4': 2}\n}\n"},
    {"lines.jsonl", "{'1':{'0':2,'7':3,'5':1}}\n{'2':{'9':1,'4':2}}\n"},
    {"mteb.json",
     "{'mteb_model_meta':{'model_name':'m','revision':null},'default':{'test':" QUERY_MAP "}}"},
};

static const struct sample judgements[] = {
    {"qrels.dev.tsv", "1\t0\t0\t2\n1\t0\t5\t1\n1\t0\t8\t1\n2\t0\t4\t0\n2\t0\t9\t1\n"},
    {"beir.tsv", "query-id\tcorpus-id\tscore\r\n1\t0\t2\r\n2\t9\t1\r\n1\t5\t1\r\n1\t8\t1\r\n"},
    {"triples.txt", "1 0 2\n1 5 1\n1 8 1\n2 9 1\n"},
    {"mteb.jsonl",
     "{'query-id':'1','corpus-id':'0','score':'2'}\n{'query-id':1,'corpus-id':5,'score':1}\n"
     "{'query-id':1,'corpus-id':8.0,'score':1}\n{'query-id':2,'corpus-id':9,'score':1}\n"},
    {"columns.json", "{'qid':[1,1,1,2],'docno':[0,5,8,9],'label':[2,1,1,1]}"},
    {"ranx.json", "{'1':{'0':2,'5':1,'8':1},'4':{},'2':{'4':0,'9':1}}"},
};

/* pytrec_eval's values. */
static void assert_figures(const char *command, const char *run, const char *qrels) {
    g_autoptr(json_t) summary = shell_json("assay %s %s %s --json", command, run, qrels);
    ck_assert_double_eq(number_at(summary, "n"), 2);
    ck_assert_double_eq_tol(number_at(summary, "metrics.ndcg@10.value"), 0.596828504496181, 1e-12);
    ck_assert_double_eq_tol(number_at(summary, "metrics.map.value"), 0.4444444444444444, 1e-12);
}

START_TEST(every_run_meets_every_kind_of_judgements) {
    write_json(runs[_i].path, runs[_i].text);
    for (size_t i = 0; i < G_N_ELEMENTS(judgements); i++) {
        g_autofree char *path = g_strconcat("q/", judgements[i].path, NULL);
        g_autofree char *references = g_strconcat("-r ", path, NULL);
        g_autofree char *data = g_strconcat("--data ", path, NULL);
        write_json(path, judgements[i].text);
        assert_figures("score -p", runs[_i].path, references);
        assert_figures("score -m map,ndcg@10 -p", runs[_i].path, references);
        assert_figures("run retrieval --outputs", runs[_i].path, data);
    }
}
END_TEST

static double mrr_of(const char *run, const char *options) {
    write_json("run", run);
    write_file("qrels", "1 0 c 1\n");
    g_autoptr(json_t) summary = shell_json("assay score -p run -r qrels -m mrr --json %s", options);
    return number_at(summary, "metrics.mrr.value");
}

START_TEST(a_rank_is_the_documents_place) {
    ck_assert_double_eq(mrr_of("1\ta\t1\n1\tc\t4\n", ""), 0.25);
    ck_assert_double_eq(mrr_of("1 a 1\n1 a 2\n1 b 3\n1 c 4\n1 c 5\n", ""), 0.25);
}
END_TEST

#define TWO_SPLITS                                                                                 \
    "{'mteb_model_meta':{},'en':{'dev':{'1':{'c':2,'a':1}},'test':{'1':{'c':1,'a':2}}}}"

START_TEST(one_of_mtebs_splits_is_chosen) {
    ck_assert_double_eq(mrr_of(TWO_SPLITS, "--retrieved-field en.dev"), 1);
    ck_assert_double_eq(mrr_of(TWO_SPLITS, "--retrieved-field en.test"), 0.5);
}
END_TEST

START_TEST(records_are_not_taken_for_queries) {
    ck_assert_double_eq(mrr_of("{'1':{'retrieved':['a','c']}}", ""), 0.5);
    ck_assert_double_eq(mrr_of("{'n':{'0':5},'id':{'0':1},'retrieved':{'0':['a','c']}}", ""), 0.5);
    ck_assert_double_eq(mrr_of("{'qid':1,'pid':2,'score':3,'retrieved':['a','c']}", ""), 0.5);
    write_json("p.json", "{'a':{'rating':1.5},'b':{'rating':2}}");
    write_json("r.json", "{'a':1,'b':2}");
    g_autoptr(json_t) ratings = shell_json("assay score -p p.json -r r.json --json");
    ck_assert_double_eq(number_at(ratings, "metrics.mae.value"), 0.25);
    write_file("texts", "route number 1\nroute number 2\n");
    write_file("numbers", "1 2 3 4 5 6 7\n");
    g_autoptr(json_t) texts = shell_json("assay score -p texts -r texts --json");
    g_autoptr(json_t) numbers = shell_json("assay score -p numbers -r numbers --json");
    ck_assert_double_eq(number_at(texts, "metrics.rouge1.value"), 1);
    ck_assert_double_eq(number_at(numbers, "metrics.rouge1.value"), 1);
}
END_TEST

static const struct {
    const char *run, *message;
} refused[] = {
    {"1\ta\t530\n1\tc\t420\n", "run:1: the third column has whole numbers"},
    {"1\ta\t1\n2\ta\t1\n2\tc\t1\n", "run:2: the third column has whole numbers"},
    {"1\ta\t1\n1\tb\t2\n1\tc\n", "run:3: expected a line of the form QUERY DOCUMENT RANK"},
    {"qid,pid,rank\n1,a,1\n1,c,1\n", "run:2: the ranks of this row's query do not count"},
    {"qid,pid,score\n1,a,1\n1,c,\n", "run:3: 'score' holds no number"},
    {"{'1':{'a':null,'c':1}}", "run:1: the document 'a' of the query '1' has no number"},
    {"qid,doc,score\n1,a,1\n", "under a header such as query-id, corpus-id, score"},
    {"qid,pid,score\n1,a,1\n1,,2\n", "run:3: 'pid' holds no id"},
    {"{'1':{'a':1},\n'2':{'c':NaN}}", "run:2: the document 'c' of the query '2' has no number"},
    {"{'1':{'a':1},\n'2':{'c':1}", "run:2: broken JSON: the object never closes"},
    {"{'1':{'a':1} '2':{'c':1}}", "run:1: ',' expected"},
    {"{'mteb_model_meta':{},'en':{'test':[1]}}", "'{' expected, in JSON of the form {QUERY:"},
    {TWO_SPLITS, "run holds the runs en.dev, en.test; choose one with --retrieved-field"},
};

START_TEST(a_bad_run_is_refused_with_its_cause) {
    write_json("run", refused[_i].run);
    write_file("qrels", "1 0 c 1\n");
    assert_fails("assay score -p run -r qrels -m mrr", 2, refused[_i].message);
}
END_TEST

/* Long enough that queries straddle the window. Each has one relevant document. */
START_TEST(every_form_gives_the_rank_that_was_drawn) {
    enum { QUERIES = 40, DEPTH = 700 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) ranks = g_string_new(""), rows = g_string_new("q_id,doc_id,score\n");
    g_autoptr(GString) qrels = g_string_new("");
    g_autoptr(json_t) map = json_object();
    double expected = 0;
    for (int query = 0; query < QUERIES; query++) {
        int hit = g_rand_int_range(random, 0, DEPTH), shift = g_rand_int_range(random, 0, DEPTH);
        expected += 1.0 / ((hit + shift) % DEPTH + 1) / QUERIES;
        g_autofree char *id = g_strdup_printf("q%d", query);
        g_string_append_printf(qrels, "%s\t0\td%d\t1\n", id, hit);
        json_object_set_new(map, id, json_object());
        for (int document = 0; document < DEPTH; document++) {
            int rank = (document + shift) % DEPTH + 1;
            g_autofree char *name = g_strdup_printf("d%d", document);
            g_string_append_printf(ranks, "%s\t%s\t%d\n", id, name, rank);
            g_string_append_printf(rows, "%s,%s,%d\n", id, name, -rank);
            json_object_set_new(json_object_get(map, id), name, json_real(1.0 / rank));
        }
    }
    write_file("qrels.tsv", qrels->str);
    write_file("run.tsv", ranks->str);
    write_file("run.csv", rows->str);
    json_dump_file(map, "run.json", JSON_INDENT(2));
    for (const char *const *kind = (const char *[]){"tsv", "csv", "json", NULL}; *kind; kind++) {
        g_autoptr(json_t) summary =
            shell_json("gzip < run.%s | assay score -p - -r qrels.tsv --json", *kind);
        ck_assert_double_eq_tol(number_at(summary, "metrics.mrr.value"), expected, 1e-12);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_run_meets_every_kind_of_judgements, 0, G_N_ELEMENTS(runs));
    tcase_add_test(tests, a_rank_is_the_documents_place);
    tcase_add_test(tests, one_of_mtebs_splits_is_chosen);
    tcase_add_test(tests, records_are_not_taken_for_queries);
    tcase_add_loop_test(tests, a_bad_run_is_refused_with_its_cause, 0, G_N_ELEMENTS(refused));
    tcase_add_test(tests, every_form_gives_the_rank_that_was_drawn);
}
