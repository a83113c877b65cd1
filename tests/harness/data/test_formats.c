/* What each format gives as rows, and what it refuses. */
#include "data/fields.h"
#include "data/join/join.h"
#include "support/test.h"

#include <stdio.h>
#include <unistd.h>

#define PAIR (TM_ROLE(FIELD_ID) | TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))
#define RANKING (PAIR | TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))

/* A row's fields as a JSON list, with a name before each optional one. */
static void append_fields(GString *out, const value *const *fields) {
    size_t start = g_string_append_c(out, '[')->len;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!fields[field] || field == FIELD_ID)
            continue;
        if (out->len > start)
            g_string_append_c(out, ',');
        if (TM_ROLE(field) & OPTIONAL_FIELDS)
            g_string_append_printf(out, "%s=", field_name(field));
        value_append_json(out, fields[field]);
    }
    g_string_append_c(out, ']');
}

/* New: the rows with ' for their quotes, or else the error. */
static char *rows_or_error(const GString *rows, const GError *error) {
    if (!error)
        return g_strdelimit(g_strdup(rows->str), "\"", '\'');
    ck_assert_int_eq(error_status(error), STATUS_BAD_INPUT);
    return g_strdup(error->message);
}

/* New: the rest of a file's rows. */
static char *rest_of(row_file *file) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new("");
    g_auto(arena) memory = {0};
    struct cut cut;
    while (!error && row_file_cut(file, &memory, 3000, 100000, false, &cut, &error) && cut.count) {
        struct rows rows;
        for (size_t i = 0;
             i < cut.count && row_file_read(file, &cut.records[i], &memory, &rows, &error); i++)
            for (size_t k = 0; k < rows.count; k++)
                append_fields(out, rows.list[k].fields);
        arena_empty(&memory);
    }
    return rows_or_error(out, error);
}

/* New: a file's rows, which must be the same again after it has rested and been rewound. */
static char *rows_of(struct read_request request) {
    g_autoptr(GError) error = NULL;
    g_autoptr(row_file) file = row_file_open(&request, &error);
    if (!file || !row_file_choose(file, request.wanted, ALL_FIELDS, &error))
        return rows_or_error(NULL, error);
    char *rows = rest_of(file);
    row_file_rest(file);
    ck_assert(row_file_rewind(file, NULL));
    g_autofree char *again = rest_of(file);
    ck_assert(g_str_equal(rows, again));
    return rows;
}

/* New: outputs beside their references, as `assay score -p -r` joins them. */
static char *rows_as_text(const char *path, const char *references, field_set wanted) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new("");
    g_auto(arena) memory = {0};
    g_autoptr(row_file) outputs =
        row_file_open(&(struct read_request){path, SIDE_OUTPUTS, .wanted = wanted}, &error);
    if (!outputs)
        return rows_or_error(out, error);
    struct items_request request = {
        {references}, SIDE_REFERENCES, .wanted = wanted & REFERENCE_FIELDS};
    g_autoptr(items) set = items_open(&request, &error);
    ck_assert_ptr_nonnull(set);
    g_autoptr(join) files = join_open(&(struct join_request){outputs, set});
    ck_assert(join_choose(files, (struct join_choice){wanted}, NULL));
    do {
        g_clear_error(&error);
        g_string_truncate(out, 0);
        struct join_piece *piece = NULL;
        struct joined *list = NULL;
        size_t bytes = 0, count = 0;
        bool sound = join_begin(files, &error);
        while (sound && join_take(files, &memory, &piece, &bytes, &error) && piece) {
            sound = join_load(files, piece, &memory, &list, &count, &error);
            for (size_t i = 0; sound && i < count; i++) {
                struct row row = list[i].item->row;
                for (int field = 0; list[i].count && field < FIELD_COUNT; field++)
                    if (list[i].outputs->fields[field])
                        row.fields[field] = list[i].outputs->fields[field];
                append_fields(out, row.fields);
            }
        }
        if (!error)
            join_end(files, &error);
    } while (error && join_restart(files));
    return rows_or_error(out, error);
}

struct sample {
    const char *path;
    const char *text; /* ' stands for ", and ` for ' */
    const char *expected;
};

static void write_sample(const struct sample *sample) {
    g_autofree char *text = g_strdelimit(g_strdup(sample->text), "'", '"');
    write_file(sample->path, g_strdelimit(text, "`", '\''));
}

static char *read_sample(const struct sample *sample, field_set wanted) {
    write_sample(sample);
    return rows_of((struct read_request){sample->path, .wanted = wanted});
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
    {"t.csv", ",prediction\n0,a\n1,c\n", "['a']['c']"},
    {"t.tsv", "\toutput\n7\ta\n", "['a']"},
    {"t.json", "[{'prediction':'],\\'{\\\\','reference':'['}]", "['],\\'{\\\\','[']"},
    {"t.jsonl", "{'Model Output':1,' OUTPUT':'a','Target':'b'}\n{'output':'c','target':'d'}", AB},
    {"t.jsonl", "{'y_pred':'a','y_true':'b'}", "['a','b']"},
    {"t.jsonl", "{'pred':'x','output':'a','answers':'x','label':'b'}", "['a','b']"},
    {"t.jsonl", "{'output':'a','label':'b','error':'a typo'}", "['a','b']"},
    /* Python */
    {"t.jsonl", "{'output':NaN,'label':'NaN','x':[-Infinity,Infinity]}", "['','NaN']"},
    {"t.jsonl", "{'output':null,'label':1,'hash':123456789012345678901234567890}", "['',1]"},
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
    {"t.csv", "output,label\na,'[`\\\\pi`, `it\\`s ''x''`, `\\xe9\\n`]'\n",
     "['a',['\\\\pi','it's \\'x\\'','é\\n']]"},
    {"t.csv", "output,answer\na,  [`b`] \n", "['a',['b']]"},
    /* numpy, as `datasets` and pandas write a column that came from Arrow */
    {"t.csv", "output,answer\na,'[`b c` ''it`s''\n ``]'\n", "['a',['b c','it's','']]"},
    {"t.csv", "output,answers\na,'[np.str_(`b)`), np.int64(3)]'\n", "['a',['b)',3]]"},
    {"t.csv",
     "output,answers\na,'{`text`: array([`b`, `c`],\n dtype=object), `at`: array([0, 1])}'\n",
     "['a',['b','c']]"},
    /* Conversations and SQuAD's answers */
    {"t.jsonl",
     "{'messages':[{'role':'user','content':'q'},{'role':'assistant','content':'a'}],'label':'b'}",
     "['a','b']"},
    {"t.jsonl",
     "{'output':'a','messages':[{'role':'assistant','content':[{'type':'thinking','thinking':'x'},"
     "{'type':'text','text':'b'}]}]}",
     "['a','b']"},
    {"t.jsonl", "{'output':'a','answers':{'text':['b'],'answer_start':[1]}}", "['a',['b']]"},
    {"t.jsonl", "{'output':'','answers':{'text':[],'answer_start':[]}}", "['',[]]"},
    {"t.json",
     "{'data':[{'paragraphs':[{'qas':[{'id':'q','output':'','answers':[],'plausible_answers':[{'"
     "text':'b'}]}]}]}]}",
     "['',[]]"},
    {"t.csv", "output,answers\na,[]\nb,'{`text`: [], `answer_start`: []}'\n", "['a',[]]['b',[]]"},
    {"t.csv", "output,answer\na,[`b`]\nc,[]\n", "['a',['b']]['c','[]']"},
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
    /* Among texts a number stays as written, unless the other column's equal one would not. */
    {"t.csv", "output;label\n1,000;1.200\na;b\nc;d\n", "['1,000','1.200']" AB},
    {"t.csv", "output;label\n0,5;0,5\na;1\nc;2\n", "['0.5','0.5']['a','1']['c','2']"},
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
    {"t.csv", "note;output;label\n1,000;1.200;1\na;2;2\nb;3;3\n", "t.csv:2: the point in 1.200"},
    {"t.jsonl", "{'messages':[{'role':'user','content':'q'}]}", "do not end with the assistant's"},
    {"t.json", "{'predictions':['a','c'],'references':['b']}", "'references' has 1 values"},
    {"t.json", "{'columns':['output'],'data':[['a'],[]]}", "row 2 of 'data' has 0 cells"},
    {"t.json", "{'1':" A ",'2':{}}", "t.json, entry:2: no field"},
    {"t.csv", "output,label\n'a\nb',c\nd,e,f\n", "t.csv:4: this row has 3 cells"},
    {"t.csv", "output,label\na,b\nc\n", "t.csv:3: this row has 1 cell,"},
    {"t.csv", "output,label\na,'b\nc,d\n", "t.csv:2: a quoted cell never closes"},
    {"t.csv", "output,label\n'a' b,c\n", "t.csv:2: text follows a cell's closing quote"},
    {"t.csv", "output,output,label\na,b,c\n", "t.csv:1: two columns are named 'output'"},
    {"t.csv", "output,references\na,[`b` ... `c`]\n", "t.csv:2: cannot read the list"},
    {"t.csv", "output;label\n1;2\n25.000;7\n", "t.csv:3: the point in 25.000 could mark thousands"},
    {"t.csv", "id,output,label\nq,1,2\nTotal,1,2\n,,\n", "t.csv:3: the last row looks like totals"},
    {"t.csv", "PK\3\4", "read_excel"},
    {"t.csv", "\xff\xfep", "UTF-16 text; convert it with: iconv -f UTF-16 -t UTF-8 't.csv'"},
    {"t.csv.gz", "\x1f\x8b\x08", "the gzip data is cut short"},
    {"t.json", "{'output':{'0':'a'},'label':{'1':'b'}}", "'label' has the index '1' but 'output'"},
    {"t.jsonl", A "\n{'id':1,'prediction':'c','reference':'d'}",
     "t.jsonl:2: this row has the field 'id'"},
    {"t.jsonl", "{'output':[['a','b'],'c'],'label':'x'}", "t.jsonl:1: the prediction holds nested"},
    {"t.jsonl", "{'output':[{'x':'a'}],'label':'x'}", "t.jsonl:1: the prediction holds nested"},
    {"t.json", "[['a'],[]]", "expected a list of one sample or more"},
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
    {"out.json", "{\"s1\":[\"b\"],\"s0\":[\"a\"]}", "{\"s0\":\"x\",\"s1\":\"y\"}",
     "['a','x']['b','y']"},
    {"out.jsonl", "{\"s1\":[\"b\"],\"s0\":[\"a\"]}\n", "{\"s0\":\"x\",\"s1\":\"y\"}",
     "['a','x']['b','y']"},
    {"out", "a\nb\nc\n", "x\n",
     "out has 3 rows but ref has 1; without ids in both they are joined by position, so they "
     "must be equally long"},
};

START_TEST(lines_keep_their_places) {
    write_file(aligned[_i].path, aligned[_i].outputs);
    write_file("ref", aligned[_i].references);
    g_autofree char *rows = rows_as_text(aligned[_i].path, "ref", PAIR);
    ck_assert_str_eq(rows, aligned[_i].expected);
}
END_TEST

START_TEST(trec_files_become_documents_by_query) {
    write_file("run", "2 Q0 a 1 0.5 x\n9 Q0 a 1 1 x\n\n2\tQ0\tb  2 1.5 x\r\n2 Q0 a 3 0.25 x\n");
    write_file("qrels.txt", "1 0 z 1\n2 0 a 2\n2 0 c -1\n");
    g_autofree char *rows = rows_as_text("run", "qrels.txt", RANKING);
    ck_assert_str_eq(rows, "[{'z':1.0}][{'a':0.5,'b':1.5},{'a':2.0,'c':-1.0}]");

    write_file("run", "2 Q0 a 1 0.5 x\n2 Q0 b 2 0.4 x\n2 Q0 c 3 high x\n");
    g_autofree char *message = rows_as_text("run", "qrels.txt", RANKING);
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

/* Files of outputs, a line of `rows` each. Every order of them must give the matching `expected`.
 */
static const struct {
    const char *path, *header, *rows[3], *expected[3];
} unordered[] = {
    /* Failed requests */
    {"t.jsonl",
     "",
     {"{'error':'500'}", "{'output':'a','error':null}", "{'output':' ','error':{'code':429}}"},
     {"['',error='500']", "['a']", "['',error={'code':429}]"}},
    {"t.txt",
     "",
     {"{'error':'500'}", "{'output':'a','Error':'a typo'}", "{'output':null,'ERROR':true}"},
     {"['',error='500']", "['a']", "['',error=true]"}},
    {"t.jsonl",
     "",
     {"{'id':1,'question':'q','error':'x'}", "{'id':2,'gist':'a'}", "{'id':3,'gist':'','error':0}"},
     {"['',error='x']", "['a']", "['']"}},
    {"t.jsonl",
     "",
     {"{'id':1,'question':'q','error':'x'}", "{'id':2,'error':'y'}",
      "{'id':3,'output':'a','error':'z'}"},
     {"['',error='x']", "['',error='y']", "['a']"}},
    {"t.jsonl",
     "",
     {"{'messages':[{'role':'user','content':'q'}],'error':'x'}",
      "{'messages':[{'role':'assistant','content':'a'}]}", "{'messages':[],'error':'y'}"},
     {"['',error='x']", "['a']", "['',error='y']"}},
    {"t.csv",
     "output,error\n",
     {",timeout", "a,a typo", ",None"},
     {"['',error='timeout']", "['a']", "['']"}},
    /* Optional fields */
    {"t.jsonl",
     "",
     {"{'output':'a'}", "{'output':'b','finishReason':'length','reasoning':{'effort':'low'}}",
      "{'output':'c','reasoning':null,'reasoning_content':'hm'}"},
     {"['a']", "['b',finish_reason='length']", "['c',reasoning='hm']"}},
    {"t.jsonl",
     "",
     {"{'output':'a','reasoning':'hm','reasoning_content':null}",
      "{'output':'b','reasoning':null,'reasoning_content':'so'}",
      "{'output':'c','reasoning':null,'reasoning_content':null}"},
     {"['a',reasoning='hm']", "['b',reasoning='so']", "['c']"}},
    /* Lists in a table */
    {"t.csv",
     "output,answer\n",
     {"a,b", "c,'[`d`, `e`]'", "[`f`],[`f`]"},
     {"['a','b']", "['c',['d','e']]", "['['f']','['f']']"}},
    {"t.csv",
     "output,target\n",
     {"'[1, 2]','[1, 2]'", "'[1, 0.5]','[3, 4]'", "[1],[1e-3]"},
     {"[[1,2],[1,2]]", "[[1,0.5],[3,4]]", "[[1],[0.001]]"}},
    {"t.csv",
     "output,target\n",
     {"[0.5],[0.5]", "a,a", "[1],[1]"},
     {"['[0.5]','[0.5]']", "['a','a']", "['[1]','[1]']"}},
    /* Outputs in lists */
    {"t.jsonl",
     "",
     {"{'output':['a']}", "{'output':['b',null]}", "{'output':[1,0.5]}"},
     {"['a']", "['b']['']", "[[1,0.5]]"}},
    {"t.jsonl", "", {"['a','b']", "[['c']]", "'d'"}, {"['a']['b']", "['c']", "['d']"}},
    {"t.jsonl",
     "",
     {"{'output':[{'type':'thinking','thinking':'x'},{'type':'text','text':'a'},{'type':'text','"
      "text':'b'}]}",
      "{'output':{'role':'assistant','content':'c'}}",
      "{'output':[[{'role':'assistant','content':'d'}],{'type':'text','text':'e'}]}"},
     {"['ab']", "['c']", "['d']['e']"}},
    {"t.jsonl",
     "",
     {"{'output':['a','b'],'finish_reason':['stop','length']}", "{'output':['c',null],'error':'x'}",
      "{'output':[]}"},
     {"['a',finish_reason='stop']['b',finish_reason='length']", "['c']['',error='x']", "['']"}},
};

START_TEST(the_order_of_rows_changes_none) {
    for (size_t order = 0; order < 6; order++) {
        g_autoptr(GString) text = g_string_new(unordered[_i].header);
        g_autoptr(GString) expected = g_string_new("");
        for (size_t i = 0; i < 3; i++) {
            size_t row = (order + (order < 3 ? i : 3 - i)) % 3;
            g_string_append_printf(text, "%s\n", unordered[_i].rows[row]);
            g_string_append(expected, unordered[_i].expected[row]);
        }
        write_sample(&(struct sample){unordered[_i].path, text->str});
        g_autofree char *rows =
            rows_of((struct read_request){unordered[_i].path, SIDE_OUTPUTS, .wanted = PAIR});
        ck_assert_str_eq(rows, expected->str);
    }
}
END_TEST

START_TEST(thousands_of_failed_requests_may_come_first) {
    outcome_free(shell("yes '{\"error\": \"x\"}' | head -n 20000 > t.jsonl;"
                       "echo '{\"reply\": [{\"score\": 0.5}]}' >> t.jsonl"));
    g_autofree char *rows = rows_of((struct read_request){
        "t.jsonl", SIDE_OUTPUTS, {{[TM_SCORE] = "reply.0.score"}}, TM_ROLE(TM_SCORE)});
    ck_assert_uint_eq(strlen(rows), 20000 * strlen("[error='x']") + strlen("[0.5]"));
    ck_assert(g_str_has_suffix(rows, "[error='x'][0.5]"));
}
END_TEST

static const struct {
    struct sample sample;
    struct field_names names;
} named[] = {
    {{"t.json", "[['b','a'],['d','c']]", AB}, {{[TM_PREDICTION] = "-1", [TM_REFERENCE] = "[0]"}}},
    {{"t.jsonl", "[{'x':'a'},1]\n[{'x':'c'},2]", "['a']['c']"}, {{[TM_PREDICTION] = "0.x"}}},
    {{"t.json", "[['a','b']]", "have no field '2' for the prediction"}, {{[TM_PREDICTION] = "2"}}},
    {{"t.json", "[['a','b'],['c']]", "t.json:1: no field '1'"}, {{[TM_PREDICTION] = "1"}}},
    {{"t.json", "['a','c']", "no field '0' for the prediction"}, {{[TM_PREDICTION] = "0"}}},
    {{"t.txt", "a\nc\n", "no field 'x' for the prediction"}, {{[TM_PREDICTION] = "x"}}},
    {{"t.txt", "a\nc\n", "no field 'x' for the error"}, {{[FIELD_ERROR] = "x"}}},
    {{"t.json", "[[1,'a'],[2,'c']]", "[][]"}, {{[FIELD_ID] = "0"}}},
    {{"t.jsonl", "{'output':'a'}\n{'output':'c','end':{'why':'length'}}",
      "['a']['c',finish_reason='length']"},
     {{[FIELD_FINISH_REASON] = "end.why"}}},
    {{"t.jsonl", A "\n" C, "no field 'why' for the finish_reason"},
     {{[FIELD_FINISH_REASON] = "why"}}},
    {{"t.jsonl", "{'output':'a','fault':'x'}\n{'output':'c','fault':false}",
      "['a',error='x']['c']"},
     {{[FIELD_ERROR] = "fault"}}},
    {{"t.jsonl", A "\n" C, AB}, {{[FIELD_ERROR] = "fault"}}},
    {{"t.csv", "Re\u0301ponse,label\na,b\nc,d\n", AB}, {{[TM_PREDICTION] = "r\u00e9ponse"}}},
};

START_TEST(a_given_path_is_followed_or_refused) {
    const struct sample *sample = &named[_i].sample;
    write_sample(sample);
    g_autofree char *rows =
        rows_of((struct read_request){sample->path, SIDE_OUTPUTS, named[_i].names, PAIR});
    if (*sample->expected == '[')
        ck_assert_str_eq(rows, sample->expected);
    assert_contains(rows, sample->expected);
}
END_TEST

START_TEST(a_ranking_stays_one_list) {
    g_autofree char *rows =
        read_sample(&(struct sample){"t.jsonl", "{'output':['a','b'],'target':['b']}"}, RANKING);
    ck_assert_str_eq(rows, "[['a','b'],['b']]");
}
END_TEST

START_TEST(cruxevals_results_pair_samples_with_verdicts) {
    g_autofree char *rows = read_sample(
        &(struct sample){"t.json", "{'raw_generations':{'s0':['a','b'],'s1':['c']},'pass_at_1':25,"
                                   "'raw_scored_generations':{'s0':[false,true],'s1':[false]}}"},
        PAIR | TM_ROLE(TM_VERDICT));
    ck_assert_str_eq(rows, "['a',false]['b',true]['c',false]");
}
END_TEST

START_TEST(gzip_members_are_joined_and_other_data_is_refused) {
    outcome_free(shell("(echo a | gzip; echo b | gzip; head -c 9 /dev/zero) > good.gz;"
                       "(echo a | gzip; echo b) > bad.gz"));
    g_autofree char *good = rows_of((struct read_request){"good.gz", SIDE_OUTPUTS, .wanted = PAIR});
    ck_assert_str_eq(good, "['a']['b']");
    g_autofree char *bad = rows_of((struct read_request){"bad.gz", SIDE_OUTPUTS, .wanted = PAIR});
    assert_contains(bad, "the gzip data is followed by other data");
}
END_TEST

/* Opens what a command prints, through a pipe. */
static row_file *open_pipe(const char *command, FILE **pipe) {
    *pipe = popen(command, "r"); // NOLINT(cert-env33-c)
    ck_assert_int_ge(dup2(fileno(*pipe), STDIN_FILENO), 0);
    row_file *file = row_file_open(&(struct read_request){"-", SIDE_OUTPUTS, .wanted = PAIR}, NULL);
    ck_assert(file && row_file_choose(file, PAIR, ALL_FIELDS, NULL));
    return file;
}

static const char *const endless[] = {"seq inf", "seq inf | gzip -1",
                                      "seq inf | sed 's/.*/{\"id\": &, \"error\": \"x\"}/'"};

START_TEST(an_endless_pipe_is_read_in_part_and_rewound) {
    FILE *pipe = NULL;
    row_file *file = open_pipe(endless[_i], &pipe);
    g_auto(arena) memory = {0};
    for (size_t count = 50000; count <= 200000; count *= 2) {
        struct cut cut;
        ck_assert(row_file_rewind(file, NULL));
        ck_assert(row_file_cut(file, &memory, count, SIZE_MAX, false, &cut, NULL));
        ck_assert_uint_eq(cut.count, count);
        size_t right = 0;
        for (size_t i = 0; i < count; i++)
            right += strtoul(strpbrk(cut.records[i].text.data, "123456789"), NULL, 10) == i + 1 &&
                     cut.records[i].line == i + 1 && cut.records[i].offset < 0;
        ck_assert_uint_eq(right, count);
    }
    row_file_free(file);
    close(STDIN_FILENO);
    pclose(pipe);
}
END_TEST

static const struct sample peeked[] = {
    {"t.jsonl", "{'id':7,'output':'a'}", "7"},
    {"t.jsonl", "{'x':{'id':1},'y':'\\'id\\':2', 'id' : 'a\\u00e9'}", "aé"},
    {"t.jsonl", "{'id':-7.0}", "-7"},
    {"t.jsonl", "{'id':1e2,'x':NaN}", "100"},
    {"t.jsonl", "{'id':123456789012345678901234567890}", "123456789012345678901234567890"},
    {"t.jsonl", "{'id':9223372036854775808}", "9223372036854775808"},
    {"t.jsonl", "{'x':NaN,'\\u0069d':' 7.00 '}", "7"},
    {"t.jsonl", "{'idx':1,'ID':'007'}", "007"},
    {"t.jsonl", "{'idx':1}", ""},
    {"t.json", "{'q1':'a'}", "q1"},
    {"t.csv", "output,id\n'a,',7.50\n", "7.50"},
};

START_TEST(peeking_finds_the_id_that_reading_would) {
    write_sample(&peeked[_i]);
    g_autoptr(row_file) file = row_file_open(&(struct read_request){peeked[_i].path}, NULL);
    g_auto(arena) memory = {0};
    struct cut cut;
    const value *id = NULL;
    ck_assert(row_file_cut(file, &memory, 1, 1, false, &cut, NULL));
    ck_assert(row_file_peek(file, cut.records, (const char *[]){"id"}, 1, &memory, &id, NULL));
    ck_assert_str_eq(id ? id_text(id, &memory) : "", peeked[_i].expected);
}
END_TEST

/* Each record's offset must lead to its very text. */
static void check_offsets(const char *path) {
    g_autofree char *whole = read_file(path);
    g_autoptr(row_file) file = row_file_open(&(struct read_request){path}, NULL);
    g_auto(arena) memory = {0};
    struct cut cut;
    ck_assert(row_file_cut(file, &memory, SIZE_MAX, SIZE_MAX, false, &cut, NULL));
    for (size_t i = 0; i < cut.count; i++) {
        const struct raw_record *raw = &cut.records[i];
        ck_assert(raw->offset >= 0 && !memcmp(whole + raw->offset, raw->text.data, raw->text.size));
    }
}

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

static const char separators[] = {',', ';', '\t'};

/* Long enough that records straddle the window and the cuts. */
START_TEST(any_text_survives_every_format) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    char separator = separators[_i];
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
        g_autofree char *rows = rows_of((struct read_request){paths[i], .wanted = PAIR});
        ck_assert_msg(g_str_equal(rows, expected->str), "%s: %.200s", paths[i], rows);
        if (strchr(paths[i], '.'))
            check_offsets(paths[i]);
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
    tcase_add_loop_test(tests, the_order_of_rows_changes_none, 0, G_N_ELEMENTS(unordered));
    tcase_add_test(tests, thousands_of_failed_requests_may_come_first);
    tcase_add_loop_test(tests, a_given_path_is_followed_or_refused, 0, G_N_ELEMENTS(named));
    tcase_add_test(tests, a_ranking_stays_one_list);
    tcase_add_test(tests, cruxevals_results_pair_samples_with_verdicts);
    tcase_add_test(tests, gzip_members_are_joined_and_other_data_is_refused);
    tcase_add_loop_test(tests, an_endless_pipe_is_read_in_part_and_rewound, 0,
                        G_N_ELEMENTS(endless));
    tcase_add_loop_test(tests, peeking_finds_the_id_that_reading_would, 0, G_N_ELEMENTS(peeked));
    tcase_add_loop_test(tests, any_text_survives_every_format, 0, G_N_ELEMENTS(separators));
}
