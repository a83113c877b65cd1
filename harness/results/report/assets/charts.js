// Charts that know nothing of evaluations: lines, histograms, interval bars.
"use strict";

const SERIES_COLOURS = 8;
const PLOT = { width: 440, height: 300, left: 46, right: 14, top: 10, bottom: 42 };

// Round numbers that span [low, high] in about `count` steps.
function niceTicks(low, high, count = 5) {
  const rough = (high - low || Math.abs(high) || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

// An axis: its ticks, and where a value falls on it, from 0 to 1.
function axisOf(ticks, warp = (value) => value) {
  const [low, high] = [warp(ticks[0]), warp(ticks.at(-1))];
  return { ticks, at: (value) => (warp(value) - low) / (high - low) };
}

const linearAxis = (values, count) => axisOf(niceTicks(...extent(values), count));

function plotFrame({ x, y, xName, yName }, toX, toY) {
  const [left, right, bottom, top] = [toX(x.ticks[0]), toX(x.ticks.at(-1)), toY(y.ticks[0]), PLOT.top];
  return [
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: toY(tick), y2: toY(tick) }),
      svg("text", { x: left - 7, y: toY(tick) + 4, "text-anchor": "end" }, formatTick(tick)),
    ]),
    x.ticks.map((tick) =>
      svg("text", { x: toX(tick), y: bottom + 17, "text-anchor": "middle" }, formatTick(tick)),
    ),
    svg("text", { x: (left + right) / 2, y: PLOT.height - 5, "text-anchor": "middle" }, xName),
    svg("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yName),
  ];
}

// A point is {x, y}, with a `note` if it is to be marked and a `ci` if it has an interval.
function plotSeries(series, toX, toY) {
  const points = series.points.map((point) => `${toX(point.x)},${toY(point.y)}`).join(" ");
  const marks = series.points.filter((point) => point.note).map(({ x, y, ci, note }) => [
    ci && svg("line", { class: "whisker", x1: toX(x), x2: toX(x), y1: toY(ci[0]), y2: toY(ci[1]) }),
    svg("circle", { cx: toX(x), cy: toY(y), r: 3.5 }, svg("title", {}, note)),
  ]);
  return svg("g", { class: "series" }, svg("polyline", { points }, svg("title", {}, series.name)), marks);
}

// The legend's buttons show and hide series. Only as many as there are colours start shown.
function lineChart(plot) {
  const toX = (value) => PLOT.left + plot.x.at(value) * (PLOT.width - PLOT.left - PLOT.right);
  const toY = (value) => PLOT.top + (1 - plot.y.at(value)) * (PLOT.height - PLOT.top - PLOT.bottom);
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${plot.yName} against ${plot.xName}` },
    plotFrame(plot, toX, toY),
    plot.diagonal && svg("line", { class: "chance", x1: toX(0), y1: toY(0), x2: toX(1), y2: toY(1) }),
  );
  const keys = plot.series.map((series, index) => {
    const line = chart.appendChild(plotSeries(series, toX, toY));
    const key = el("button.key", { onclick: () => show(line.classList.contains("off")) }, series.name);
    const show = (shown) => {
      line.classList.toggle("off", !shown);
      key.setAttribute("aria-pressed", shown);
    };
    for (const node of [line, key]) node.style.setProperty("--colour", `var(--series-${index % SERIES_COLOURS})`);
    show(index < SERIES_COLOURS);
    return key;
  });
  return el("figure.plot", {}, chart, el("figcaption.legend", {}, keys));
}

// `tallest` is the share of items that fills the height, so that several can share a scale.
function histogram(title, note, { edges, counts }, tallest) {
  const total = sum(counts);
  const bars = counts.map((count, i) =>
    el("i", {
      title: `${formatTick(edges[i])} to ${formatTick(edges[i + 1])}: ${plural(count, "item")}`,
      style: { height: count ? `max(1px, ${percent(count / total / tallest)})` : "0" },
    }),
  );
  const ticks = [edges[0], (edges[0] + edges.at(-1)) / 2, edges.at(-1)];
  return el(
    "figure.histogram",
    {},
    el("figcaption", {}, el("b", { title }, title), el("span", {}, note)),
    el("div.bars", { role: "img", "aria-label": `Items in each bin: ${counts.join(", ")}` }, bars),
    el("div.ticks", {}, ticks.map((tick) => el("span", {}, formatTick(tick)))),
  );
}

function intervalBar(axis, { value, ci95 }, highlighted) {
  if (value == null) return null;
  const [low, high] = (ci95 ?? [value, value]).map(axis.at);
  return el(
    highlighted ? "div.interval.leading" : "div.interval",
    { role: "img", "aria-label": `${formatScore(value)}, 95% interval ${formatInterval(ci95)}` },
    axis.ticks.map((tick) => el("i.rule", { style: { left: percent(axis.at(tick)) } })),
    el("i.range", { style: { left: percent(low), width: percent(high - low) } }),
    el("i.point", { style: { left: percent(axis.at(value)) } }),
  );
}

function intervalScale(axis) {
  const label = (tick) => el("span", { style: { left: percent(axis.at(tick)) } }, formatTick(tick));
  return el("div.scale", {}, axis.ticks.map(label));
}
