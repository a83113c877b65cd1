/* What a model would be asked, for one that its caller will run: `assay grade --prompts`. */
#include "base/terminal.h"
#include "model/solver.h"

bool model_print_prompts(model *self, GError **error) {
    for (guint i = 0; i < self->job.chosen->len; i++) {
        size_t position = g_array_index(self->job.chosen, size_t, i);
        struct inquiry inquiry;
        arena_empty(&self->memory);
        if (!model_pose(self, position, &inquiry, &self->memory, error))
            return false;
        g_autoptr(json_t) body =
            self->target->dialect->encode(self->target, &inquiry.prompt, error);
        if (!body)
            return false;
        g_autoptr(json_t) line = json_pack("{ss so}", "id", items_id(self->job.set, position),
                                           "prompt", value_to_json(inquiry.sent));
        json_copy_keys(line, body, (const char *[]){"tools", "response_format"}, 2);
        json_print_line(line);
    }
    return true;
}
