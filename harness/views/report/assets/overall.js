// The overall table, with what a model card needs: intervals, items, shots and protocol.
"use strict";

// A board's items, and how they were chosen.
function itemsOf({ setup, entries }) {
  const data = entries.find((entry) => entry.protocol?.data)?.protocol.data;
  return plural(setup.count, "item") + (data ? ` (${data})` : "");
}

function figureColumn({ task, metric, shots, items, lower_is_better, cells }) {
  const cell = ({ position }) => {
    const { text, small, bold, mark } = cells[position];
    const beneath = el("small", {}, small, mark && el("sup", {}, ` ${mark}`));
    return [bold ? el("b", {}, text) : text, beneath];
  };
  const facts = [metric, shots && `${shots}-shot`, items && `items: ${items}`];
  const title = [task, facts.map((fact) => el("small", {}, fact))];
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
    el("div.wide", {}, sortableTable("Overall", columns.flat().filter(Boolean), entries)),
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
