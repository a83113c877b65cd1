// Charts that know nothing of evaluations: lines, histograms, interval bars.
"use strict";

const SERIES_COLOURS = 8;
const MOST_LARGE_MARKS = 25;
const PLOT = { width: 440, height: 300, left: 46, right: 426, top: 10, bottom: 258 };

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

// An axis that holds each score's value and interval.
const intervalAxis = (scores) => linearAxis(scores.flatMap((s) => [s.value, ...(s.ci95 ?? [])]), 4);

function plotFrame({ x, y, xName, yName }, toX, toY) {
  const { left, right, top, bottom } = PLOT;
  const formatX = x.format ?? formatTick;
  const centred = (place, text) => svg("text", { ...place, "text-anchor": "middle" }, text);
  return [
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: toY(tick), y2: toY(tick) }),
      svg("text", { x: left - 7, y: toY(tick) + 4, "text-anchor": "end" }, formatTick(tick)),
    ]),
    x.ticks.map((tick) => centred({ x: toX(tick), y: bottom + 17 }, formatX(tick))),
    centred({ x: (left + right) / 2, y: PLOT.height - 5 }, xName),
    centred({ transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` }, yName),
  ];
}

// The area between the ends of the points' intervals.
function plotBand(points, toX, toY) {
  const edge = (end) => points.filter((p) => p.ci).map(({ x, ci }) => `${toX(x)},${toY(ci[end])}`);
  return svg("polygon", { class: "band", points: [...edge(1), ...edge(0).reverse()].join(" ") });
}

// A point is {x, y}, with a `note` if it is to be marked and a `ci` if it has an interval.
function plotSeries({ name, points, banded }, style, toX, toY) {
  const band = banded && points.filter((point) => point.ci).length > 1;
  const r = points.length > MOST_LARGE_MARKS ? 1.3 : 3.5;
  const whisker = (x, [low, high]) =>
    svg("line", { class: "whisker", x1: toX(x), x2: toX(x), y1: toY(low), y2: toY(high) });
  const mark = ({ x, y, ci, note }) => [
    ci && !band && whisker(x, ci),
    note && svg("circle", { cx: toX(x), cy: toY(y), r }, svg("title", {}, note)),
  ];
  const path = points.map(({ x, y }) => `${toX(x)},${toY(y)}`).join(" ");
  const line = svg("polyline", { points: path }, svg("title", {}, name));
  const area = band && plotBand(points, toX, toY);
  return svg("g", { class: "series", style }, area, line, points.map(mark));
}

// A legend's button, which shows and hides its series.
function seriesKey(name, style, line, shown) {
  const key = el("button.key", { style, onclick: () => show(!shown) }, name);
  const show = (now) => {
    shown = now;
    line.classList.toggle("off", !shown);
    key.setAttribute("aria-pressed", shown);
  };
  show(shown);
  return key;
}

// Only as many series as there are colours start shown.
function lineChart(plot) {
  const toX = (value) => PLOT.left + plot.x.at(value) * (PLOT.right - PLOT.left);
  const toY = (value) => PLOT.bottom - plot.y.at(value) * (PLOT.bottom - PLOT.top);
  const label = `${plot.yName} against ${plot.xName}`;
  const chance = { class: "chance", x1: PLOT.left, y1: PLOT.bottom, x2: PLOT.right, y2: PLOT.top };
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": label },
    plotFrame(plot, toX, toY),
    plot.diagonal && svg("line", chance),
  );
  const keys = plot.series.map((series, index) => {
    const style = tinted(`--series-${(series.colour ?? index) % SERIES_COLOURS}`);
    const line = chart.appendChild(plotSeries(series, style, toX, toY));
    return seriesKey(series.name, style, line, index < SERIES_COLOURS);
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
