/*
 * The union of longest common subsequences. Which of several equally long ones is taken changes
 * the score, so this follows rouge-score: walk back from both ends, take every match that is met,
 * and otherwise drop the reference's symbol unless that shortens the subsequence.
 *
 * The bits are a predicted sentence's symbols, and each of the reference's is one step. A step
 * takes a match exactly when, at the walk's place, it matches or lengthens the subsequence; the
 * latter is the carry of the addition that computes the step.
 */
#include "text/match/match.h"

#include "text/match/masks.h"

typedef struct {
    uint64_t matches, takes;
    size_t symbol; /* its place in the reference */
} step;

typedef struct {
    tm_passage reference; /* without the symbols that the prediction lacks, which change nothing */
    uint8_t *taken;       /* for each of its symbols */
    uint32_t *ends;       /* for each of its sentences: the symbol after the walk's place */
    uint64_t *masks;      /* of one block of one predicted sentence */
    step *steps;
    /* A sentence of several blocks keeps only the carries into each, a bit for each step, and the
     * walk computes a block again when it gets there. */
    uint64_t *carries;
    size_t carry_words;
} walker;

/* Records the steps that can take a match, and returns how many. `carries` holds those into this
 * block; those out of it go after them. */
TM_INLINE size_t step_forward(const walker *self, size_t start, size_t end, uint64_t *carries) {
    const uint32_t *ids = self->reference.symbols.ids;
    const uint64_t *masks = self->masks;
    step *next = self->steps;
    uint64_t level = UINT64_MAX; /* where the subsequence is no longer than one symbol earlier */
    for (size_t i = start; i < end; i++) {
        uint64_t matches = masks[ids[i]];
        uint64_t found = level & matches;
        uint64_t sum = level + found + (carries ? carries[i / 64] >> i % 64 & 1 : 0);
        uint64_t takes = matches | (level & ~sum);
        *next = (step){matches, takes, i};
        next += (carries ? takes : matches) != 0;
        if (carries)
            carries[self->carry_words + i / 64] |= (takes & level) >> 63 << i % 64;
        level = sum | (level & ~matches);
    }
    return next - self->steps;
}

/* Walks back from the end of a block. Returns where the reference's sentence, which starts at
 * `start`, ends when the walk leaves the block. */
TM_INLINE size_t walk_back(const walker *self, size_t steps, size_t start, size_t width) {
    uint8_t *taken = self->taken;
    uint64_t place = UINT64_C(1) << (width - 1);
    for (const step *first = self->steps; steps-- > 0;) {
        const step *last = first + steps;
        uint64_t takes = -(uint64_t)((last->takes & place) != 0);
        uint64_t reachable = last->matches & (2 * place - 1);
        if (takes & -(uint64_t)(reachable == 0))
            return last->symbol + 1;
        uint64_t before_match = (UINT64_C(1) << (63 - __builtin_clzll(reachable | 1))) >> 1;
        place ^= (place ^ before_match) & takes;
        taken[last->symbol] |= takes;
        if (!place)
            return last->symbol;
    }
    return start;
}

TM_INLINE void visit_block(const walker *self, tm_sequence block, uint64_t *carries, bool walk) {
    tm_sentences sentences = self->reference.sentences;
    tm_masks_set(self->masks, 1, block);
    for (size_t s = 0; s < sentences.count; s++) {
        size_t start = sentences.starts[s], end = carries ? self->ends[s] : sentences.starts[s + 1];
        size_t steps = step_forward(self, start, end, carries);
        if (walk)
            self->ends[s] = walk_back(self, steps, start, block.count);
    }
    tm_masks_clear(self->masks, 1, block);
}

static void visit_long_sentence(const walker *self, tm_sequence sentence) {
    tm_sentences sentences = self->reference.sentences;
    size_t blocks = tm_blocks(sentence.count), words = self->carry_words;
    memcpy(self->ends, sentences.starts + 1, sentences.count * sizeof *self->ends);
    memset(self->carries, 0, (blocks + 1) * words * sizeof *self->carries);
    for (size_t block = 0; block + 1 < blocks; block++)
        visit_block(self, tm_block_of(sentence, block), self->carries + block * words, false);
    for (size_t block = blocks; block-- > 0;)
        visit_block(self, tm_block_of(sentence, block), self->carries + block * words, true);
}

static bool keep_known(tm_arena *arena, tm_passage *passage) {
    uint32_t *ids = TM_NEW(arena, uint32_t, passage->symbols.count);
    uint32_t *starts = TM_NEW(arena, uint32_t, passage->sentences.count + 1);
    if (!ids || !starts)
        return false;
    size_t kept = 0, sentences = 0;
    starts[0] = 0;
    for (size_t s = 0; s < passage->sentences.count; s++) {
        tm_sequence sentence = tm_sentence(passage->symbols, passage->sentences, s);
        for (size_t i = 0; i < sentence.count; i++) {
            ids[kept] = sentence.ids[i];
            kept += sentence.ids[i] != 0;
        }
        if (kept > starts[sentences])
            starts[++sentences] = kept;
    }
    *passage = (tm_passage){{ids, kept}, {starts, sentences}};
    return true;
}

static bool walker_init(walker *self, tm_arena *arena, tm_passage prediction, tm_passage reference,
                        size_t alphabet) {
    if (!keep_known(arena, &reference))
        return false;
    size_t steps = reference.symbols.count, longest = 0;
    for (size_t s = 0; s < prediction.sentences.count; s++)
        longest = tm_max(longest, tm_sentence(prediction.symbols, prediction.sentences, s).count);
    *self =
        (walker){.reference = reference,
                 .taken = TM_NEW_ZEROED(arena, uint8_t, steps),
                 .ends = TM_NEW(arena, uint32_t, reference.sentences.count),
                 .masks = TM_NEW_ZEROED(arena, uint64_t, alphabet),
                 .steps = TM_NEW(arena, step, steps),
                 .carries = TM_NEW(arena, uint64_t, (tm_blocks(longest) + 1) * tm_blocks(steps)),
                 .carry_words = tm_blocks(steps)};
    return !arena->failed;
}

bool tm_union_lcs(tm_workspace *workspace, tm_passage prediction, tm_passage reference,
                  size_t alphabet, size_t *hits) {
    if (prediction.sentences.count <= 1 && reference.sentences.count <= 1)
        return tm_lcs_length(workspace, prediction.symbols, reference.symbols, alphabet, hits);

    walker self;
    tm_arena_empty(&workspace->work);
    if (!walker_init(&self, &workspace->work, prediction, reference, alphabet))
        return false;
    for (size_t s = 0; s < prediction.sentences.count; s++) {
        tm_sequence sentence = tm_sentence(prediction.symbols, prediction.sentences, s);
        if (sentence.count <= TM_BLOCK)
            visit_block(&self, sentence, NULL, true);
        else
            visit_long_sentence(&self, sentence);
    }

    uint64_t *left = self.masks; /* all zero again, and free to count with */
    for (size_t i = 0; i < prediction.symbols.count; i++)
        left[prediction.symbols.ids[i]]++;
    size_t count = 0;
    for (size_t i = 0; i < self.reference.symbols.count; i++) {
        uint32_t id = self.reference.symbols.ids[i];
        bool hit = (self.taken[i] != 0) & (left[id] != 0);
        left[id] -= hit;
        count += hit;
    }
    *hits = count;
    return true;
}
