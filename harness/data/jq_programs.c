#include "data/jq_programs.h"

#include "base/limits.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "base/watchdog.h"

#include <jq.h>
#include <math.h>

/* jq holds a number as a double, which is exact for whole numbers up to this. */
#define MOST_EXACT (G_GINT64_CONSTANT(1) << 53)

enum { MESSAGE_CHARACTERS = 300 };

struct jq_programs {
    pthread_mutex_t lock; /* for all that follows, and for every jv that jq has seen */
    jq_state *jq;
    watchdog *guard;
};

/* ---- Compiling ------------------------------------------------------------------------------ */

/*
 * libjq takes 20 ms to compile anything, so the programs become the branches of one. Its input is
 * [flags that choose the branch, the file, whether cells are texts, the program's own input].
 * Standing after this, a program cannot `import` a file either.
 */
static const char prelude[] =
    ". as [$_branch, $file, $_cells] | {} as $ENV | def env: {};"
    "def input_filename: $file;"
    "def _barred($name): error($name + \" is not available here\");"
    "def input: _barred(\"input\"); def inputs: _barred(\"inputs\");"
    "def input_line_number: _barred(\"input_line_number\");"
    "def modulemeta: _barred(\"modulemeta\"); def now: _barred(\"now\");"
    "def localtime: _barred(\"localtime\"); def strflocaltime(f): _barred(\"strflocaltime\");"
    "def halt: _barred(\"halt\"); def halt_error: _barred(\"halt_error\");"
    "def halt_error(f): _barred(\"halt_error\"); def stderr: .; def debug: .;"
    /* Given other types, jq 1.6 aborts in these two. */
    "def _implode: implode; def _strftime($format): strftime($format);"
    "def implode: map(if type == \"number\" and (isnan | not) then . "
    "  else error(\"implode takes a list of numbers\") end) | _implode;"
    "def strftime($format): _strftime($format | tostring);"
    /* And in a search for an empty text it never ends, nor looks whether it has been halted. */
    "def _indices($part): indices($part);"
    "def indices($part): if $part == \"\" and type == \"string\""
    "  then error(\"an empty text has no index\") else _indices($part) end;"
    "def index($part): indices($part) | .[0]; def rindex($part): indices($part) | .[-1:][0];";

/* jq turns each comparison into a call of one of the last six. It ranks any text above any number,
 * so in a table `.level > 3` would be true of every row. */
static const char spelling_prelude[] =
    "def _eq(a; b): a == b; def _lt(a; b): a < b;"
    "def _spelt($other): if type == \"string\" and ($_cells or ($other | type) == \"number\")"
    "  then . as $text"
    "  | [if . == \"\" then null else try (ascii_downcase | fromjson) catch $text end][0]"
    "  else . end;"
    "def _pair(a; b): b as $b | a as $a | if ($a | type) == ($b | type) then [$a, $b]"
    "  else [($a | _spelt($b)), ($b | _spelt($a))] end;"
    "def _ordered: if (.[0] | type) != (.[1] | type) and (map(type) | sort) == [\"number\", "
    "\"string\"]"
    "  then error(\"cannot rank \\(.[0] | tojson) against \\(.[1] | tojson), since only one is a "
    "number\") else _lt(.[0]; .[1]) end;"
    "def _equal(a; b): _pair(a; b) | _eq(.[0]; .[1]); def _notequal(a; b): _equal(a; b) | not;"
    "def _less(a; b): _pair(a; b) | _ordered; def _greatereq(a; b): _less(a; b) | not;"
    "def _greater(a; b): _less(b; a); def _lesseq(a; b): _less(b; a) | not;";

/* Keeps the first complaint, without its place in the joined program. */
static void note_complaint(void *first, jv message) {
    static const char *const tails[] = {" (Unix shell quoting", " at <top-level>", ", expecting"};
    message = jq_format_error(message);
    char **kept = first;
    if (!*kept) {
        const char *text = jv_string_value(message);
        *kept =
            g_strdup(g_str_has_prefix(text, "jq: error: ") ? text + strlen("jq: error: ") : text);
        for (size_t i = 0; i < G_N_ELEMENTS(tails); i++)
            if (strstr(*kept, tails[i]))
                *strstr(*kept, tails[i]) = '\0';
    }
    jv_free(message);
}

static void on_no_memory(void *context G_GNUC_UNUSED) {
    out_of_memory();
}

/* libjq would take definitions from ~/.jq, and has no switch for that. Other threads may be reading
 * the environment, so HOME is changed only where there is such a file, and is never added. */
static bool compile_alone(jq_state *jq, const char *program) {
    static pthread_mutex_t environment = PTHREAD_MUTEX_INITIALIZER;
    g_autoptr(held_lock) turn = lock_hold(&environment);
    g_autofree char *home = g_strdup(g_getenv("HOME"));
    g_autofree char *definitions = home ? g_strconcat(home, "/.jq", NULL) : NULL;
    if (!definitions || !g_file_test(definitions, G_FILE_TEST_EXISTS))
        return jq_compile(jq, program);
    /* GLib keeps for good the folders that it finds first. */
    (void)g_get_home_dir();
    (void)g_get_user_cache_dir();
    g_setenv("HOME", "/dev/null", true);
    bool compiled = jq_compile(jq, program);
    g_setenv("HOME", home, true);
    return compiled;
}

static jq_state *compile(const char *const *texts, size_t count, bool reads_spellings,
                         GError **error) {
    g_autoptr(GString) whole = g_string_new(prelude);
    g_string_append_printf(whole, "%s.[3] | ", reads_spellings ? spelling_prelude : "");
    for (size_t i = 0; i < count; i++) /* a program may end with a comment */
        g_string_append_printf(whole, "%s $_branch[%zu] then (%s\n) ", i ? "elif" : "if", i,
                               texts[i]);
    g_string_append(whole, "else empty end");
    jq_state *jq = jq_init();
    if (!jq)
        out_of_memory();
    g_autofree char *complaint = NULL;
    jq_set_error_cb(jq, note_complaint, &complaint);
    bool compiled = compile_alone(jq, whole->str);
    jq_set_error_cb(jq, NULL, NULL);
    if (compiled)
        return jq;
    jq_teardown(&jq);
    bad_input(error, "%s", complaint ? complaint : "it does not compile");
    return NULL;
}

/* libjq looks at this flag before each step, so another thread may set it. */
static void halt(void *jq) {
    if (!jq_halted(jq))
        jq_halt(jq, jv_invalid(), jv_invalid());
}

jq_programs *jq_programs_new(const char *const *texts, size_t count, bool reads_spellings,
                             size_t *faulty, GError **error) {
    jq_state *jq = compile(texts, count, reads_spellings, NULL);
    if (!jq) {
        /* The first that cannot follow those before it. */
        for (*faulty = 0; (jq = compile(texts, *faulty + 1, reads_spellings, error)); ++*faulty)
            jq_teardown(&jq);
        return NULL;
    }
    jq_programs *self = g_new0(jq_programs, 1);
    pthread_mutex_init(&self->lock, NULL);
    self->jq = jq;
    self->guard = watchdog_new((struct allowance){LIMIT_JQ_SECONDS, LIMIT_JQ_BYTES}, halt, jq);
    return self;
}

void jq_programs_free(jq_programs *self) {
    watchdog_free(self->guard);
    jq_teardown(&self->jq);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

/* ---- Values, to and from jq's --------------------------------------------------------------- */

/* An integer that a double would round goes as the text of its digits. */
static jv to_jq(const value *from, arena *memory) {
    switch (from->kind) {
    case VALUE_NULL:
        return jv_null();
    case VALUE_FLAG:
        return jv_bool(from->flag);
    case VALUE_INTEGER:
        if (from->integer >= -MOST_EXACT && from->integer <= MOST_EXACT)
            return jv_number((double)from->integer);
        G_GNUC_FALLTHROUGH;
    case VALUE_BIG_INTEGER:
        return jv_string(value_spell(memory, from).data);
    case VALUE_REAL:
        return jv_number(from->real);
    case VALUE_TEXT:
        return jv_string_sized(from->text, (int)from->size);
    default:
        break;
    }
    jv made = from->kind == VALUE_LIST ? jv_array_sized((int)from->size) : jv_object();
    for (size_t i = 0; i < from->size; i++) {
        jv member = to_jq(&from->members[i], memory);
        made = from->kind == VALUE_LIST ? jv_array_append(made, member)
                                        : jv_object_set(made, jv_string(from->keys[i]), member);
    }
    return made;
}

struct copying {
    arena *memory;
    gint64 room; /* bytes; a small jv may stand for a vast value, since its parts can be shared */
};

static const char *copy_text(struct copying *work, jv text, guint32 *size) {
    *size = (guint32)jv_string_length_bytes(jv_copy(text));
    work->room -= *size;
    return work->room < 0 ? "" : arena_copy(work->memory, jv_string_value(text), *size);
}

static bool from_jq(struct copying *work, jv from, int depth, value *to);

static bool copy_members(struct copying *work, jv from, int depth, value *to) {
    bool is_map = jv_get_kind(from) == JV_KIND_OBJECT;
    guint32 size = (guint32)(is_map ? jv_object_length : jv_array_length)(jv_copy(from)), key_size;
    work->room -= (gint64)(size * sizeof(value));
    if (work->room < 0 || depth >= LIMIT_NESTING)
        return false;
    value *members = arena_new(work->memory, value, size);
    const char **keys = is_map ? arena_new(work->memory, const char *, size) : NULL;
    *to = (value){is_map ? VALUE_MAP : VALUE_LIST, size, .members = members, .keys = keys};
    bool sound = true;
    for (int i = 0, at = is_map ? jv_object_iter(from) : 0; sound && i < (int)size; i++) {
        jv member = is_map ? jv_object_iter_value(from, at) : jv_array_get(jv_copy(from), i);
        if (is_map) {
            jv key = jv_object_iter_key(from, at);
            keys[i] = copy_text(work, key, &key_size);
            jv_free(key);
            at = jv_object_iter_next(from, at);
        }
        sound = from_jq(work, member, depth + 1, &members[i]);
        jv_free(member);
    }
    return sound;
}

/* False for a value that is too large or too deep. It does not free `from`. */
static bool from_jq(struct copying *work, jv from, int depth, value *to) {
    jv_kind kind = jv_get_kind(from);
    if (kind == JV_KIND_ARRAY || kind == JV_KIND_OBJECT)
        return copy_members(work, from, depth, to);
    double number = kind == JV_KIND_NUMBER ? jv_number_value(from) : NAN;
    if (kind == JV_KIND_STRING) {
        *to = (value){VALUE_TEXT};
        to->text = copy_text(work, from, &to->size);
    } else if (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE) {
        *to = kind == JV_KIND_TRUE ? value_true : value_false;
    } else if (fabs(number) <= (double)MOST_EXACT && number == floor(number)) {
        *to = (value){VALUE_INTEGER, .integer = (gint64)number};
    } else {
        *to = isfinite(number) ? (value){VALUE_REAL, .real = number} : value_null;
    }
    return work->room >= 0;
}

/* ---- Running -------------------------------------------------------------------------------- */

/* Sets the error for a program that has raised one. */
static void fail_raised(jv raised, GError **error) {
    jv message = jv_invalid_get_msg(jv_copy(raised));
    if (jv_get_kind(message) != JV_KIND_STRING)
        message = jv_dump_string(message, 0);
    g_autofree char *shown = shorten(jv_string_value(message), MESSAGE_CHARACTERS);
    jv_free(message);
    bad_input(error, "fails: %s", shown);
}

/* What a program's first two results come to. */
static const value *settle(jv first, jv second, arena *memory, GError **error) {
    value made;
    jv last = jv_is_valid(first) ? second : first;
    if (jv_is_valid(last))
        bad_input(error, "gives several values; put it in [ ] for a list, or in first( )");
    else if (jv_invalid_has_msg(jv_copy(last)))
        fail_raised(last, error);
    else if (!jv_is_valid(first))
        bad_input(error, "gives no value; end it with a default, as in (...) // null");
    else if (!from_jq(&(struct copying){memory, LIMIT_ROW_BYTES}, first, 1, &made))
        bad_input(error, "gives a value beyond the limit of %d MB or of %d levels",
                  LIMIT_ROW_BYTES >> 20, LIMIT_NESTING);
    else
        return value_new(memory, made);
    return NULL;
}

const value *jq_programs_run(jq_programs *self, size_t which, const value *input, const char *file,
                             bool text_cells, arena *memory, GError **error) {
    jv_nomem_handler(on_no_memory, NULL); /* each thread has its own */
    jv whole = JV_ARRAY(jv_array_set(jv_array(), (int)which, jv_true()), jv_string(file),
                        jv_bool(text_cells), to_jq(input, memory));
    g_autoptr(held_lock) turn = lock_hold(&self->lock);
    jq_start(self->jq, whole, 0);
    watchdog_begin(self->guard);
    jv first = jq_next(self->jq);
    jv second = jv_is_valid(first) ? jq_next(self->jq) : jv_invalid();
    enum overrun overrun = watchdog_end(self->guard);
    const value *result = overrun ? NULL : settle(first, second, memory, error);
    if (overrun == OVERRUN_TIME)
        bad_input(error, "does not end within the limit of %d seconds", LIMIT_JQ_SECONDS);
    else if (overrun)
        bad_input(error, "does not end within the limit of %d MB of memory", LIMIT_JQ_BYTES >> 20);
    jv_free(first);
    jv_free(second);
    return result;
}
