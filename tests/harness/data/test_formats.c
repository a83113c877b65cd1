/* What each format gives as rows, and what it refuses. */
#include "data/join/join.h"
#include "support/test.h"

#define PAIR (TM_ROLE(FIELD_ID) | TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))
#define RANKING (PAIR | TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))

static bool append_rows(struct row_source *source, GString *out, GError **error) {
    void *chunk = NULL;
    while (source->take(source, &chunk, error) && chunk) {
        g_autoptr(GArray) rows = rows_new();
        bool loaded = source->load(source, chunk, rows, error);
        source->release(chunk);
        if (!loaded)
            return false;
        for (size_t i = 0; i < rows->len; i++) {
            g_autoptr(json_t) cells = json_array();
            for (int field = 0; field < FIELD_ID; field++)
                json_array_append(cells, g_array_index(rows, struct row, i).cells[field]);
            json_append(out, cells);
        }
    }
    return !*error;
}

/* New: each row's cells as a JSON list with ' for its quotes, or else the error. */
static char *rows_of(const char *path, const char *reference, field_set wanted) {
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    if (reference)
        g_ptr_array_add(references, (char *)reference);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new("");
    g_autoptr(join) files =
        join_open(&(struct join_request){path, references, .wanted = wanted}, &error);
    struct row_source *source = files && join_choose(files, wanted, false, &error)
                                    ? join_source(files, false, &error)
                                    : NULL;
    if (source) {
        append_rows(source, out, &error);
        source->free(source);
    }
    if (error)
        ck_assert_int_eq(error_status(error), STATUS_BAD_INPUT);
    return error ? g_strdup(error->message) : g_strdelimit(g_strdup(out->str), "\"", '\'');
}

struct sample {
    const char *path;
    const char *text; /* ' stands for ", and ` for ' */
    const char *expected;
};

static char *read_sample(const struct sample *sample, field_set wanted) {
    g_autofree char *text = g_strdelimit(g_strdup(sample->text), "'", '"');
    write_file(sample->path, g_strdelimit(text, "`", '\''));
    return rows_of(sample->path, NULL, wanted);
}

#define AB "['a','b']['c','d']"
#define A "{'prediction':'a','reference':'b'}"
#define C "{'prediction':'c','reference':'d'}"

static const struct sample readable[] = {
    {"t.jsonl", A "\n" C "\n", AB},
    {"t.jsonl", "\xef\xbb\xbf\r\n" A "\r\n \r\n" C, AB},
    {"t.jsonl", A "\r" C "\r", AB},
    {"t.json", A "\n" C "\n", AB},
    {"out", A "\n" C "\n", AB},
    {"t.txt", A "\n" C "\n", AB},
    {"t.json", "[" A "," C "]", AB},
    {"t.jsonl", "[\n " A ",\n " C "\n]\n", AB},
    {"out", "{\n'prediction':'a',\n'reference':'b'\n}\n{\n'prediction':'c',\n'reference':'d'}", AB},
    {"t.json", A, "['a','b']"},
    {"t.json", "[{'prediction':'],\\'{\\\\','reference':'['}]", "['],\\'{\\\\','[']"},
    {"t.jsonl", "{'Model Output':1,' OUTPUT':'a','Target':'b'}\n{'output':'c','target':'d'}", AB},
    {"t.jsonl", "{'y_pred':'a','y_true':'b'}", "['a','b']"},
    {"t.jsonl", "{'pred':'x','output':'a','answers':'x','label':'b'}", "['a','b']"},
    {"t.jsonl", "{'output':'a','label':'b','error':'a typo'}", "['a','b']"},
    /* Python */
    {"t.jsonl", "{'output':NaN,'label':'NaN','x':[-Infinity,Infinity]}", "['','NaN']"},
    {"t.jsonl", "{'output':null,'label':1,'hash':123456789012345678901234567890}", "['',1.0]"},
    {"t.jsonl", "{'output':'\\ud83d','label':'\\ud83d\\ude00\\\\ud83d\\ude00'}",
     "['\uFFFD','\U0001F600\\\\ud83d\uFFFD']"},
    {"t.json", "{'predictions':['a','c'],'references':['b','d']}", AB},
    {"t.json", "{'model':'m','results':[" A "," C "]}", AB},
    {"t.json", "{'q1':" A ",'q2':" C "}", AB},
    /* pandas */
    {"t.json", "{'prediction':{'7':'a','3':'c'},'reference':{'3':'d','7':'b'}}", AB},
    {"t.json", "{'columns':['output','label'],'index':[0,1],'data':[['a','b'],['c','d']]}", AB},
    {"t.json", "{'schema':{'fields':[]},'data':[" A "," C "]}", AB},
    {"t.csv", ",prediction,reference\n0,a,b\n1,c,d\n", AB},
    {"t.csv", "output,references\na,'[''b'',''c'']'\nd,e\n", "['a',['b','c']]['d','e']"},
    {"t.csv", "output,references\na,'[''it`s'', `1`]'\n", "['a',['it's','1']]"},
    {"t.csv", "output,label\na,'[`b`, ''it`s'']'\n", "['a',['b','it's']]"},
    {"t.csv", "output,label\n'[''a'']','[''a'']'\n", "['[\\'a\\']','[\\'a\\']']"},
    {"t.csv", "output,label\n'[0.5, 1]','[1.5, 2]'\n", "[[0.5,1],[1.5,2]]"},
    /* Conversations and SQuAD's answers */
    {"t.jsonl",
     "{'messages':[{'role':'user','content':'q'},{'role':'assistant','content':'a'}],'label':'b'}",
     "['a','b']"},
    {"t.jsonl",
     "{'output':'a','messages':[{'role':'assistant','content':[{'type':'thinking','thinking':'x'},"
     "{'type':'text','text':'b'}]}]}",
     "['a','b']"},
    {"t.jsonl", "{'output':'a','answers':{'text':['b'],'answer_start':[1]}}", "['a',['b']]"},
    /* Tables */
    {"t.csv", "prediction,reference\na,b\nc,d", AB},
    {"out", "prediction\treference\na\tb\nc\td\n", AB},
    {"t.CSV", "\xef\xbb\xbf Prediction ;REFERENCE\r\na;b\r\n;\r\n\r\nc;d\r\n", AB},
    {"t.csv", "prediction|reference\ra|b\rc|d\r", AB},
    {"t.csv", "Score\nRun 3, on Monday\n\nprediction,reference\na,b\nc,d\n", AB},
    {"t.csv", "sep=;\nprediction;reference;;\na;b;;\nc;d\n", AB},
    {"t.csv", "prediction, reference\na, 'b'\nc , d\n", AB},
    {"t.csv", "prediction,reference\na,b\nprediction,reference\nc,d\n", AB},
    {"t.csv", "prediction,reference\n  a,b \n,d\n", "['  a','b ']['','d']"},
    {"t.csv", "prediction,reference\r\n'a\r\n''b'',',5' disk\r\n", "['a\\n\\'b\\',','5\\' disk']"},
    {"t.tsv", "prediction\treference\n'No' he said\t'open\nc\td\n",
     "['\\'No\\' he said','\\'open']['c','d']"},
    {"t.csv", "output;label\n-0,5;1.234,5\n1,5E-07;a,b\n1,2,3;1.5\n",
     "['-0.5','1234.5']['1.5E-07','a,b']['1,2,3','1.5']"},
    {"t.csv", "output;label\n25.000;1.200\n0,5;7\n", "['25000','1200']['0.5','7']"},
    {"t.csv", "output;label\n25.000;1.200\n0,5;0.5\n", "['25000','1.200']['0.5','0.5']"},
    {"t.csv", "id;output;label\n1.200;a;b\n", "['a','b']"},
    {"t.csv", "output,label\npart,b\ntotal,d\n", "['part','b']['total','d']"},
    {"t.csv", "output\na\n\n''\nb\n", "['a']['']['b']"},
};

START_TEST(reads_files_as_people_save_them) {
    g_autofree char *rows = read_sample(&readable[_i], PAIR);
    ck_assert_str_eq(rows, readable[_i].expected);
}
END_TEST

static const struct sample refused[] = {
    {"t.jsonl", "", "t.jsonl is empty"},
    {"t.jsonl", "\n\n", "t.jsonl is empty"},
    {"t.json", "[ ]", "t.json is empty"},
    {"t.csv", "prediction,reference\n", "t.csv is empty"},
    {"t.jsonl", A "\n\n{'prediction':'c',\n" C, "t.jsonl:3: broken JSON at column 18"},
    {"out", "{'prediction':'c'\n" C, "out:1: broken JSON"},
    {"t.json", "[\n" A ",\n{\n'prediction' 1}]", "t.json:4: broken JSON in the record that starts"},
    {"t.json", "[\n" A ",\n" C, "t.json:3: broken JSON: the array never closes"},
    {"t.json", "[\n" A "\n" C "]", "t.json:3: broken JSON: ',' or ']' expected"},
    {"t.json", "[\n" A "]\n[" C "]", "t.json:3: broken JSON: text follows"},
    {"t.jsonl", "{'output':'a','output':'b'}", "duplicate object key"},
    {"t.jsonl", A "\n{'prediction':'caf\xe9','reference':''}", "t.jsonl:2: the text is not UTF-8"},
    {"t.csv", "output,label\na,'b\ncaf\xe9'\n", "t.csv:3: the text is not UTF-8 (byte 0xe9)"},
    {"t.jsonl", A "\n{'prediction':'c'}", "t.jsonl:2: no field 'reference' for the reference"},
    {"t.jsonl", A "\n{'prediction':'c','reference':NaN}", "t.jsonl:2: the reference is null"},
    {"t.jsonl", "{'output':'a','response':'b'}",
     "both 'output' and 'response' could be the prediction; choose one with --prediction-field"},
    {"t.jsonl", "{'id':[1],'output':'a'}", "t.jsonl:1: the id is a list"},
    {"t.csv", "output,label\na,b\nc,\n", "t.csv:3: the label is empty"},
    {"t.csv", "id,output\n1,a\n,b\n", "t.csv:3: the id is empty"},
    {"t.jsonl", "{'messages':[{'role':'user','content':'q'}]}", "do not end with the assistant's"},
    {"t.json", "{'predictions':['a','c'],'references':['b']}", "'references' has 1 values"},
    {"t.json", "{'columns':['output'],'data':[['a'],[]]}", "row 2 of 'data' has 0 cells"},
    {"t.json", "{'1':" A ",'2':{}}", "t.json, entry:2: no field"},
    {"t.csv", "output,label\n'a\nb',c\nd,e,f\n", "t.csv:4: this row has 3 cells"},
    {"t.csv", "output,label\na,b\nc\n", "t.csv:3: this row has 1 cell,"},
    {"t.csv", "output,label\na,'b\nc,d\n", "t.csv:2: a quoted cell never closes"},
    {"t.csv", "output,label\n'a' b,c\n", "t.csv:2: text follows a cell's closing quote"},
    {"t.csv", "output,output,label\na,b,c\n", "t.csv:1: two columns are named 'output'"},
    {"t.csv", "output,references\na,[`b` `c`]\n", "t.csv:2: cannot read the list"},
    {"t.csv", "output;label\n1;2\n25.000;7\n", "t.csv:3: the point in 25.000 could mark thousands"},
    {"t.csv", "id,output,label\nq,1,2\nTotal,1,2\n,,\n", "t.csv:3: the last row looks like totals"},
    {"t.parquet", "PAR1\x15\x04", "a Parquet file; convert it with: python3 -c"},
    {"t.csv", "PK\3\4", "read_excel"},
    {"t.csv", "\xff\xfep", "UTF-16 text; convert it with: iconv -f UTF-16 -t UTF-8 't.csv'"},
    {"t.csv.gz", "\x1f\x8b\x08", "the gzip data is cut short"},
};

START_TEST(refuses_bad_files_with_the_place_and_cause) {
    g_autofree char *message = read_sample(&refused[_i], PAIR);
    assert_contains(message, refused[_i].expected);
}
END_TEST

static const struct {
    const char *path, *outputs, *references, *expected;
} aligned[] = {
    {"test.hyp", "a\n\nc\n", "x\ny\nz", "['a','x']['','y']['c','z']"},
    {"out", "a\r\n\r\n\r\n", "x\ry\rz\r", "['a','x']['','y']['','z']"},
    {"out", "\n\n", "x\ny\n", "['','x']['','y']"},
    {"out", "a\nb\n", "x\n\n", "['a','x']['b','']"},
    {"out", "a\n\n\n", "x\n\n", "['a','x']"},
    {"out", "a\rb\nc\n", "x\ny\n", "['a\\rb','x']['c','y']"},
    {"out", "[Music] a\n{b}\n", "x\ny\n", "['[Music] a','x']['{b}','y']"},
    {"out", "[[Paris]] is\nb\n", "x\ny\n", "['[[Paris]] is','x']['b','y']"},
    {"out", "[\"Up\"] won\nb\n", "x\ny\n", "['[\\'Up\\'] won','x']['b','y']"},
    {"out.txt", "{\"id\":1,\"text\":\"a\"}\n", "x\n", "['a','x']"},
    {"out.txt", "[{\"output\":\"a\"}]\n", "x\n", "['a','x']"},
    {"out", "Yes, answer\nNo, text\n", "x\ny\n", "['Yes, answer','x']['No, text','y']"},
    {"out", "Prediction\r\na\r\n", "label\nx\n", "['a','x']"},
    {"out", "answer\na\n", "text\nx\n", "['answer','text']['a','x']"},
    {"out", "1 0 3 4\n", "1 0 3 5\n", "['1 0 3 4','1 0 3 5']"},
    {"out.txt", "{\"a\":1}\n", "x\n", "['{\\'a\\':1}','x']"},
    {"out", "[\"a\", null]", "[\"x\", [\"y\", \"z\"]]", "['a','x']['',['y','z']]"},
    {"out", "[1, 0]", "1\n1\n", "[1,'1'][0,'1']"},
    {"out", "id,label\n1,a\n2,b\n", "{\"id\":1.0,\"gist\":\"x\"}\n{\"id\":\"2\",\"gist\":\"y\"}",
     "['a','x']['b','y']"},
    {"out", "a\nb\nc\n", "x\n",
     "out has 3 rows but ref has 1; without ids in both they are joined by position, so they "
     "must be equally long"},
};

START_TEST(lines_keep_their_places) {
    write_file(aligned[_i].path, aligned[_i].outputs);
    write_file("ref", aligned[_i].references);
    g_autofree char *rows = rows_of(aligned[_i].path, "ref", PAIR);
    ck_assert_str_eq(rows, aligned[_i].expected);
}
END_TEST

START_TEST(trec_files_become_documents_by_query) {
    write_file("run", "2 Q0 a 1 0.5 x\n9 Q0 a 1 1 x\n\n2\tQ0\tb  2 1.5 x\r\n2 Q0 a 3 0.25 x\n");
    write_file("qrels.txt", "1 0 z 1\n2 0 a 2\n2 0 c -1\n");
    g_autofree char *rows = rows_of("run", "qrels.txt", RANKING);
    ck_assert_str_eq(rows, "[{'z':1.0}][{'a':0.5,'b':1.5},{'a':2.0,'c':-1.0}]");

    write_file("run", "2 Q0 a 1 0.5 x\n2 Q0 b 2 0.4 x\n2 Q0 c 3 high x\n");
    g_autofree char *message = rows_of("run", "qrels.txt", RANKING);
    assert_contains(message, "run:3: expected a line of the form QUERY Q0 DOCUMENT RANK SCORE TAG");
}
END_TEST

START_TEST(one_record_of_lists_is_not_a_table_of_columns) {
    g_autofree char *one = read_sample(
        &(struct sample){"t.json", "{'retrieved':['a','b'],'relevant':['b','c']}"}, RANKING);
    ck_assert_str_eq(one, "[['a','b'],['b','c']]");
    g_autofree char *table = read_sample(
        &(struct sample){"t.csv", "retrieved,relevant\n'[1, 2]','{''2'': 3}'\n"}, RANKING);
    ck_assert_str_eq(table, "[[1,2],{'2':3}]");
    g_autofree char *flags = read_sample(&(struct sample){"t.csv", "relevance\n'[True, False]'\n"},
                                         TM_ROLE(TM_RELEVANCE));
    ck_assert_str_eq(flags, "[[true,false]]");
    g_autofree char *numpy = read_sample(&(struct sample){"t.csv", "retrieved\n[1 2]\n"}, RANKING);
    assert_contains(numpy, "t.csv:2: cannot read the list [1 2]");
}
END_TEST

static char *random_text(GRand *random) {
    static const char *const pieces[] = {"a", " ", ",", "\"", "\n", "\t", ";", "\\", "é", "]", "{"};
    GString *text = g_string_new("x");
    for (int left = g_rand_int_range(random, 0, 60); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void append_quoted(GString *table, const char *text, char after) {
    g_string_append_c(table, '"');
    for (; *text; text++)
        g_string_append_len(table, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append_printf(table, "\"%c", after);
}

/* Long enough that records straddle the reader's window and its blocks. */
START_TEST(any_text_survives_every_format) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    char separator = ",;\t"[_i];
    g_autoptr(GString) expected = g_string_new("");
    g_autoptr(GString) lines = g_string_new("");
    g_autoptr(GString) table = g_string_new("");
    g_autoptr(json_t) records = json_array();
    g_string_printf(table, "prediction%creference\n", separator);
    for (int i = 0; i < 6000; i++) {
        g_autofree char *prediction = random_text(random), *reference = random_text(random);
        g_autoptr(json_t) cells = json_pack("[ss]", prediction, reference);
        g_autoptr(json_t) record = json_pack("{ssss}", "output", prediction, "label", reference);
        json_append(expected, cells);
        json_append_line(lines, record);
        json_array_append(records, record);
        append_quoted(table, prediction, separator);
        append_quoted(table, reference, '\n');
    }
    write_file("t.csv", table->str);
    write_file("t.jsonl", lines->str);
    json_dump_file(records, "t.json", JSON_INDENT(_i));
    outcome_free(shell("gzip < t.csv > zipped"));
    g_strdelimit(expected->str, "\"", '\'');
    static const char *const paths[] = {"t.csv", "t.jsonl", "t.json", "zipped"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *rows = rows_of(paths[i], NULL, PAIR);
        ck_assert_msg(g_str_equal(rows, expected->str), "%s: %.200s", paths[i], rows);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_files_as_people_save_them, 0, G_N_ELEMENTS(readable));
    tcase_add_loop_test(tests, refuses_bad_files_with_the_place_and_cause, 0,
                        G_N_ELEMENTS(refused));
    tcase_add_loop_test(tests, lines_keep_their_places, 0, G_N_ELEMENTS(aligned));
    tcase_add_test(tests, trec_files_become_documents_by_query);
    tcase_add_test(tests, one_record_of_lists_is_not_a_table_of_columns);
    tcase_add_loop_test(tests, any_text_survives_every_format, 0, 3);
}
