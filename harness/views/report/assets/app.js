// The pages, one for each board and an overview, and the choice between them.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);

// A head-to-head matrix of up to this many models shares a row with the plots.
const LARGEST_NARROW_MATRIX = 6;

function intro(title, facts, lede) {
  const lines = [el("p.facts", {}, facts), lede && el("p.lede", {}, lede)];
  return el("header.intro", {}, el("h1", {}, title), lines);
}

const isVariants = (board) => report.variants.includes(board);
const rankings = [...report.variants, ...report.boards];

function hashOf(board) {
  const [kind, all] = isVariants(board) ? ["variants", report.variants] : ["board", report.boards];
  return `#${kind}-${all.indexOf(board) + 1}`;
}

function boardTitle(board) {
  if (isVariants(board)) return `Variants of ${board.task}`;
  return isRatings(board) ? `${board.task} ratings` : board.task;
}

function boardName(board) {
  const title = boardTitle(board);
  const alike = rankings.filter((other) => boardTitle(other) === title);
  return alike.length > 1 ? `${title} (${alike.indexOf(board) + 1})` : title;
}

const DIRECTIONS = new Map([
  [false, ""],
  [true, " (lower is better)"],
  [null, " (highest first; neither is better)"],
]);

function boardFacts(board) {
  const { entries, metric, lower_is_better, verdicts, judge } = board;
  const ranking = isRatings(board)
    ? `${plural(verdicts, "verdict")}${judge ? ` by ${judge}` : ""}`
    : `ranked by ${metric}${DIRECTIONS.get(lower_is_better)}`;
  const count = plural(entries.length, isVariants(board) ? "run" : "model");
  return `${count} · ${itemsOf(board)} · ${ranking}`;
}

function ratingsPage(board) {
  return [
    intro(boardTitle(board), boardFacts(board), headline(board)),
    ratingsCards(board),
    el("p.signature", {}, board.signature),
  ];
}

function boardPage(board) {
  const { task, signature, setup } = board;
  const duels = headToHeadCard(board);
  const narrow = board.entries.length <= LARGEST_NARROW_MATRIX;
  const curves = metricsWith(board, "curve").map((metric) => curveCard(board, metric));
  return [
    intro(task, boardFacts(board), headline(board)),
    trainingCard(board),
    rankingCard(board),
    !narrow && duels,
    el("div.columns", {}, narrow && duels, confusionCard(board), passAtKCards(board), curves),
    lossesCard(board),
    distributionsCard(board),
    groupsCard(board),
    itemsCard(board),
    pages.length === 1 && protocolCard(report.card),
    el("p.signature", {}, `${signature} · items ${setup.items} · prompt ${setup.prompt}`),
  ];
}

function variantsPage(board) {
  const luck = "The best of many variants owes part of its score to luck: confirm it on other items.";
  return [
    intro(boardTitle(board), boardFacts(board), headline(board)),
    rankingCard(board, "Variant / model"),
    headToHeadCard(board),
    el("p.caption", {}, luck),
  ];
}

function pageOf(board) {
  if (isVariants(board)) return variantsPage(board);
  return isRatings(board) ? ratingsPage(board) : boardPage(board);
}

function overviewPage() {
  const summary = (board) =>
    el(
      "a.card.summary",
      { href: hashOf(board) },
      el("h2", {}, boardName(board)),
      el("p.caption", {}, boardFacts(board)),
      el("p", {}, headline(board)),
    );
  return [
    intro("Overview", plural(report.boards.length, "board")),
    overallCard(report),
    trainingOverview(report.boards, boardName),
    protocolCard(report.card),
    el("div.columns", {}, rankings.map(summary)),
    unrankedCard(report.unranked),
  ];
}

const pages = rankings.map((board) => ({
  hash: hashOf(board),
  name: boardName(board),
  render: () => pageOf(board),
}));
if (pages.length > 1 || report.unranked.length > 0) {
  pages.unshift({ hash: "#overview", name: "Overview", render: overviewPage });
}

function showPage() {
  const page = pages.find(({ hash }) => hash === location.hash) ?? pages[0];
  for (const link of document.getElementById("pages").children) {
    link.setAttribute("aria-current", link.hash === page.hash ? "page" : "false");
  }
  document.querySelector("[aria-current=page]").scrollIntoView({ inline: "center" });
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
const links = pages.map(({ hash, name }) => el("a", { href: hash }, name));
fill(document.getElementById("pages"), links);
fill(document.getElementById("footer"), `Made by assay ${report.version} on ${report.date}`);
addEventListener("hashchange", showPage);
showPage();
