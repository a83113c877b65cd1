// The pages, one for each board and an overview, and the choice between them.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);

function intro(title, facts, lede) {
  return el("header.intro", {}, el("h1", {}, title), el("p.facts", {}, facts.filter(Boolean).join(" · ")),
    lede && el("p.lede", {}, lede));
}

function boardPage(board) {
  const facts = [
    plural(board.entries.length, "model"),
    plural(board.setup.count, "item"),
    `ranked by ${board.metric}${board.lower_is_better ? " (lower is better)" : ""}`,
  ];
  const plots = [passAtKCard(board), metricsWith(board, "curve").map((m) => curveCard(board, m)), confusionCard(board)];
  return [
    intro(board.task, facts, headline(board)),
    rankingCard(board),
    headToHeadCard(board),
    lossesCard(board),
    el("div.columns", {}, plots),
    distributionCards(board),
    groupsCard(board),
    itemsCard(board),
    el("p.signature", {}, `Signature ${board.signature} · items ${board.setup.items} · prompt ${board.setup.prompt}`),
  ];
}

function overviewPage() {
  const summary = (board, i) =>
    el("a.card.summary", { href: `#board-${i + 1}` }, el("h2", {}, boardName(board)),
      el("p.caption", {}, `${plural(board.entries.length, "model")} · ${plural(board.setup.count, "item")}`),
      el("p", {}, headline(board)));
  return [
    intro("Overview", [plural(report.boards.length, "board")]),
    report.overall && overallCard(report),
    el("div.columns", {}, report.boards.map(summary)),
    unrankedCard(report.unranked),
  ];
}

function boardName(board) {
  const alike = report.boards.filter((other) => other.task === board.task);
  return alike.length > 1 ? `${board.task} (${alike.indexOf(board) + 1})` : board.task;
}

const pages = [
  (report.boards.length !== 1 || report.unranked.length > 0) && { hash: "#overview", name: "Overview", render: overviewPage },
  ...report.boards.map((board, i) => ({ hash: `#board-${i + 1}`, name: boardName(board), render: () => boardPage(board) })),
].filter(Boolean);

function showPage() {
  const page = pages.find(({ hash }) => hash === location.hash) ?? pages[0];
  for (const link of document.getElementById("pages").children) {
    link.setAttribute("aria-current", link.hash === page.hash ? "page" : "false");
  }
  document.title = `${page.name} · assay report`;
  fill(document.getElementById("page"), page.render());
  scrollTo(0, 0);
}

function setTheme(theme) {
  const other = theme === "dark" ? "light" : "dark";
  const button = document.getElementById("theme");
  document.documentElement.dataset.theme = theme;
  button.textContent = other === "dark" ? "Dark" : "Light";
  button.setAttribute("aria-label", `Use the ${other} theme`);
  button.onclick = () => setTheme(other);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", followSystem);
followSystem();
fill(document.getElementById("pages"), pages.map(({ hash, name }) => el("a", { href: hash }, name)));
fill(document.getElementById("footer"), `Made by assay ${report.version} on ${report.date}`);
addEventListener("hashchange", showPage);
showPage();
