#include "views/report/report.h"

#include "base/digest.h"
#include "base/file.h"
#include "report_assets.h"

/* Replaces the tag that links to an asset with an element that holds it. */
static void inline_asset(GString *page, const struct embedded_file *asset, GString *hashes) {
    const bool script = g_str_has_suffix(asset->name, ".js");
    g_autofree char *link =
        script ? g_strdup_printf("<script src=\"%s\"></script>", asset->name)
               : g_strdup_printf("<link rel=\"stylesheet\" href=\"%s\">", asset->name);
    const char *tag = script ? "script" : "style";
    g_autofree char *element = g_strdup_printf("<%s>%s</%s>", tag, asset->text, tag);
    if (g_string_replace(page, link, element, 1) == 0 || !script)
        return;
    /* The page's security policy lets only scripts with these hashes run. */
    g_autoptr(digester) hasher = digester_new();
    guint8 digest[DIGEST_BYTES];
    digester_add(hasher, asset->text, asset->size);
    digester_finish(hasher, digest);
    g_autofree char *text = g_base64_encode(digest, sizeof digest);
    g_string_append_printf(hashes, " 'sha256-%s'", text);
}

/* With no '<' in it, no text can close the script element or open a comment. */
static int append_escaped(const char *json, size_t size, void *out) {
    for (const char *bracket; (bracket = memchr(json, '<', size)); json = bracket + 1) {
        g_string_append_len(out, json, bracket - json);
        g_string_append(out, "\\u003c");
        size -= (size_t)(bracket + 1 - json);
    }
    g_string_append_len(out, json, (gssize)size);
    return 0;
}

static void append_data(GString *out, const json_t *value) {
    json_dump_callback(value, append_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
}

size_t report_page_cost(const json_t *value) {
    g_autoptr(GString) data = g_string_new(NULL);
    append_data(data, value);
    return data->len;
}

GString *report_page(const json_t *content) {
    GString *page = g_string_new(NULL);
    for (const struct embedded_file *asset = report_assets; asset->name; asset++)
        if (g_str_equal(asset->name, "report.html"))
            g_string_assign(page, asset->text);
    g_autoptr(GString) hashes = g_string_new(NULL);
    for (const struct embedded_file *asset = report_assets; asset->name; asset++)
        inline_asset(page, asset, hashes);
    g_string_replace(page, "{{script hashes}}", hashes->str, 1);
    g_autoptr(GString) data = g_string_new(NULL);
    append_data(data, content);
    g_string_replace(page, "{{data}}", data->str, 1);
    return page;
}

bool report_write(json_t *leaderboard, const char *results, bool include_private, const char *path,
                  size_t *size, GError **error) {
    if (!json_at(leaderboard, "boards.0"))
        return bad_input(error, "%s has no complete run to report on; see `assay leaderboard`",
                         results);
    report_add_content(leaderboard, include_private);
    g_autoptr(GString) page = report_page(leaderboard);
    *size = page->len;
    return file_replace(path, page->str, page->len, error);
}
