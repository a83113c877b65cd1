#include "model/batch_id.h"
#include "model/client/event_stream.h"
#include "model/client/fault.h"
#include "model/reply.h"
#include "support/fake_task.h"

static const char *const replies[][2] = {
    {"{'choices':[{'message':{'content':'a'},'finish_reason':'stop'}],'usage':{'prompt_tokens':5,"
     "'completion_tokens':9,'completion_tokens_details':{'reasoning_tokens':4},'input_tokens':5}}",
     "{'prediction':'a','finish_reason':'stop',"
     "'usage':{'input_tokens':5,'output_tokens':9,'reasoning_tokens':4}}"},
    {"{'choices':[{'text':' a','finish_reason':'length'}],'error':null}",
     "{'prediction':' a','finish_reason':'length'}"},
    {"{'choices':[{'message':{'content':null},'finish_reason':'stop'}]}",
     "{'prediction':'','finish_reason':'stop'}"},
    {"{'choices':[{'message':{'content':null}}]}",
     "{'error':'the reply holds no text, and no reason for ending'}"},
    {"{'choices':[{'text':'a','finish_reason':'insufficient_system_resource'}]}",
     "{'partial':'a','finish_reason':'error',"
     "'error':'the server aborted the reply (insufficient_system_resource)'}"},
    {"{'choices':[{'text':'a'}],'usage':{'prompt_tokens':5,'completion_tokens':1,'total_tokens':9}"
     "}",
     "{'prediction':'a','usage':{'input_tokens':5,'output_tokens':4,'reasoning_tokens':3}}"},
    {"{'choices':[{'message':{'content':null,'refusal':'No.'}}]}", "{'prediction':'No.'}"},
    {"{'choices':[{'message':{'content':'a\\u0000b'}}]}", "{'prediction':'a\\u0000b'}"},
    {"{'choices':[{'message':{'content':'\\n\\na','reasoning':'t','reasoning_content':'t'}}]}",
     "{'prediction':'a','reasoning':'t'}"},
    {"{'choices':[{'message':{'content':'<think>t'},'finish_reason':'length'}]}",
     "{'prediction':'','reasoning':'<think>t','finish_reason':'length'}"},
    {"{'choices':[{'text':'t</think>a'}]}", "{'prediction':'a','reasoning':'t</think>'}"},
    {"{'content':[{'type':'thinking','thinking':'t'},{'type':'redacted_thinking','data':'x'},"
     "{'type':'text','text':'a'},{'type':'text','text':'b'}],'stop_reason':'max_tokens',"
     "'usage':{'input_tokens':1,'cache_read_input_tokens':2,'cache_creation_input_tokens':4,"
     "'output_tokens':8}}",
     "{'prediction':'ab','reasoning':'t','finish_reason':'length',"
     "'usage':{'input_tokens':7,'cached_tokens':2,'cache_write_tokens':4,'output_tokens':8}}"},
    {"{'content':[],'stop_reason':'model_context_window_exceeded'}",
     "{'prediction':'','finish_reason':'length'}"},
    {"{'choices':[]}", "{'error':'the reply holds no choices'}"},
    {"{'choices':[{'index':0}]}", "{'error':'the reply holds no choices'}"},
    {"{'error':'busy'}", "{'error':'busy'}"},
    {"{'object':'error','message':'bad','code':400}", "{'error':'bad'}"},
    {"{'choices':[{'text':'a','finish_reason':'abort'}]}",
     "{'partial':'a','finish_reason':'error','error':'the server aborted the reply (abort)'}"},
    {"{'choices':[{'text':'a','finish_reason':'stop','native_finish_reason':'SAFETY'}]}",
     "{'partial':'a','finish_reason':'content_filter',"
     "'error':'the provider\\u0027s content filter withheld the reply (SAFETY)'}"},
    {"{'choices':[{'text':'a','finish_reason':'stop','native_finish_reason':'new_word'}]}",
     "{'prediction':'a','finish_reason':'stop'}"},
    {"{'choices':[{'message':{'content':[{'type':'thinking','thinking':[{'type':'text','text':'s'},"
     "{'type':'reference'},{'type':'text','text':'t'}]},{'type':'text','text':'a'}]}}]}",
     "{'prediction':'a','reasoning':'st'}"},
    {"{'choices':[{'message':{'content':[{'type':'reasoning','text':'s','summary':[{'text':'t'}]},"
     "{'type':'text','text':'a'}]}}]}",
     "{'prediction':'a','reasoning':'st'}"},
    {"{'choices':[{'message':{'content':'a','reasoning':null,'reasoning_details':"
     "[{'type':'reasoning.text','text':'t'},{'type':'reasoning.encrypted','data':'x'}]}}]}",
     "{'prediction':'a','reasoning':'t'}"},
    {"{'content':[{'type':'text','text':'a'}],'stop_reason':'end_turn','usage':{'input_tokens':2,"
     "'output_tokens':9,'output_tokens_details':{'thinking_tokens':6}}}",
     "{'prediction':'a','finish_reason':'stop',"
     "'usage':{'input_tokens':2,'output_tokens':9,'reasoning_tokens':6}}"},
    {"{'error':{'message':'Provider returned error','metadata':{'provider_name':'P',"
     "'raw':'{\\'error\\':{\\'message\\':\\'no such field\\'}}'}}}",
     "{'error':'Provider returned error (P: no such field)'}"},
    {"{'error':{'message':'m','metadata':{'raw':'overloaded'}}}", "{'error':'m (overloaded)'}"},
    {"{'error':{'message':'m','metadata':{'raw':{'message':'n'}}}}", "{'error':'m (n)'}"},
    {"{'error':{'message':'m','metadata':{'raw':null}}}", "{'error':'m'}"},
    {"{'error':{'message':'Could not finish the message because max_tokens was reached.'}}",
     "{'prediction':'','finish_reason':'length'}"},
};

START_TEST(a_body_gives_its_fields) {
    g_autoptr(json_t) body = quoted_json(replies[_i][0]);
    g_autoptr(json_t) fields = reply_fields(body);
    assert_json_at(fields, "", replies[_i][1]);
}
END_TEST

START_TEST(half_a_character_and_nan_are_read) {
    static const char text[] = "{\"a\": \"x\xe4\", \"b\": NaN}";
    g_autoptr(json_t) body = reply_parse(text, sizeof text - 1);
    assert_json_at(body, "", "{'a':'x\\ufffd','b':null}");
}
END_TEST

START_TEST(the_earliest_stop_cuts_and_nothing_is_lost) {
    g_autoptr(json_t) fields = quoted_json("{'prediction':'a;b.c','finish_reason':'length'}");
    g_autoptr(json_t) stops = quoted_json("['.', ';', '!']");
    reply_apply_stops(fields, stops);
    assert_json_at(fields, "", "{'prediction':'a','after_stop':';b.c','finish_reason':'stop'}");
}
END_TEST

START_TEST(a_path_finds_a_services_output) {
    static const char *const cases[][2] = {
        {"text", "'a'"},    {"hits.*.id", "[7,'x']"},  {"hits[*].id", "[7,'x']"},
        {"hits.0.id", "7"}, {"hits.*.n", "'nothing'"}, {"gone", "'nothing'"},
    };
    g_autoptr(json_t) body =
        quoted_json("{'text':'t</think>a','hits':[{'id':7,'n':1},{'id':'x'}]}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) fields = reply_fields_at(body, cases[i][0]);
        assert_json_at(fields, "prediction", cases[i][1]);
        ck_assert(!json_at(fields, "error") != !json_at(fields, "prediction"));
    }
}
END_TEST

static const struct {
    long status;
    const char *body;
    enum fault_kind kind;
} faults[] = {
    {429, "{'error':{'type':'insufficient_quota'}}", FAULT_QUOTA},
    {429, "{'error':{'code':'project_spend_limit_exceeded'}}", FAULT_QUOTA},
    {429, "{'error':{'message':'You exceeded your usage limit','code':429}}", FAULT_BUSY},
    {400, "{'error':{'message':'Your credit balance is too low'}}", FAULT_QUOTA},
    {402, "{}", FAULT_QUOTA},
    {401, "{'error':{'message':'no'}}", FAULT_KEY},
    {403, "{'error':{'message':'Your input was flagged'}}", FAULT_ITEM},
    {404, "{'error':{'type':'not_found_error'}}", FAULT_ADDRESS},
    {400, "{'error':{'message':'x is not a valid model ID'}}", FAULT_ADDRESS},
    {400, "{'error':{'code':'context_length_exceeded'}}", FAULT_TOO_LONG},
    {400, "{'error':{'message':'prompt is too long: 9 > 8'}}", FAULT_TOO_LONG},
    {400, "{'object':'error','message':'maximum context length is 8','code':400}", FAULT_TOO_LONG},
    {400, "{'error':{'code':400,'type':'exceed_context_size_error'}}", FAULT_TOO_LONG},
    {422, "{'error':'`inputs` tokens + `max_new_tokens` must be <= 8'}", FAULT_TOO_LONG},
    {400, "{'error':{'code':'content_filter'}}", FAULT_ITEM},
    {422, "{'detail':[{'msg':'field required'}]}", FAULT_REJECTED},
    {408, "{}", FAULT_PASSING},
    {424, "{'error':'generation failed'}", FAULT_PASSING},
    {529, "{}", FAULT_BUSY},
    {200, "{'error':{'code':429}}", FAULT_BUSY},
    {200, "{'error':{'code':'401'}}", FAULT_KEY},
    {200, "{'error':{'type':'overloaded_error'}}", FAULT_BUSY},
    {200, "{'error':'something broke'}", FAULT_PASSING},
};

START_TEST(an_error_is_classified) {
    g_autoptr(json_t) body = quoted_json(faults[_i].body);
    struct fault fault = {0};
    fault_from_reply(&fault, faults[_i].status, body, "");
    ck_assert_int_eq(fault.kind, faults[_i].kind);
    fault_clear(&fault);
}
END_TEST

static const char *const streams[][2] = {
    {": hello\r\n\r\ndata:{'choices':[{'index':0}]}\r\rdata: {'choices':[{'delta':\r\n"
     "data: {'reasoning':'t','content':'é'}}]}\n\ndata: {'choices':[{'delta':{'content':' b'},"
     "'finish_reason':'length'}],'usage':null}\n\n"
     "data: {'choices':[],'usage':{'prompt_tokens':3}}\n\ndata: [DONE]\n\n",
     "{'prediction':'é b','reasoning':'t','finish_reason':'length','usage':{'input_tokens':3}}"},
    {"event: message_start\ndata: {'message':{'usage':{'input_tokens':3,'output_tokens':1}}}\n\n"
     "event: ping\ndata: {'type':'ping'}\n\ndata: {'delta':{'thinking':'t'}}\n\n"
     "data: {'delta':{'text':'a'}}\n\n"
     "data: {'delta':{'stop_reason':'end_turn'},'usage':{'input_tokens':null,'output_tokens':5}}",
     "{'prediction':'a','reasoning':'t','finish_reason':'stop',"
     "'usage':{'input_tokens':3,'output_tokens':5}}"},
    {"data: {'content_block':{'type':'thinking','thinking':''}}\n\n"
     "data: {'delta':{'text':'a','stop_reason':'max_tokens'}}\n\n",
     "{'prediction':'a','reasoning':'','finish_reason':'length'}"},
    {"data: {'choices':[{'delta':{'content':[{'type':'thinking','thinking':[{'text':'s'},"
     "{'text':'t'}]}]}}]}\n\ndata: {'choices':[{'delta':{'content':[{'type':'thinking','thinking':"
     "[]},{'type':'text','text':'7'}]}}]}\n\n"
     "data: {'choices':[{'text':'5','delta':{'content':'5'},'finish_reason':'stop'}]}\n\n",
     "{'prediction':'75','reasoning':'st','finish_reason':'stop'}"},
    {"data: {'delta':{'type':'thinking_delta','thinking':'t'}}\n\n"
     "data: {'delta':{'type':'signature_delta','signature':'x'}}\n\n"
     "data: {'delta':{'type':'text_delta','text':'a'}}\n\ndata: "
     "{'delta':{'stop_reason':'end_turn'},"
     "'usage':{'output_tokens':5,'output_tokens_details':{'thinking_tokens':3}}}\n\n",
     "{'prediction':'a','reasoning':'t','finish_reason':'stop',"
     "'usage':{'output_tokens':5,'reasoning_tokens':3}}"},
    {"data: {'choices':[{'text':'a','finish_reason':'stop'}]}\n\n"
     "data: {'choices':[{'finish_reason':'abort'}]}\n\n",
     "{'partial':'a','finish_reason':'error','error':'the server aborted the reply (abort)'}"},
    {"\ufeffdata: {'choices':[{'delta':{'content':'1'}}]}\n\n"
     "data: {'choices':[{'delta':{'content':23},'finish_reason':'stop'}]}\n\n",
     "{'prediction':'123','finish_reason':'stop'}"},
    {"data: {'choices':[{'message':{'content':'a'}}]}\n\n"
     "data: {'choices':[{'message':{'content':'ab'},'finish_reason':'stop'}]}\n\n",
     "{'prediction':'ab','finish_reason':'stop'}"},
    {"data: {'choices':[{'delta':{'content':'a'},'message':{'content':'a'},"
     "'finish_reason':'stop'}]}\n\n",
     "{'prediction':'a','finish_reason':'stop'}"},
    {"data: {'choices':[{'text':'a'}]}\n\ndata: [DONE]\n\n",
     "{'error':'the stream ended before the reply did'}"},
    {"data: {'error':{'message':'lost'}}\n\ndata: {'choices':[{'finish_reason':'stop'}]}\n\n",
     "{'error':'lost'}"},
    {"data: {'choi\n\ndata: {'choices':[{'finish_reason':'stop'}]}\n\n",
     "{'error':'the stream holds an event that is not JSON'}"},
};

START_TEST(a_stream_reads_the_same_wherever_it_is_split) {
    g_autofree char *text = g_strdelimit(g_strdup(streams[_i][0]), "'", '"');
    size_t size = strlen(text);
    for (size_t cut = 0; cut <= size; cut++) {
        g_autoptr(event_stream) stream = event_stream_new(0);
        event_stream_feed(stream, text, cut);
        event_stream_feed(stream, text + cut, size - cut);
        g_autoptr(json_t) body = event_stream_finish(stream);
        g_autoptr(json_t) fields = reply_fields(body);
        assert_json_at(fields, "", streams[_i][1]);
    }
}
END_TEST

START_TEST(a_batch_id_fits_the_providers_and_reads_back) {
    g_autoptr(json_t) prompt = json_object();
    g_autoptr(batch_origin) origin = batch_origin_new(prompt);
    g_autofree char *id =
        batch_id_new(origin, &(struct item){4000000000, "a/long id, with 字"}, 99999, NULL);
    ck_assert(g_regex_match_simple("^[A-Za-z0-9_-]{1,64}$", id, 0, 0));
    struct batch_id read;
    ck_assert(batch_id_parse(id, &read));
    ck_assert(read.item == 4000000000 && read.sample == 99999);
    ck_assert(!batch_id_parse("assay-1-x-12345678", &read));
    ck_assert(!batch_id_parse("request-1", &read));
}
END_TEST

START_TEST(blank_lines_before_an_answer_do_not_stop_it) {
    g_autoptr(json_t) fields = json_pack("{ss}", "prediction", "\n\nspam\nbecause");
    g_autoptr(json_t) stops = json_pack("[s]", "\n");
    reply_apply_stops(fields, stops);
    ck_assert_str_eq(json_text_at(fields, "prediction"), "\n\nspam");
}
END_TEST

/* New: a random piece of content, which is also added to the two texts. */
static json_t *random_block(GRand *random, GString *text, GString *thinking) {
    char word[] = {(char)g_rand_int_range(random, 'a', 'z'), ' ', 0};
    bool is_thought = g_rand_boolean(random);
    g_string_append(is_thought ? thinking : text, word);
    json_t *plain = json_pack("{ss ss}", "type", "text", "text", word);
    return is_thought ? json_pack("{ss s[o]}", "type", "thinking", "thinking", plain) : plain;
}

START_TEST(blocks_read_the_same_however_they_are_streamed) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) text = g_string_new(NULL), thinking = g_string_new(NULL);
    g_autoptr(json_t) blocks = json_array();
    g_autoptr(event_stream) stream = event_stream_new(0);
    for (int left = 12; left-- > 0;) {
        g_autoptr(json_t) some = json_array();
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
            json_array_append_new(some, random_block(random, text, thinking));
        json_array_extend(blocks, some);
        json_t *lone = json_array_size(some) == 1 ? json_at(some, "0.text") : NULL;
        g_autoptr(json_t) event =
            json_pack("{s[{s{sO} ss?}]}", "choices", "delta", "content", lone ? lone : some,
                      "finish_reason", left ? NULL : "stop");
        g_autoptr(GString) line = g_string_new("data: ");
        json_append_line(line, event);
        g_string_append_c(line, '\n');
        event_stream_feed(stream, line->str, line->len);
    }
    g_autoptr(json_t) bodies = json_pack("[o {s[{s{sO}}]}]", event_stream_finish(stream), "choices",
                                         "message", "content", blocks);
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        g_autoptr(json_t) fields = reply_fields(json_array_get(bodies, i));
        ck_assert_str_eq(json_text_at(fields, "prediction"), text->str);
        ck_assert_str_eq(json_text_at(fields, "reasoning"), thinking->str);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, blocks_read_the_same_however_they_are_streamed, 0, 10);
    tcase_add_test(tests, blank_lines_before_an_answer_do_not_stop_it);
    tcase_add_loop_test(tests, a_body_gives_its_fields, 0, G_N_ELEMENTS(replies));
    tcase_add_test(tests, half_a_character_and_nan_are_read);
    tcase_add_test(tests, the_earliest_stop_cuts_and_nothing_is_lost);
    tcase_add_test(tests, a_path_finds_a_services_output);
    tcase_add_loop_test(tests, an_error_is_classified, 0, G_N_ELEMENTS(faults));
    tcase_add_loop_test(tests, a_stream_reads_the_same_wherever_it_is_split, 0,
                        G_N_ELEMENTS(streams));
    tcase_add_test(tests, a_batch_id_fits_the_providers_and_reads_back);
}
