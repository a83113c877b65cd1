/* Joining files of outputs to a task's items. */
#include "data/join/join.h"
#include "model/batch_id.h"
#include "run/importers/importers.h"
#include "support/test.h"

#define PAIR (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))
#define LOGS SOURCE_DIR "/tests/harness/data/lm_eval/"

struct trial {
    struct data_source items;
    const char *outputs;
    size_t limit;
    bool indexed; /* the items, beforehand */
    /* What came of it. */
    size_t items_indexed, largest_piece, fewest;
};

static bool note_outputs(void *context, const struct joined *each) {
    GString *out = context;
    if (!each->item->position)
        g_string_truncate(out, 0);
    for (size_t i = 0; i < each->count; i++) {
        const value *const *fields = each->outputs[i].fields;
        g_string_append_printf(out, "%zu.%zu=", each->item->position, i);
        value_append_text(out, fields[TM_PREDICTION]);
        value_append_text(out, fields[FIELD_ERROR]);
        if (g_strcmp0(value_text(fields[FIELD_FINISH_REASON]), "length") == 0)
            g_string_append(out, "...");
        if (fields[FIELD_REASONING])
            g_string_append_printf(out, "(%s)", value_text(fields[FIELD_REASONING]));
        g_string_append_c(out, ' ');
    }
    return true;
}

/* New: "ITEM.SAMPLE=OUTPUT " for each output, or else the error. */
static char *joined(struct trial *trial) {
    g_autoptr(GError) error = NULL;
    g_autoptr(items) set =
        items_open(&(struct items_request){trial->items, SIDE_ITEMS, .wanted = PAIR}, &error);
    ck_assert_msg(set, "%s", error ? error->message : "");
    struct read_request reading = {trial->outputs, SIDE_OUTPUTS, .wanted = PAIR,
                                   .importers = importers};
    g_autoptr(row_file) outputs = row_file_open(&reading, &error);
    if (!outputs || (trial->indexed && !items_index(set, 0, &error)))
        return g_strdup(error->message);
    g_autoptr(json_t) prompt = json_object();
    g_autoptr(batch_origin) batch = batch_origin_new(prompt);
    g_autoptr(join) files = join_open(&(struct join_request){outputs, set, .limit = trial->limit,
                                                             .raw_outputs = true, .batch = batch});
    g_autoptr(GString) out = g_string_new("");
    if (!join_choose(files, (struct join_choice){PAIR, .repeats = true}, &error))
        return g_strdup(error->message);
    if (!(join_fields(files) & TM_ROLE(TM_PREDICTION)))
        join_fail_lacking(files, TM_PREDICTION, &error);
    if (error || !join_survey(files, note_outputs, out, &error))
        return g_strdup(error->message);
    trial->items_indexed = items_count(set);

    g_auto(arena) memory = {0};
    struct join_piece *piece = NULL;
    ck_assert(join_begin(files, NULL));
    for (size_t bytes = 0; join_take(files, &memory, &piece, &bytes, NULL) && piece;)
        trial->largest_piece = MAX(trial->largest_piece, bytes);
    ck_assert(join_fewest_samples(files, &trial->fewest, NULL));
    return g_strdup(out->str);
}

#define NAMED "{'id':'x','answer':1}\n{'id':'y','answer':2}"
#define UNNAMED "{'answer':1}\n{'answer':2}"
#define THREE UNNAMED "\n{'answer':3}"
#define ASKED "question,answer\nwho,1\nwhy,1\nhow,2\n"
#define OPENAI(id, reason)                                                                         \
    "{'custom_id':'" id "','error':null,'response':{'status_code':200,'body':{'choices':"          \
    "[{'message':{'content':'a'},'finish_reason':'" reason "'}]}}}\n"
#define FOUR THREE "\n{'answer':4}"
#define NUMBERED "id,answer\n1,1\n2,2\n3,3\n4,4\n"
#define ABCD "0.0=a 1.0=b 2.0=c 3.0=d "
#define ABC "0.0=a 1.0=b 2.0=c "

/* An expected text that ends with a space is the whole result, and any other is part of it. */
static const struct {
    const char *items, *outputs, *expected;
    size_t limit;
} joins[] = {
    /* Ids on both sides, and none */
    {NAMED, "{'task_id':'y','solution':'a'}\n{'task_id':'y','solution':null}", "1.0=a 1.1= "},
    {NAMED, "{'id':'x','completion':'a','finish_reason':'length','error':'e'}", "0.0=a... "},
    {NAMED, "{'y':'a','x':'b'}", "0.0=b 1.0=a "},
    {NAMED, "id,output\nx,a\ny,b\nx,c\n", "0.0=a 0.1=c ", 1},
    {NAMED, "a\n\n\n", "0.0=a 1.0= "},
    {NAMED, "a\n", "0.0=a ", 1},
    {NAMED, "[['a','b'],['c']]", "0.0=a 0.1=b 1.0=c "},
    {"{'data':[{'paragraphs':[{'context':'c','qas':[{'id':'q','answers':[{'text':'c'}]}]}]}]}",
     "{'q':'c'}", "0.0=c "},
    {NAMED, "a\n", "out has 1 output for 2 items"},
    {NAMED, "a\nb\nc\n", "out has 3 outputs for 2 items"},
    {NAMED, "a\nb\nc\n", "out has 3 outputs for 2 items", 1},
    {NAMED, "id,output\nx,a\nz,b\n", "out:3: no item has the id 'z'"},
    {NAMED, "id,output\nx,a\nz,b\n", "out:3: no item has the id 'z'", 1},
    {NAMED, "{'id':'x','output':'a'}\n{'output':'b'}", "out:2: no field 'id'"},
    {NAMED, "{'id':'x','a':1,'b':2}", "out:1: no prediction field (found: 'id', 'a', 'b')"},
    {NAMED, "{'id':'x','reference':1}", "out:1: no prediction field"},
    {NAMED, "[['a'],[]]", "list"},

    /* Ids against items with none */
    {UNNAMED, "id,output\n1,a\n0,b\n1,c\n", "0.0=b 1.0=a 1.1=c "},
    {UNNAMED, "id,output\n1,a\n2,b\n2,c\n", "0.0=a 1.0=b 1.1=c "},
    {UNNAMED, "id,output\n2,b\n1,a\n", "0.0=a 1.0=b "},
    {UNNAMED, "id,output\n7,a\n5,b\n", "0.0=a 1.0=b "},
    {UNNAMED, "id,output\n0,a\n2,b\n", "out:3: items has no row with the id or position '2'"},
    {UNNAMED, "id,output\n2,b\n", "may count the items from 0 or from 1", 1},
    {UNNAMED, "id,output\n1,a\n", "out has 1 output for 2 items"},
    {THREE, "id,output\nq8,a\nq9,b\nq10,c\n", ABC},
    {THREE, "id,output\n9f3c,a\n1b77,b\ne0a4,c\n", ABC},
    {THREE, "id,output\nq10,c\nq8,a\nq9,b\n", "out:3: the id 'q8' comes after a higher one"},
    {THREE, "id,output\n102,c\n100,a\n101,b\n", "out:3: the id '100' comes after a higher one"},
    {THREE, "id,output\nart/1.md,b\nlaw/0.md,c\nart/0.md,a\n", "out:4: the id 'art/0.md' comes"},
    {THREE, "idx,output\n0,a\n1,b\n2,c\n", ABC},
    {THREE, "index,output\n0,a\n0,b\n0,c\n", ABC},
    {THREE, "idx,output\n3,c\n1,a\n2,b\n", "by its 'idx' this row is not for items:1"},

    /* A shared field that identifies items */
    {ASKED, "question,output\nhow,c\nwho,a\nwhy,b\n", ABC},
    {ASKED, "Question,output\n how,c\nwho ,a\nwhy,b\n", ABC},
    {ASKED, "question,output\nwho,a\nwho,b\nhow,c\n", "0.0=a 0.1=b 2.0=c "},
    {ASKED, "question,output\nwho,a\nwhy,b\nwho,c\n", "0.0=a 0.1=c ", 1},
    {ASKED, "id,question,output\n0,how,c\n1,who,a\n2,why,b\n", ABC},
    {"idx,answer\n0,1\n1,1\n2,1\n", "{'idx':2.0,'output':'c'}\n{'idx':0,'output':'a'}",
     "0.0=a 2.0=c "},
    {"uuid,answer\nk,1\nl,1\nm,1\n", "id,output\nm,c\nk,a\nl,b\n", ABC},
    {"problem_id,answer\n2,1\n0,1\n1,1\n", "id,output\n2,a\n0,b\n1,c\n", ABC},
    {"id,answer\nk,1\nl,1\nm,1\n", "sample_id,output\nm,c\nk,a\nl,b\n", ABC},
    {"row,question,answer\n0,who,1\n1,why,1\n2,how,2\n",
     "row,question,output\n0,how,c\n1,who,a\n2,why,b\n", ABC},
    {"row,idx,answer\n0,0,1\n1,1,1\n2,2,2\n", "row,idx,output\n0,2,c\n1,0,a\n2,1,b\n", ABC},
    {"topic,n,answer\nart,0,1\nart,1,1\nlaw,0,1\n", "topic,n,output\nlaw,0,c\nart,0,a\nart,1,b\n",
     ABC},
    {"question,answer\nwho,1\nwho,2\nhow,2\n",
     "question,answer,output\nhow,2,c\nwho,2,b\nwho,1,a\n", ABC},

    /* Shared fields that only show the order to be wrong */
    {ASKED, "answer,output\n2,c\n1,a\n1,b\n", "out:2: by its 'answer' this row is not for items:2"},
    {THREE, "answer,output\n2,b\n1,a\n3,c\n", "out:2: by its 'answer' this row is not for items:1"},
    {"topic,answer\nart,1\nart,2\nlaw,3\n", "topic,output\nart,a\nlaw,c\nart,b\n",
     "out:3: by its 'topic' this row is not for items:3"},
    {ASKED, "question,output\nwhence,c\nwho,a\nwhy,b\n", "by its 'question' this row is not for"},
    {"id,question,answer\n0,who,1\n1,why,1\n", "id,question,output\n0,why,b\n1,who,a\n",
     "out:2: by its 'id' this row is for items:2, but by its 'question' for items:3"},
    {"id,idx,answer\n0,0,1\n1,1,1\n", "id,idx,output\n0,1,b\n1,0,a\n", "but by its 'idx' for"},
    {"idx,answer\n0,1\n1,1\n2,2\n", "idx,answer,output\n0,2,c\n1,1,a\n2,1,b\n", "'answer'"},

    /* Shared fields that are unrelated */
    {ASKED, "question,output\nQ: who,a\nQ: why,b\nQ: how,c\n", ABC},
    {ASKED, "answer,output\n1,a\n2,b\n2,c\n", ABC},
    {THREE, "answer,output\n1,a\n1,b\n3,c\n", ABC},
    {"model,answer\nold,1\nold,2\nold,3\n", "model,output\nnew,a\nnew,b\nnew,c\n", ABC},
    {"row,answer\n0,1\n1,2\n2,3\n", "row,output\n1,a\n2,b\n3,c\n", ABC},
    {"id,row,answer\nk,0,1\nl,1,2\nm,2,3\n", "id,row,output\nm,0,c\nk,1,a\nl,2,b\n", ABC},
    {"id,row,answer\n0,0,1\n1,1,2\n2,2,3\n", "id,row,output\n2,0,c\n0,1,a\n1,2,b\n", ABC},
    {"output,answer\nb,1\nc,2\na,3\n", "output,time\na,1\nb,1\nc,1\n", ABC},

    {"kind,answer\nk,1\nk,1\nk,1\n", ",output\n2,a\n0,b\n1,c\n", "--id-field '#1'"},
    /* Outputs numbered in order, against items that are not */
    {",answer\n2,1\n0,1\n1,1\n", ",output\n0,a\n1,b\n2,c\n", "give --id-field '#1'"},
    {"id,answer\n3,1\n1,1\n2,1\n", "index,output\n1,a\n2,b\n3,c\n", "give --id-field 'index'"},
    {"row_id,answer\n2,1\n0,1\n1,1\n", "id,output\n0,a\n1,b\n2,c\n", "give --id-field 'row_id'"},
    {"idx,answer\n2,1\n0,1\n1,1\n", "idx,output\n0,a\n1,b\n", "counts its rows in order", 2},
    {"id,answer\n2,1\n0,1\n1,1\n", "id,output\n0,b\n1,c\n2,a\n", ABC},
    {"n,answer\n2,x\n0,y\n1,z\n", "n,answer,output\n0,x,a\n1,y,b\n2,z,c\n", ABC},
    {"n,answer\n2,x\n0,y\n1,z\n", "n,answer,output\n0,y,b\n1,z,c\n2,x,a\n", ABC},
    {"n,m,answer\n2,1,1\n0,0,1\n1,2,1\n", "n,m,output\n0,1,a\n1,0,b\n2,2,c\n", ABC},

    /* Numbers that repeat */
    {NUMBERED, "run_id,output\n1,a\n1,b\n1,c\n1,d\n", ABCD},
    {NUMBERED, "gpu_id,output\n1,a\n2,b\n1,c\n2,d\n", ABCD},
    {NUMBERED, "run_id,output\n1,a\n1,b\n", "has 2 outputs for 4 items"},
    {NUMBERED, "batch_idx,output\n1,a\n1,b\n2,c\n2,d\n", "say so with --id-field 'batch_idx'"},
    {"id,answer\n1,1\n50,2\n90,3\n", "seed_id,output\n1,a\n1,b\n1,c\n", ABC},
    {NUMBERED, "sample_id,problem_id,output\n1,3,c\n2,3,d\n1,1,a\n1,2,b\n",
     "0.0=a 1.0=b 2.0=c 2.1=d "},
    {FOUR, "idx,output\n0,a\n0,b\n1,c\n1,d\n", "say so with --id-field 'idx'"},
    {FOUR, "label_id,output\n0,a\n1,b\n1,c\n0,d\n", ABCD},
    {"doc_id,answer\n0,1\n0,2\n1,3\n1,4\n", "doc_id,output\n0,a\n0,b\n1,c\n1,d\n", ABCD},

    /* What a limit must not hide */
    {FOUR, "idx,output\n0,a\n0,b\n1,c\n1,d\n", "--id-field 'idx'", 2},
    {FOUR, "idx,output\n0,a\n0,b\n1,c\n", "--id-field 'idx'", 2},
    {FOUR, "idx,output\n0,a\n2,c\n3,d\n", "--id-field 'idx'", 2},
    {FOUR, "idx,output\n1,b\n2,c\n3,d\n", "--id-field 'idx'", 2},
    {FOUR, "id,output\nq0,a\nq2,c\nq3,d\n", "count from 0 to 3, so rows may be missing", 2},
    {FOUR, "id,output\nq2,c\nq3,d\n", "count from 2 to 3", 2},
    {FOUR, "id,output\n1,b\n2,c\n3,d\n", "count from 1 to 3", 2},
    {"topic,answer\nart,1\nart,2\nlaw,3\n", "topic,output\nlaw,c\nart,a\n", "by its 'topic'", 2},
    {FOUR, "id,output\n1,a\n2,b\n", "0.0=a 1.0=b ", 2},
    {FOUR, "idx,output\n1,a\n2,b\n", "0.0=a 1.0=b ", 2},
    {FOUR, "idx,run_id,output\n0,1,a\n1,1,b\n2,1,c\n", "0.0=a 1.0=b ", 2},
    {FOUR, "id,output\nq0,a\nq1,b\nq2,c\n", "0.0=a 1.0=b ", 2},

    /* Shared fields under other names */
    {ASKED, "prompt,output\nhow,c\nwho,a\nwhy,b\n", ABC},
    {ASKED,
     "{'doc':{'q':'who'},'output':'a'}\n{'doc':{'q':'how'},'output':'c'}\n{'doc':{'q':'why'},'"
     "output':'b'}",
     ABC},
    {ASKED,
     "{'messages':[{'role':'user','content':'how'},{'role':'assistant','content':'c'}]}\n{'"
     "messages':[{'role':'user','content':'who'},{'role':'assistant','content':'a'}]}",
     "0.0=a 2.0=c "},
    {THREE, "gold,output\n2,b\n1,a\n3,c\n", "out:2: by its 'gold' this row is not for items:1"},
    {"file,answer\nart,1\nart,2\nlaw,3\n", "subject,output\nlaw,c\nart,a\nart,b\n",
     "by its 'subject'"},
    {THREE, "problem_id,output\n2,c\n0,a\n1,b\n", "say so with --id-field 'problem_id'"},
    {ASKED, "status,output\nwho,a\nwho,b\nwho,c\n", ABC},
    {"n,answer\n1,x\n1,y\n1,z\n", "extracted,output\ny,a\nx,b\nz,c\n", ABC},

    /* Batch results */
    {NAMED, OPENAI("y", "length") OPENAI("x", "stop"), "0.0=a 1.0=a... "},
    {NAMED, "{'custom_id':'x','response':null,'error':{'code':'c','message':'too late'}}",
     "too late"},
    {NAMED,
     "{'custom_id':'y','result':{'type':'expired'}}\n{'custom_id':'x','result':{'type':'succeeded',"
     "'message':{'content':[{'type':'thinking','thinking':'hm'},{'type':'text','text':'a'}],"
     "'stop_reason':'max_tokens'}}}",
     "0.0=a...(hm) 1.0=the batch request was expired "},
    {NAMED,
     "{'custom_id':'y','result':{'type':'errored','error':{'type':'error','error':{'message':'no'}}"
     "}}",
     "1.0=no"},
    {NAMED, OPENAI("assay-0-0-00000000", "stop"), "made from other items"},
    {UNNAMED, OPENAI("request-2", "stop") OPENAI("request-1", "stop"), "comes after a higher one"},
};

START_TEST(outputs_join_their_items_alike_in_step_and_by_index) {
    write_json("items", joins[_i].items);
    write_json("out", joins[_i].outputs);
    g_autofree char *result = joined(&(struct trial){{"items"}, "out", joins[_i].limit});
    g_autofree char *indexed = joined(&(struct trial){{"items"}, "out", joins[_i].limit, true});
    if (g_str_has_suffix(joins[_i].expected, " "))
        ck_assert_str_eq(result, joins[_i].expected);
    assert_contains(result, joins[_i].expected);
    ck_assert_str_eq(result, indexed);
}
END_TEST

/* Rows for awk's printf, which is given a row's number twice. */
static const struct {
    const char *items_header, *item, *outputs_header, *output;
} harmless[] = {
    {"id,answer", "q%d,%d", "id,output", "q%d,%d"},
    {"question,answer", "why %d,%d", "question,output", "why %d,%d"},
    {"question,answer", "why %d,%d", "question,output", "Q: why %d,%d"},
    {"id,model,answer", "%d,old,%d", "id,model,output", "%d,new,%d"},
    {"question,answer", "why %d,%d", "id,output", "%d,%d"},
    {"question,answer", "why %d,%d", "id,output", "%x-cafe4,%d"},
    {"question,answer", "why %d,%d", "prompt,output", "why %d,%d"},
    {"question,answer", "why %d,%d", "prompt,output", "Q: why %d,%d"},
    {"question,answer", "why %d,%d", "run_id,idx,output", "1,%d,%d"},
    {"question,answer", "why %d,%d", "answer,output", "%d0,%d"},
};

START_TEST(files_in_one_order_need_no_index) {
    static const char command[] = "(echo %s; seq 3000 | awk '{printf \"%s\\n\", $1, $1}') > %s";
    outcome_free(shell(command, harmless[_i].items_header, harmless[_i].item, "i.csv"));
    outcome_free(shell(command, harmless[_i].outputs_header, harmless[_i].output, "o.csv"));
    struct trial trial = {{"i.csv"}, "o.csv"};
    g_autofree char *result = joined(&trial);
    ck_assert_msg(g_str_has_suffix(result, " 2999.0=3000 "), "%.200s", result);
    ck_assert_uint_eq(trial.items_indexed, 0);
}
END_TEST

/* So many rows, of which the first have questions that no item has. The command orders the rest. */
static const struct {
    int rows, foreign;
    const char *order;
} foreign_starts[] = {
    {40, 16, "tac"},
    {5000, 16, "tac"},
    {5000, 2000, "shuf --random-source=i.csv"},
    {5000, 1500, "awk '{print $1 - 1500}'"},
};

START_TEST(foreign_first_rows_hide_no_shuffle) {
    int rows = foreign_starts[_i].rows, foreign = foreign_starts[_i].foreign;
    outcome_free(shell("(echo question,answer; seq %d | sed 's/.*/why &,a/') > i.csv; "
                       "(echo question,output; seq %d | sed 's/.*/how &,a/'; "
                       "seq %d %d | %s | sed 's/.*/why &,a/') > o.csv",
                       rows, foreign, foreign + 1, rows, foreign_starts[_i].order));
    g_autofree char *message = joined(&(struct trial){{"i.csv"}, "o.csv"});
    ck_assert_msg(strstr(message, "by its 'question' this row is not for"), "%.200s", message);
}
END_TEST

START_TEST(a_limit_reads_only_the_leading_items_and_finds_all_their_samples) {
    outcome_free(shell("(echo id,answer; seq 0 19999 | sed 's/$/,x/') > named.csv; "
                       "(echo answer; seq 0 19999) > unnamed.csv; "
                       "(echo id,output; seq 19999 -1 0 | sed 's/$/,a/'; echo 0,b) > o.csv; "
                       "grep -v '^1,' o.csv | sed '$s/^0/x/' > stray.csv"));
    struct trial trial = {{_i ? "named.csv" : "unnamed.csv"}, "o.csv", 2};
    g_autofree char *result = joined(&trial);
    ck_assert_str_eq(result, "0.0=a 0.1=b 1.0=a ");
    ck_assert_uint_lt(trial.items_indexed, 20000);
    g_autofree char *message = joined(&(struct trial){{"named.csv"}, "stray.csv", 2});
    assert_contains(message, "no item has the id 'x'");
}
END_TEST

START_TEST(pieces_are_bounded_in_bytes_whichever_file_is_large) {
    outcome_free(shell("seq 300 > small; seq 300 | awk '{printf \"%%d%%20000s.\\n\", $1, \"\"}' > "
                       "large"));
    struct trial trial = {
        {_i & 1 ? "small" : "large"}, _i & 1 ? "large" : "small", .indexed = _i & 2};
    g_free(joined(&trial));
    ck_assert_uint_gt(trial.largest_piece, 100000);
    ck_assert_uint_lt(trial.largest_piece, 200000);
}
END_TEST

START_TEST(the_fewest_samples_count_lists_and_not_missing_or_failed_items) {
    write_file("items", "id,answer\nx,1\ny,1\nz,1\nw,1\n");
    write_json("out", "{'id':'x','output':['a','b','c','d']}\n{'id':'z','output':['a','b']}\n"
                      "{'id':'z','output':'c'}\n{'id':'w','output':null,'error':'late'}");
    struct trial all = {{"items"}, "out"}, first = {{"items"}, "out", 1};
    g_free(joined(&all));
    g_free(joined(&first));
    ck_assert_uint_eq(all.fewest, 3);
    ck_assert_uint_eq(first.fewest, 4);
}
END_TEST

START_TEST(evalplus_samples_join_a_range_of_numbered_items) {
    write_json("i.jsonl", "{'task_id':2}\n{'task_id':11}\n{'task_id':12}");
    write_json("out", "{'task_id':'Mbpp/2','solution':'a'}\n{'task_id':'Mbpp/12','solution':'b'}");
    g_autofree char *result =
        joined(&(struct trial){{"i.jsonl", .has_range = true, 11, 12}, "out"});
    ck_assert_str_eq(result, "1.0=b ");
}
END_TEST

START_TEST(outputs_arrive_in_order_and_the_earliest_fault_is_named) {
    outcome_free(
        shell("seq 20000 > items; (seq 12287; printf '\\377\\n'; seq 9; printf '\\377\\n'; "
              "seq 7702) > bad"));
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < 20000; i++)
        g_string_append_printf(expected, "%d.0=%d ", i, i + 1);
    g_autofree char *result = joined(&(struct trial){{"items"}, "items", .indexed = _i});
    ck_assert(g_str_equal(result, expected->str));
    g_autofree char *message = joined(&(struct trial){{"items"}, "bad", .indexed = _i});
    assert_contains(message, "bad:12288: the text is not UTF-8");
}
END_TEST

/* The ids are as release 0.1.0 wrote them, with the SHA-256 of "y" or "1". */
START_TEST(batch_results_find_the_items_that_asked) {
    write_json("items", _i ? NAMED : UNNAMED);
    write_json("out",
               _i ? OPENAI("assay-1-0-a1fce436", "stop") : OPENAI("assay-1-0-6b86b273", "stop"));
    g_autofree char *result = joined(&(struct trial){{"items"}, "out"});
    ck_assert_str_eq(result, "1.0=a ");
}
END_TEST

START_TEST(a_log_gives_raw_outputs_once_and_only_to_its_own_items) {
    outcome_free(shell("head -12 " LOGS "samples_sums.jsonl | sed 's/.*\"doc\": //; s/}, .*/}/' "
                       "> items; tac items > reversed"));
    g_autofree char *result = joined(&(struct trial){{"items"}, LOGS "samples_sums.jsonl"});
    ck_assert_msg(g_str_has_prefix(result, "0.0=#### 8 1.0=#### 19 2.0=That makes 28 "), "%s",
                  result);
    ck_assert_ptr_null(strstr(result, "0.1="));
    g_autofree char *message = joined(&(struct trial){{"reversed"}, LOGS "samples_sums.jsonl"});
    assert_contains(message, "document 0 of this log is not the task's item");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, outputs_join_their_items_alike_in_step_and_by_index, 0,
                        G_N_ELEMENTS(joins));
    tcase_add_loop_test(tests, files_in_one_order_need_no_index, 0, G_N_ELEMENTS(harmless));
    tcase_add_loop_test(tests, foreign_first_rows_hide_no_shuffle, 0, G_N_ELEMENTS(foreign_starts));
    tcase_add_loop_test(tests, a_limit_reads_only_the_leading_items_and_finds_all_their_samples, 0,
                        2);
    tcase_add_loop_test(tests, pieces_are_bounded_in_bytes_whichever_file_is_large, 0, 4);
    tcase_add_test(tests, the_fewest_samples_count_lists_and_not_missing_or_failed_items);
    tcase_add_test(tests, evalplus_samples_join_a_range_of_numbered_items);
    tcase_add_loop_test(tests, outputs_arrive_in_order_and_the_earliest_fault_is_named, 0, 2);
    tcase_add_loop_test(tests, batch_results_find_the_items_that_asked, 0, 2);
    tcase_add_test(tests, a_log_gives_raw_outputs_once_and_only_to_its_own_items);
}
