/* Task files and their templates. */
#include "fuzz.h"
#include "task/template.h"
#include "base/yaml_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(json_t) lines = json_object();
    g_autoptr(json_t) record = yaml_parse("task", (const char *)data, size, lines, NULL);
    const char *template = json_text_at(record, "prompt");
    g_autofree char *text = template ? template_render(template, record, NULL, NULL) : NULL;
    if (text && !g_utf8_validate(text, -1, NULL))
        abort();
    if (template && !strstr(template, "{{") && g_strcmp0(text, template) != 0)
        abort();
    return 0;
}
