// Marks the words that one text shares with others. It is a reading aid and no metric's own
// matching: case is ignored, nothing is stemmed, and repeats are not clipped.
"use strict";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

function wordsOf(text) {
  return [...text.matchAll(WORD)].map((match) => ({
    key: match[0].normalize().toLowerCase(),
    start: match.index,
    end: match.index + match[0].length,
  }));
}

const pairAt = (words, i) => i + 1 < words.length && `${words[i].key} ${words[i + 1].key}`;

function wordsAndPairs(text) {
  const words = wordsOf(text);
  return words.flatMap((word, i) => [word.key, pairAt(words, i)]).filter(Boolean);
}

// Nodes for `text`. Shared phrases, of two words or more, are marked more strongly than words.
function markOverlap(text, others) {
  const shared = new Set(others.flatMap(wordsAndPairs));
  const words = wordsOf(text);
  const nodes = [];
  let done = 0;
  for (let i = 0; i < words.length; i++) {
    if (!shared.has(words[i].key)) continue;
    const first = i;
    while (shared.has(pairAt(words, i))) i++;
    const [start, end] = [words[first].start, words[i].end];
    const mark = el(i > first ? "mark.phrase" : "mark", {}, text.slice(start, end));
    nodes.push(text.slice(done, start), mark);
    done = end;
  }
  return [nodes, text.slice(done)];
}
