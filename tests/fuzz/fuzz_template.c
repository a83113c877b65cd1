/* Task files and their templates. */
#include "base/yaml_text.h"
#include "fuzz.h"
#include "task/template.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(json_t) lines = json_object();
    g_autoptr(json_t) file = yaml_parse("task", (const char *)data, size, lines, NULL);
    const char *source = json_text_at(file, "prompt");
    if (!source)
        return 0;
    g_auto(arena) memory = {0};
    g_autoptr(template) compiled = template_compile(source, (struct place){0}, NULL);
    g_autofree char *text =
        compiled ? template_render(compiled, value_from_json(&memory, file), NULL, NULL) : NULL;
    if (text && !g_utf8_validate(text, -1, NULL))
        abort();
    if (compiled && !strstr(source, "{{") && g_strcmp0(text, source) != 0)
        abort();
    if (!compiled && !strchr(source, '{'))
        abort();
    return 0;
}
