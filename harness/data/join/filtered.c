/*
 * Matching records with items that have a filter. They may be for all the rows of the data, as if
 * there were no filter, or only for the rows that it keeps. Ids that are numbers always count all.
 */
#include "data/join/passes.h"

/* Lists the partner again, since matching writes over a listing, and matches it with this set. */
static bool match_again(join *self, struct listing *listing, const items *set, bool ids_are_rows,
                        const char **key, GError **error) {
    const struct partner *partner = listing->partner;
    listing_clear(listing);
    return listing_make(self, partner, set, ids_are_rows, listing, error) &&
           match_records(listing, items_count(set), key, error);
}

/* Whether a listing's ids, which are numbers, are all those of rows that are kept. */
static bool ids_are_kept_rows(const items *set, const struct listing *listing) {
    for (size_t i = 0, position; i < listing->groups; i++)
        if (!items_find_number(set, g_array_index(listing->numbers, guint32, i), &position))
            return false;
    return true;
}

bool match_filtered(join *self, struct listing *listing, size_t rows, const char **key,
                    GError **error) {
    const items *set = self->request.set, *whole = listing->set;
    const char *name = listing->partner->facts->name;
    size_t count = items_count(set), groups = listing->groups;
    /* It has no ids that the items have too, and is as long as the items that will be scored. */
    bool fits_kept = !listing->placed && groups < rows &&
                     (groups == count || (groups < count && groups == self->request.limit));
    bool numbered = listing->all_numbers && listing->series.highest <= rows;
    bool names_kept = fits_kept && numbered && ids_are_kept_rows(set, listing);
    bool counts_kept = fits_kept && numbered && !names_kept && listing->series.highest <= groups;

    g_autoptr(GError) objection = NULL;
    bool matched = match_records(listing, rows, key, &objection);
    if (counts_kept && !(matched && *key))
        return bad_input(
            error,
            "the ids of %s may count the items that the filter keeps, or all the rows; "
            "remove them to join by position, or give the items ids too",
            name);
    if (!matched && fits_kept && !numbered)
        return match_again(self, listing, set, false, key, error);
    if (!matched && !names_kept)
        return fail(error, error_status(objection), "%s%s", objection->message,
                    listing->placed || numbered || groups == rows
                        ? ""
                        : " (with a filter, a row for each item that it keeps will do too, or for "
                          "just the first --limit of those)");
    if (!matched && !match_again(self, listing, whole, true, key, error))
        return false;
    guint32 *owners = (guint32 *)listing->owners->data;
    for (size_t i = 0, position; i < listing->owners->len; i++)
        owners[i] = owners[i] != NO_ITEM && items_find_number(set, owners[i], &position)
                        ? (guint32)position
                        : NO_ITEM;
    return true;
}
