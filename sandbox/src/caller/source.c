#include "caller/source.h"

#include <string.h>

static void add_with_secret(struct sb_buffer *text, const char *pattern, const char *secret) {
    static const char placeholder[] = "{proof}";
    for (const char *found; (found = strstr(pattern, placeholder));) {
        sb_buffer_print(text, "%.*s%s", (int)(found - pattern), pattern, secret);
        pattern = found + strlen(placeholder);
    }
    sb_buffer_print(text, "%s", pattern);
}

static const char *find_last(struct sb_text text, const char *part) {
    size_t size = strlen(part);
    for (size_t end = text.size; end >= size && end > 0; end--)
        if (memcmp(text.data + end - size, part, size) == 0)
            return text.data + end - size;
    return NULL;
}

static void add_wrapping_main(struct sb_buffer *text, struct sb_text part,
                              const struct sb_proof *proof, const char *secret) {
    const char *entry = proof->main ? find_last(part, proof->main) : NULL;
    if (!entry) {
        sb_buffer_add(text, part.data, part.size);
        return;
    }
    size_t before = (size_t)(entry - part.data), after = before + strlen(proof->main);
    sb_buffer_add(text, part.data, before);
    add_with_secret(text, proof->main_wrapper, secret);
    sb_buffer_add(text, part.data + after, part.size - after);
}

void sb_source_assemble(const struct sb_program *program, const struct sb_proof *proof,
                        const char *secret, struct sb_buffer *text) {
    static const struct sb_proof none = {0};
    if (program->case_count > 0)
        proof = &none;
    /* A main that the model wrote must never stand in for that of the tests. */
    if (program->tests.size == 0) {
        add_wrapping_main(text, program->source, proof, secret);
    } else {
        sb_buffer_add(text, program->source.data, program->source.size);
        sb_buffer_print(text, "\n%s\n", sb_text_of(proof->before_tests).data);
        add_wrapping_main(text, program->tests, proof, secret);
    }
    sb_buffer_print(text, "\n");
    if (proof->after_tests) {
        add_with_secret(text, proof->after_tests, secret);
        sb_buffer_print(text, "\n");
    }
}
