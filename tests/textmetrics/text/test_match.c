/* Each matcher, on each instruction set that runs here, against the textbook method. */
#include "support/paths.h"

#include "text/match/copying.h"
#include "text/match/distance_queue.h"
#include "text/match/match.h"
#include "text/match/shifts.h"

#include <math.h>

static tm_workspace workspace;
static GRand *random_source;

static void start(int path) {
    workspace = (tm_workspace){need_kernels(paths[path])};
    random_source = g_rand_new_with_seed(path + 1);
}

static void finish(void) {
    tm_workspace_release(&workspace);
    g_rand_free(random_source);
}

static size_t below(size_t end) {
    return g_rand_int_range(random_source, 0, (int)end);
}

/* Half of the lengths lie at the edge of a word, where carries cross. */
static size_t random_length(size_t most) {
    return below(2) ? below(most + 1)
                    : tm_min(most, 64 * (1 + below(most / 64 + 1)) - 1 + below(3));
}

static size_t random_alphabet(void) {
    static const size_t sizes[] = {2, 3, 5, 30, 400};
    return sizes[below(G_N_ELEMENTS(sizes))];
}

static tm_sequence random_sequence(size_t count, size_t lowest, size_t alphabet) {
    uint32_t *ids = TM_NEW(&workspace.row, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        ids[i] = lowest + below(alphabet - lowest);
    return (tm_sequence){ids, count};
}

/* A copy with about one edit in `rarity` symbols, some of which add or drop a long run. */
static tm_sequence edited(tm_sequence original, size_t rarity, size_t alphabet) {
    uint32_t *ids = TM_NEW(&workspace.row, uint32_t, 2 * original.count + 400);
    size_t count = 0;
    for (size_t i = 0; i < original.count && count < original.count + 200; i++) {
        ids[count++] = original.ids[i];
        size_t run = below(8) ? 1 : below(150);
        switch (below(4 * rarity)) {
        case 0:
            ids[count - 1] = below(alphabet);
            break;
        case 1:
            i += run;
            break;
        case 2:
            while (run--)
                ids[count++] = below(alphabet);
            break;
        case 3:
            if (i + 1 < original.count) {
                ids[count - 1] = original.ids[i + 1];
                ids[count++] = original.ids[i++];
            }
            break;
        default:
            break;
        }
    }
    return (tm_sequence){ids, count};
}

static tm_sequence random_reference(tm_sequence prediction, size_t most, size_t alphabet) {
    return below(2) ? random_sequence(random_length(most), 0, alphabet)
                    : edited(prediction, 3 + below(60), alphabet);
}

/* ---- Edit distances -------------------------------------------------------------------------- */

static size_t table_distance(tm_edits edits, tm_sequence a, tm_sequence b) {
    size_t width = b.count + 1, substitution = edits == TM_INDEL ? 2 : 1;
    g_autofree size_t *cells = g_new(size_t, 3 * width);
    for (size_t i = 0; i <= a.count; i++) {
        size_t *row = cells + i % 3 * width;
        const size_t *above = cells + (i + 2) % 3 * width, *two_above = cells + (i + 1) % 3 * width;
        row[0] = i;
        for (size_t j = 1; j <= b.count; j++) {
            size_t best = row[j - 1] + 1;
            if (i > 0) {
                best = MIN(best, above[j] + 1);
                best = MIN(best, above[j - 1] + (a.ids[i - 1] == b.ids[j - 1] ? 0 : substitution));
            }
            if (edits == TM_OSA && i > 1 && j > 1 && a.ids[i - 1] == b.ids[j - 2] &&
                a.ids[i - 2] == b.ids[j - 1])
                best = MIN(best, two_above[j - 2] + 1);
            row[j] = best;
        }
    }
    return cells[a.count % 3 * width + b.count];
}

static void check_distance(tm_edits edits, tm_sequence a, tm_sequence b, size_t alphabet) {
    size_t distance;
    ck_assert(tm_edit_distance(&workspace, edits, a, b, alphabet, &distance));
    ck_assert_uint_eq(distance, table_distance(edits, a, b));
}

START_TEST(distances_equal_the_full_table) {
    start(_i);
    for (int round = 0; round < 402; round++) {
        size_t most = round < 390 ? 600 : 2600, alphabet = random_alphabet();
        tm_sequence a = random_sequence(random_length(most), 1, alphabet);
        check_distance(round % 3, a, random_reference(a, most, alphabet), alphabet);
    }
    finish();
}
END_TEST

START_TEST(queued_distances_equal_the_full_table) {
    start(_i);
    enum { PAIRS = 500 };
    for (tm_edits edits = TM_LEVENSHTEIN; edits <= TM_OSA; edits++) {
        size_t found[PAIRS], expected[PAIRS];
        tm_distance_queue queue;
        tm_distance_queue_init(&queue, &workspace, edits, &workspace.row, PAIRS);
        for (size_t i = 0; i < PAIRS; i++) {
            size_t alphabet = random_alphabet();
            tm_sequence a = random_sequence(random_length(i % 4 ? 70 : 270), 1, alphabet);
            tm_sequence b = random_reference(a, i % 4 ? 140 : 270, alphabet);
            expected[i] = table_distance(edits, a, b);
            ck_assert(tm_distance_queue_add(&queue, a, b, alphabet, &found[i]));
        }
        ck_assert(tm_distance_queue_flush(&queue));
        ck_assert_mem_eq(found, expected, sizeof found);
    }
    finish();
}
END_TEST

/* Too long for the full table. Edits that lie far apart, in a text that never repeats, each cost
 * their own price. */
START_TEST(narrow_bands_find_the_distance_of_long_similar_texts) {
    start(_i);
    enum { LENGTH = 12000, SWAPS = 10 };
    static const size_t shifts[] = {0, 1, 7, 8, 31, 32, 33, 34, 35, 1025};
    uint32_t *a = TM_NEW(&workspace.row, uint32_t, LENGTH);
    uint32_t *b = TM_NEW(&workspace.row, uint32_t, LENGTH);
    for (size_t s = 0; s < G_N_ELEMENTS(shifts); s++) {
        size_t shift = shifts[s], distance;
        for (size_t i = 0; i < LENGTH; i++) {
            a[i] = i + 1;
            b[i] = i + shift + 1;
        }
        for (size_t at = 1024; at <= SWAPS * 1024; at += 1024) {
            b[at - 1]++;
            b[at]--;
        }
        for (tm_edits edits = TM_INDEL; edits <= TM_OSA; edits++) {
            tm_sequence both[2] = {{a, LENGTH}, {b, LENGTH}};
            for (int first = 0; first < 2; first++) {
                ck_assert(tm_edit_distance(&workspace, edits, both[first], both[!first],
                                           LENGTH + shift + 1, &distance));
                ck_assert_uint_eq(distance, 2 * shift + (edits == TM_OSA ? SWAPS : 2 * SWAPS));
            }
        }
    }
    finish();
}
END_TEST

/* ---- N-grams --------------------------------------------------------------------------------- */

static size_t occurrences(tm_sequence text, const uint32_t *ngram, size_t order, size_t starts) {
    size_t count = 0;
    for (size_t i = 0; i < starts && i + order <= text.count; i++)
        count += text.ids[i] == ngram[0] && memcmp(text.ids + i, ngram, order * sizeof *ngram) == 0;
    return count;
}

/* The k-th occurrence of an n-gram is a hit if one of the references has it k times. */
static size_t counted_hits(tm_sequence prediction, const tm_sequence *references, size_t count,
                           size_t order) {
    size_t hits = 0;
    for (size_t i = 0; i + order <= prediction.count; i++) {
        size_t rank = occurrences(prediction, prediction.ids + i, order, i + 1), most = 0;
        for (size_t r = 0; r < count; r++)
            most = tm_max(most, occurrences(references[r], prediction.ids + i, order, SIZE_MAX));
        hits += rank <= most;
    }
    return hits;
}

START_TEST(ngram_hits_equal_counting) {
    start(2);
    for (int round = 0; round < 120; round++) {
        size_t alphabet = random_alphabet(), orders = 1 + below(TM_MAX_ORDER);
        tm_sequence references[3];
        tm_symbols symbols = {random_sequence(random_length(400), 1, alphabet), references,
                              1 + below(3), alphabet};
        for (size_t r = 0; r < symbols.reference_count; r++)
            references[r] = random_reference(symbols.prediction, 400, alphabet);
        tm_ngram_hits each[3], pooled;
        ck_assert(tm_match_ngrams(&workspace, &symbols, orders, each, &pooled));
        for (size_t n = 1; n <= orders; n++) {
            for (size_t r = 0; r < symbols.reference_count; r++)
                ck_assert_uint_eq(each[r].of_order[n - 1],
                                  counted_hits(symbols.prediction, &references[r], 1, n));
            ck_assert_uint_eq(pooled.of_order[n - 1], counted_hits(symbols.prediction, references,
                                                                   symbols.reference_count, n));
        }
    }
    finish();
}
END_TEST

static size_t *count_pairs(tm_sequence text, size_t alphabet, size_t reach) {
    size_t *counts = g_new0(size_t, alphabet * alphabet);
    for (size_t i = 0; i < text.count; i++)
        for (size_t j = i + 1; j < text.count && j - i <= reach; j++)
            counts[text.ids[i] * alphabet + text.ids[j]]++;
    return counts;
}

START_TEST(skip_bigram_hits_equal_counting) {
    start(2);
    for (int round = 0; round < 200; round++) {
        size_t alphabet = random_alphabet(), reach = 1 + below(round % 2 ? 6 : 200), hits, sum = 0;
        tm_sequence prediction = random_sequence(below(150), 1, alphabet);
        tm_sequence reference = random_reference(prediction, 150, alphabet);
        g_autofree size_t *predicted = count_pairs(prediction, alphabet, reach);
        g_autofree size_t *referred = count_pairs(reference, alphabet, reach);
        for (size_t pair = 0; pair < alphabet * alphabet; pair++)
            sum += MIN(predicted[pair], referred[pair]);
        ck_assert(tm_match_skip_bigrams(&workspace, prediction, reference, alphabet, reach, &hits));
        ck_assert_uint_eq(hits, sum);
    }
    finish();
}
END_TEST

/* ---- The union of subsequences --------------------------------------------------------------- */

static tm_passage random_passage(tm_sequence symbols) {
    uint32_t *starts = TM_NEW_ZEROED(&workspace.row, uint32_t, symbols.count + 1);
    size_t count = 0, longest = below(2) ? 20 : 300;
    for (; starts[count] < symbols.count; count++)
        starts[count + 1] = tm_min(symbols.count, starts[count] + 1 + random_length(longest));
    return (tm_passage){symbols, {starts, count}};
}

static void mark_subsequence(tm_sequence reference, tm_sequence prediction, bool *marked) {
    size_t width = prediction.count + 1, i, j;
    g_autofree size_t *length = g_new0(size_t, (reference.count + 1) * width);
    for (i = 1; i <= reference.count; i++)
        for (j = 1; j < width; j++)
            length[i * width + j] =
                reference.ids[i - 1] == prediction.ids[j - 1]
                    ? length[(i - 1) * width + j - 1] + 1
                    : MAX(length[(i - 1) * width + j], length[i * width + j - 1]);
    for (i = reference.count, j = prediction.count; i > 0 && j > 0;) {
        if (reference.ids[i - 1] == prediction.ids[j - 1]) {
            marked[--i] = true;
            j--;
        } else if (length[i * width + j - 1] > length[(i - 1) * width + j]) {
            j--;
        } else {
            i--;
        }
    }
}

static size_t backtracked_hits(tm_passage prediction, tm_passage reference, size_t alphabet) {
    g_autofree bool *marked = g_new0(bool, reference.symbols.count + 1);
    g_autofree size_t *used = g_new0(size_t, alphabet);
    for (size_t r = 0; r < reference.sentences.count; r++)
        for (size_t p = 0; p < prediction.sentences.count; p++)
            mark_subsequence(tm_sentence(reference.symbols, reference.sentences, r),
                             tm_sentence(prediction.symbols, prediction.sentences, p),
                             marked + reference.sentences.starts[r]);
    size_t hits = 0;
    for (size_t i = 0; i < reference.symbols.count; i++) {
        const uint32_t *id = &reference.symbols.ids[i];
        hits += marked[i] && used[*id]++ < occurrences(prediction.symbols, id, 1, SIZE_MAX);
    }
    return hits;
}

START_TEST(union_hits_equal_backtracking) {
    start(_i);
    for (int round = 0; round < 300; round++) {
        size_t alphabet = random_alphabet(), hits;
        tm_passage prediction = random_passage(random_sequence(random_length(400), 1, alphabet));
        tm_passage reference = random_passage(random_reference(prediction.symbols, 400, alphabet));
        ck_assert(tm_union_lcs(&workspace, prediction, reference, alphabet, &hits));
        ck_assert_uint_eq(hits, backtracked_hits(prediction, reference, alphabet));
    }
    finish();
}
END_TEST

/* ---- TER, with a whole table for every shift that is tried ---- */

enum { MOST_SHIFTED = 90, OUTSIDE = 1000 };
typedef int edit_table[MOST_SHIFTED + 1][MOST_SHIFTED + 1];

static int banded_distance(const uint32_t *words, int count, tm_sequence reference,
                           edit_table table) {
    int columns = (int)reference.count;
    double slope = (double)columns / count, beam = slope > 50 ? ceil(slope / 2 + 25) : 25;
    for (int i = 0; i <= count; i++) {
        int from = (int)(floor(i * slope) - beam), to = (int)(floor(i * slope) + beam);
        for (int j = 0; j <= columns; j++) {
            int *cell = &table[i][j];
            if (i > 0 && (j < from || (j >= to && i < count)))
                *cell = OUTSIDE;
            else if (i == 0 || j == 0)
                *cell = i + j;
            else
                *cell = MIN(table[i - 1][j - 1] + (words[i - 1] != reference.ids[j - 1]),
                            1 + MIN(table[i - 1][j], table[i][j - 1]));
        }
    }
    return table[count][columns];
}

struct alignment {
    int partner[MOST_SHIFTED]; /* of each of the reference's words, or else the word before it */
    bool right[MOST_SHIFTED], found[MOST_SHIFTED];
};

static struct alignment trace_back(const uint32_t *words, int i, tm_sequence reference,
                                   edit_table table) {
    struct alignment made = {0};
    for (int j = (int)reference.count; j > 0;) {
        bool same = i > 0 && words[i - 1] == reference.ids[j - 1];
        made.partner[j - 1] = i - 1;
        if (i > 0 && table[i - 1][j - 1] + !same == table[i][j])
            made.right[--i] = made.found[--j] = same;
        else if (i > 0 && table[i - 1][j] + 1 == table[i][j])
            i--;
        else
            j--;
    }
    return made;
}

static void move_phrase(const uint32_t *words, int count, int start, int length, int target,
                        uint32_t *moved) {
    int place = target > start + length ? target - length : MIN(target, count - length);
    for (int i = 0, rest = 0; i < count; i++) {
        bool in_phrase = i >= place && i < place + length;
        moved[i] = words[in_phrase ? start + i - place : rest < start ? rest : rest + length];
        rest += !in_phrase;
    }
}

/* Makes the best shift and returns true, unless none gains or the tries run out. */
static bool shift_naively(uint32_t *words, int count, tm_sequence reference, int *tries) {
    edit_table table;
    int distance = banded_distance(words, count, reference, table);
    struct alignment aligned = trace_back(words, count, reference, table);
    uint32_t moved[MOST_SHIFTED], best[MOST_SHIFTED];
    long best_rank = 0;
    for (int start = 0; start < count; start++) {
        for (int match = MAX(start - 50, 0); match <= start + 50; match++) {
            for (int length = 1; length <= 10 && start + length <= count &&
                                 match + length <= (int)reference.count &&
                                 words[start + length - 1] == reference.ids[match + length - 1];
                 length++) {
                if (!memchr(aligned.right + start, false, length) ||
                    !memchr(aligned.found + match, false, length) ||
                    (aligned.partner[match] >= start && aligned.partner[match] < start + length))
                    continue;
                for (int at = match - 1, last = -1; at < match + length; at++) {
                    int target = at < 0 ? 0 : aligned.partner[at] + 1;
                    if (target == last)
                        continue;
                    if (++*tries == 1000)
                        return false;
                    move_phrase(words, count, start, length, last = target, moved);
                    long gain = distance - banded_distance(moved, count, reference, table);
                    long rank = ((gain * 100 + length) * 100 - start) * 100 - target;
                    if (gain > 0 && rank > best_rank) {
                        best_rank = rank;
                        memcpy(best, moved, count * sizeof *moved);
                    }
                }
            }
        }
    }
    if (best_rank)
        memcpy(words, best, count * sizeof *words);
    return best_rank;
}

START_TEST(edits_with_shifts_equal_trying_each_in_full) {
    start(G_N_ELEMENTS(paths) - 1);
    for (int round = 0; round < 200; round++) {
        size_t alphabet = random_alphabet(), most = round % 8 ? 16 : MOST_SHIFTED, edits;
        tm_sequence prediction = random_sequence(1 + below(most), 1, alphabet);
        tm_sequence reference =
            random_sequence(1 + below(round % 5 ? most : MOST_SHIFTED), 0, alphabet);
        ck_assert(tm_edits_with_shifts(&workspace, prediction, reference, &edits));
        uint32_t words[MOST_SHIFTED];
        memcpy(words, prediction.ids, prediction.count * sizeof *words);
        int shifts = 0, tries = 0, count = (int)prediction.count;
        while (shift_naively(words, count, reference, &tries))
            shifts++;
        edit_table table;
        ck_assert_uint_eq(edits, shifts + banded_distance(words, count, reference, table));
    }
    finish();
}
END_TEST

/* ---- Repeating and copying ---- */

/* The procedure in Grusky, Naaman and Artzi's paper. */
static tm_fragments scanned_fragments(tm_sequence text, tm_sequence source) {
    tm_fragments sums = {0};
    for (size_t i = 0, longest; i < text.count; i += tm_max(longest, 1)) {
        longest = 0;
        for (size_t j = 0, length; j < source.count; j += tm_max(length, 1)) {
            for (length = 0; i + length < text.count && j + length < source.count &&
                             text.ids[i + length] == source.ids[j + length];)
                length++;
            longest = tm_max(longest, length);
        }
        sums = (tm_fragments){sums.words + longest, sums.squares + longest * longest};
    }
    return sums;
}

START_TEST(what_is_repeated_and_copied_equals_scanning) {
    enum { ORDERS = 4 };
    start(G_N_ELEMENTS(paths) - 1);
    for (int round = 0; round < 400; round++) {
        size_t alphabet = random_alphabet();
        tm_sequence text = random_sequence(below(80), 1, alphabet),
                    source = random_reference(text, 120, alphabet);
        tm_fragments fragments, scanned = scanned_fragments(text, source);
        ck_assert(tm_find_fragments(&workspace, text, source, alphabet, &fragments));
        ck_assert(fragments.words == scanned.words && fragments.squares == scanned.squares);
        tm_ngram_kinds kinds[ORDERS];
        ck_assert(tm_sort_ngrams(&workspace, text, source, alphabet, ORDERS, kinds));
        for (size_t order = 1; order <= ORDERS; order++) {
            tm_ngram_kinds counted = {0};
            for (size_t i = 0; i + order <= text.count; i++) {
                bool is_first = occurrences(text, text.ids + i, order, i) == 0;
                counted.distinct += is_first;
                counted.repeated +=
                    is_first && occurrences(text, text.ids + i, order, text.count) > 1;
                counted.novel +=
                    is_first && occurrences(source, text.ids + i, order, source.count) == 0;
            }
            ck_assert_mem_eq(&kinds[order - 1], &counted, sizeof counted);
        }
    }
    finish();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, edits_with_shifts_equal_trying_each_in_full);
    tcase_add_test(tests, what_is_repeated_and_copied_equals_scanning);
    tcase_add_loop_test(tests, distances_equal_the_full_table, 0, G_N_ELEMENTS(paths));
    tcase_add_loop_test(tests, queued_distances_equal_the_full_table, 0, G_N_ELEMENTS(paths));
    tcase_add_loop_test(tests, narrow_bands_find_the_distance_of_long_similar_texts, 0,
                        G_N_ELEMENTS(paths));
    tcase_add_test(tests, ngram_hits_equal_counting);
    tcase_add_test(tests, skip_bigram_hits_equal_counting);
    tcase_add_loop_test(tests, union_hits_equal_backtracking, 0, G_N_ELEMENTS(paths));
}
