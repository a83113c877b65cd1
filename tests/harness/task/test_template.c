#include "base/json_text.h"
#include "support/test.h"
#include "task/template.h"

static char *render(const char *source, const char *record, GError **error) {
    g_auto(arena) memory = {0};
    g_autoptr(template) compiled = template_compile(source, (struct place){"t.yaml", 7}, error);
    const value *fields =
        json_text_parse(&memory, (tm_text){record, strlen(record)}, (struct place){0}, NULL);
    const value *extra = value_with(&memory, NULL, "code", value_new_text(&memory, "f()", 3));
    return compiled ? template_render(compiled, fields, extra, error) : NULL;
}

START_TEST(templates_substitute_fields_and_nothing_else) {
    static const char record[] = "{\"Title\":\"{{x}}\",\"a\":{\"b\":[1,\"c\"]},\"x - y\":2}";
    g_autofree char *text =
        render("{{ title }}|{{a.b}}|{{{code}}}|{{1,2},{3}}|{{x - y}}|{{a.b[0]}}|{{", record, NULL);
    ck_assert_str_eq(text, "{{x}}|1\nc|{f()}|{{1,2},{3}}|2|1|{{");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(render("{{Titel}}", record, &error));
    assert_contains(error->message, "t.yaml:7: unknown field 'Titel'; did you mean 'Title'");
}
END_TEST

static const char *const jinja[] = {
    "{{ q | trim }}",
    "Q: {{q|trim}}",
    "{{ x | join(', ') }}",
    "\\boxed{{{a | int}}}",
    "{{ x | default('}') }}",
    "{{ x | map(attribute='a') | list }}",
    "{% for c in choices %}{{c}}{% endfor %}",
    "{%- if a -%}",
    "{%endif%}",
    "{# a note #}",
    "{{#each choices}}",
    "{{ a + b }}",
    "{{a+1}}",
    "{{ 1 + index }}",
    "{{ a ~ b }}",
    "{{ a == b }}",
    "{{ x['k'] }}",
    "{{x[\"k\"][0]}}",
    "{{ x[1:] }}",
    "{{question.strip()}}",
    "{{answer.split('####')[-1]}}",
    "{{ choices.label.index(answerKey) }}",
    "{{ '\\n'.join(lines) }}",
    "{{ ['A', 'B'][answer] }}",
    "{{ 'yes' if label else 'no' }}",
    "{{ a if b else c }}",
    "{{- q }}",
    "{{\n  q\n}}",
    "{{ f(x) if x is not none else y }}",
    "{{ q -}}",
    "{{a}}{{b + c}}",
};

START_TEST(jinja_is_refused) {
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!template_compile(jinja[_i], (struct place){"t.yaml", 7}, &error), "%s",
                  jinja[_i]);
    assert_contains(error->message, "t.yaml:7: {");
    assert_contains(error->message, "write {{field}}");
}
END_TEST

static const char *const plain[] = {
    "",
    "{{1, 2}, {3}}",
    "{{a, b}}",
    "End with {{your answer (a number)}}",
    "{{ a + 1, f(b) }}",
    "{{-1}} {{1.5f}} {{1 + 2}} {{\"a | b\"}} {{'x'}} {{}} {{ }}",
    "vector<vector<int>> v = {{f(1)}};",
    "{{std::string(\"a\")}} {{.x = f(1)}}",
    "new HashMap<>() {{ put(\"a\", 1); }}",
    "new Foo[][] {{new Foo(1)}}",
    "{\"a\": {\"b\": 1}}",
    "Reply with {{\"score\": <n>, \"why\": \"...\"}}",
    "\\frac{{a+b}}{{c+d}} x^{{n+1}} \\boxed{{f(x)}} {{\\bf a + b}}",
    "\\newcommand{\\a}{%\n  b}",
    "f\"{{{a + b}}}\" f\"{{'k': {v}}}\"",
    "printf(\"{%d} {%s: %ld}\");",
    "echo ${#a[@]} ${#b}",
    "{ { q | trim }}",
};

START_TEST(other_braces_are_text) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = render(plain[_i], "{}", &error);
    ck_assert_msg(text, "%s", error->message);
    ck_assert_str_eq(text, plain[_i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, templates_substitute_fields_and_nothing_else);
    tcase_add_loop_test(tests, jinja_is_refused, 0, G_N_ELEMENTS(jinja));
    tcase_add_loop_test(tests, other_braces_are_text, 0, G_N_ELEMENTS(plain));
}
