#include "run/lm_eval/child.h"

#include "base/json_text.h"
#include "lm_eval_bridge.h"

lm_eval_child *lm_eval_child_start(const struct request *request, GError **error) {
    /* What it takes to find and fetch data sets, and the settings of lm-eval and its libraries. */
    static const char *const variables[] = {
        "HF_*",      "HUGGING*FACE_*", "TRANSFORMERS_*", "XDG_CACHE_HOME",       "NLTK_DATA",
        "LM_EVAL_*", "LMEVAL_*",       "LM_HARNESS_*",   "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS",
        "*_PROXY",   "*_proxy",        "SSL_CERT_*",     "*_CA_BUNDLE",          NULL};
    struct python_launch launch = {
        lm_eval_bridge->text,
        python_chosen(request->code.python),
        variables,
        {request->servers.model.api_key_env, request->servers.judge.api_key_env},
        "lm-eval: tasks need lm-evaluation-harness, and there is no " PYTHON " on PATH; install "
        "Python, and then: " PYTHON " -m pip install lm-eval"};
    python_child *process = python_start(&launch, error);
    lm_eval_child made = {process, .marking = PTHREAD_MUTEX_INITIALIZER};
    return process ? g_rc_box_dup(sizeof made, &made) : NULL;
}

static void clear(void *self) {
    python_child_free(((lm_eval_child *)self)->process);
}

void lm_eval_child_release(lm_eval_child *self) {
    g_rc_box_release_full(self, clear);
}

bool lm_eval_send(lm_eval_child *self, json_t *line, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_line(text, line);
    json_decref(line);
    return python_send(self->process, text, error);
}

const value *lm_eval_receive(lm_eval_child *self, arena *memory, GError **error) {
    const char *line = python_receive(self->process, error);
    return line ? json_text_parse(memory, (tm_text){line, strlen(line)},
                                  (struct place){"what Python printed"}, error)
                : NULL;
}
