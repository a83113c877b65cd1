// The item browser: a list to filter and search, and one item with two models side by side.
"use strict";

const isCode = (board) => board.entries.some((entry) => entry.code);
const scoreOf = (item, model) => item.outputs[model]?.score;
const samplesOf = (item, model) => item.outputs[model]?.samples ?? [];

// How much better the first model did than the second; NaN when either has no score.
function lead(board, view, item) {
  const sign = board.lower_is_better_in.includes(board.item_metric) ? -1 : 1;
  return sign * ((scoreOf(item, view.a) ?? NaN) - (scoreOf(item, view.b) ?? NaN));
}

// Filters and orders by name: [text, function].
function itemFilters(board, view) {
  const ended = (outcome) => (item) => samplesOf(item, view.a).some((s) => s.outcome === outcome);
  const outcomes = boardOutcomes(board).filter((outcome) => outcome !== "scored");
  const paired = board.entries.length > 1;
  return new Map([
    ["all", ["All items", () => true]],
    paired && ["a", ["A did better than B", (item) => lead(board, view, item) > 0]],
    paired && ["b", ["B did better than A", (item) => lead(board, view, item) < 0]],
    ...outcomes.map((outcome) => [`outcome:${outcome}`, [`A: ${spaced(outcome)}`, ended(outcome)]]),
  ].filter(Boolean));
}

function itemOrders(board, view) {
  const lower = board.lower_is_better_in.includes(board.item_metric);
  const byScore = (descending) => (x, y) => compareKeys(scoreOf(x, view.a), scoreOf(y, view.a), descending);
  const gap = (item) => Math.abs(lead(board, view, item)) || 0;
  return new Map([
    ["input", ["Item order", () => 0]],
    ["worst", ["A's worst first", byScore(lower)]],
    ["best", ["A's best first", byScore(!lower)]],
    board.entries.length > 1 && ["gap", ["Largest gap first", (x, y) => gap(y) - gap(x)]],
  ].filter(Boolean));
}

function matchesSearch(view, item) {
  const samples = [view.a, view.b].flatMap((model) => samplesOf(item, model));
  const texts = [item.id, item.prompt, ...item.references, ...samples.flatMap((s) => [s.output, s.detail])];
  const wanted = view.search.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

function textBlock(label, kind, content) {
  return el("div.block", {}, el("h4", {}, label), el("div.text", { class: kind, tabindex: 0 }, content));
}

function sampleView(board, item, sample, numbered) {
  const { output, answer, detail, outcome } = sample;
  const marked = (text) => (isCode(board) ? text : markOverlap(text, item.references));
  const kind = isCode(board) ? "code" : null;
  const badge = outcome !== "scored" && el(isLoss(outcome) ? "span.badge.loss" : "span.badge.win", {}, spaced(outcome));
  return el("div.sample", {},
    (badge || numbered) && el("p.status", {}, badge, numbered && `sample ${sample.sample}`),
    detail && textBlock(isCode(board) ? "Test output" : "Why", isLoss(outcome) ? "code fault" : kind, detail),
    answer != null && textBlock(isCode(board) ? "Extracted code" : "Extracted answer", kind, marked(answer)),
    output != null && textBlock("Output", kind, output === "" ? el("i.quiet", {}, "empty") : answer != null ? output : marked(output)));
}

function modelView(board, item, model, letter) {
  const { score, count = 0, samples = [] } = item.outputs[model] ?? {};
  return el("article.side", {},
    el("header", {},
      el("span.letter", {}, letter),
      el("b", {}, board.entries[model].model),
      score != null && el("span.score", {}, el("small", {}, board.item_metric), formatScore(score))),
    count > samples.length && el("p.caption", {}, `Showing ${samples.length} of ${plural(count, "sample")}.`),
    samples.map((sample) => sampleView(board, item, sample, count > 1)));
}

function itemView(board, view, item) {
  if (!item) return el("p.caption", {}, "No item matches.");
  const models = [view.a, view.b].filter((model) => model >= 0);
  const answers = samplesOf(item, view.a).map((sample) => sample.answer ?? sample.output ?? "");
  const label = (i) => (item.references.length > 1 ? `Reference ${i + 1}` : "Reference");
  const reference = (text, i) =>
    isCode(board) ? textBlock(label(i), "code", text) : textBlock(label(i), null, markOverlap(text, answers));
  return [
    el("h3", {}, item.id),
    item.prompt && textBlock("Prompt", isCode(board) ? "code prompt" : "prompt", item.prompt),
    item.references.map(reference),
    el("div.sides", {}, models.map((model, i) => modelView(board, item, model, "AB"[i]))),
  ];
}

// A listbox that holds the focus itself, and moves with the arrow, page, Home and End keys.
function itemList(onselect) {
  const list = el("ul.item-list", { role: "listbox", tabindex: 0, "aria-label": "Items", onkeydown });
  let current = 0;
  function select(index) {
    list.children[current]?.removeAttribute("aria-selected");
    current = Math.max(0, Math.min(index, list.children.length - 1));
    const row = list.children[current];
    onselect(current);
    list.setAttribute("aria-activedescendant", row?.id ?? "");
    if (!row) return;
    row.setAttribute("aria-selected", true);
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
  }
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    select(current + step);
  }
  function show(rows, selected) {
    fill(list, rows.map((cells, i) => el("li", { role: "option", id: `item-${i}`, onclick: () => select(i) }, cells)));
    select(selected);
  }
  return { list, show };
}

function itemControls(board, view, filters, orders, refresh) {
  const set = (key, parse = String) => (value) => {
    view[key] = parse(value);
    refresh();
  };
  const models = board.entries.map((e, i) => [i, e.model]);
  const named = (table) => [...table].map(([name, [text]]) => [name, text]);
  const oninput = (event) => set("search")(event.target.value);
  return el("div.controls", {},
    choice("Model A", "a", models, view.a, set("a", Number)),
    models.length > 1 && choice("Model B", "b", [[-1, "None"], ...models], view.b, set("b", Number)),
    choice("Show", "filter", named(filters), view.filter, set("filter")),
    choice("Order", "order", named(orders), view.order, set("order")),
    el("label.field.search", {}, el("span", {}, "Search"),
      el("input", { type: "search", name: "search", placeholder: "id, prompt or output", oninput })));
}

function itemsCaption(board) {
  const held = board.items.length;
  const selection = held === board.setup.count
    ? `All ${plural(held, "item")}.`
    : `${formatCount(held)} of ${plural(board.setup.count, "item")}, taken in equal parts from those where ` +
      "the models differ most, those where they do worst, and an even spread. `assay show` has the rest.";
  const marks = !isCode(board) && board.items.some((item) => item.references.length);
  return [selection, marks && [" ", el("mark.phrase", {}, "Phrases"), " and ", el("mark", {}, "words"),
    " that an output shares with the reference are marked; in the reference, those of model A."]];
}

function itemsCard(board) {
  if (!board.items) return null;
  const view = { a: 0, b: board.entries.length > 1 ? 1 : -1, filter: "all", order: "input", search: "" };
  const [filters, orders] = [itemFilters(board, view), itemOrders(board, view)];
  const [detail, heading] = [el("div.item"), el("div.item-heading", { "aria-live": "polite" })];
  let shown = [];
  let chosen = null;
  const { list, show } = itemList((index) => fill(detail, itemView(board, view, (chosen = shown[index]))));
  const refresh = () => {
    const models = [view.a, view.b].filter((model) => model >= 0);
    const kept = board.items.filter((item) => filters.get(view.filter)[1](item) && matchesSearch(view, item));
    shown = kept.sort(orders.get(view.order)[1]);
    const cells = (item) => [el("span", {}, item.id), models.map((m) => el("span", {}, formatScore(scoreOf(item, m))))];
    fill(heading, el("span", {}, plural(shown.length, "item")), models.map((_, i) => el("span", {}, "AB"[i])));
    show(shown.map(cells), view.order === lastOrder ? shown.indexOf(chosen) : 0);
    lastOrder = view.order;
  };
  let lastOrder = view.order;
  refresh();
  return card("Items", itemsCaption(board), itemControls(board, view, filters, orders, refresh),
    el("div.browser", {}, el("div.item-picker", {}, heading, list), detail));
}
