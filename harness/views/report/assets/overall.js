// The overall table, with what a model card needs: intervals, items, shots and protocol.
"use strict";

// A board's items, and how they were chosen.
function itemsOf({ setup, entries }) {
  const data = entries.find((entry) => entry.protocol?.data)?.protocol.data;
  return plural(setup.count, "item") + (data ? ` (${data})` : "");
}

function figureColumn({ task, metric, shots, items, lower_is_better, cells }) {
  const counts = [shots && `${shots}-shot`, items && `items: ${items}`].filter(Boolean).join(", ");
  const cell = ({ position }) => {
    const { text, small, bold, mark } = cells[position];
    return [bold ? el("b", {}, text) : text, mark && el("sup", {}, mark), el("small", {}, small)];
  };
  const title = [task, el("small", {}, metric), el("small", {}, counts)];
  const key = ({ position }) => cells[position].value;
  return { title, kind: "number", descending: !lower_is_better, key, cell };
}

function overallCard({ card: figures, overall }) {
  if (figures.rows.length === 0) return null;
  const ranked = new Map(overall?.entries.map((entry) => [entry.model, entry]));
  const entries = figures.models.map((model, position) => {
    return { model, position, tied_with: [], untested_with: [], ...ranked.get(model) };
  });
  const meanRank = { key: (e) => e.mean_rank, cell: (e) => e.mean_rank?.toFixed(2) ?? "–" };
  const averages = figures.totals.filter((total) => !total.lower_is_better);
  const columns = [
    overall && rankColumn,
    modelColumn(),
    overall && { title: "Mean rank", kind: "number main", ...meanRank },
    [...averages, ...figures.rows].map(figureColumn),
    overall && tieColumns(entries),
  ];
  const ranking =
    "The models that ran every task are ranked, by their mean rank among one another on each " +
    "task's first setup. A task orders only the models that it can tell apart, and none is " +
    "placed above one that beats it and never loses to it. They are tied here when they are " +
    "tied on every task.";
  return card(
    "Overall",
    overall ? ranking : "No model has a score on each of several tasks, so none is ranked.",
    sortableTable("Overall", columns.flat().filter(Boolean), entries),
    el("p.footnote", {}, figures.legend),
    figures.notes.map((note, i) => el("p.footnote", {}, el("sup", {}, i + 1), ` ${note}`)),
  );
}

function protocolCard({ protocols: [headings, ...lines] }) {
  if (lines.length === 0) return null;
  const row = (line) => el("tr", {}, line.map((text) => el("td.prose", {}, text)));
  const titles = headings.map((text) => el("th", { scope: "col" }, text));
  const whole = table("table.data", titles, lines.map(row));
  return card("Protocol", "How the scores were measured.", scroller("Protocol", whole));
}
