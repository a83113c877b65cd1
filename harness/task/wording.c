#include "task/wording.h"

const struct wording *wording_for(const task *self, const value *record, arena *memory,
                                  GError **error) {
    if (!self->group_field)
        return self->wordings;
    const value *field = template_field(record, self->group_field, error);
    if (!field)
        return NULL;
    const char *group = value_spell(memory, field).data;
    for (size_t i = 0; i < self->wording_count; i++)
        if (g_str_equal(self->wordings[i].group, group))
            return &self->wordings[i];
    bad_input(error,
              "%s: `group_prompts` has nothing for the group '%s'; add its prompt, or {} for the "
              "task's own",
              self->path, group);
    return NULL;
}
