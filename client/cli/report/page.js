/* global Chart */
"use strict";

const COLORS = ["#2563eb", "#ea580c", "#059669", "#9333ea", "#db2777", "#0891b2"];
const LONGEST_NAME = 32;

function shortened(name) {
  return name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME - 1) + "…" : name;
}

// Where a speed-up is 1, or where it is what was predicted.
function guide(diagonal) {
  return {
    id: "guide",
    beforeDatasetsDraw({ ctx, chartArea, scales: { x, y } }) {
      const at = (end) => y.getPixelForValue(diagonal ? end : 1);
      ctx.save();
      ctx.beginPath();
      ctx.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
      ctx.clip();
      ctx.beginPath();
      ctx.setLineDash([5, 4]);
      ctx.strokeStyle = "#667085";
      ctx.moveTo(chartArea.left, at(x.min));
      ctx.lineTo(chartArea.right, at(x.max));
      ctx.stroke();
      ctx.restore();
    },
  };
}

function axis(text, logarithmic) {
  const title = { display: true, text };
  if (!logarithmic) return { type: "linear", title };
  const afterBuildTicks = (scale) => {
    scale.ticks = [];
    for (let power = Math.ceil(Math.log2(scale.min)); 2 ** power <= scale.max; power++) {
      scale.ticks.push({ value: 2 ** power });
    }
  };
  const ticks = { maxRotation: 0, callback: (value) => (value < 1 ? `1/${1 / value}` : `${value}`) };
  return { type: "logarithmic", title, afterBuildTicks, ticks, suggestedMin: 0.5, suggestedMax: 2 };
}

function draw(canvas) {
  const { kind, xAxis, yAxis, series } = JSON.parse(canvas.dataset.chart);
  const ratios = kind === "ratios";
  const x = axis(xAxis, ratios);
  const y = { suggestedMin: 0.99, suggestedMax: 1.01, ...axis(yAxis, ratios) };
  if (!ratios) Object.assign(x, { offset: kind !== "steps", ticks: { precision: 0 } });
  if (kind === "curves") {
    const points = series.flatMap((each) => each.points).sort((one, other) => one.x - other.x);
    Object.assign(x, { type: "category", labels: [...new Set(points.map((point) => point.label))] });
  }
  const datasets = series.map(({ name, points }, index) => ({
    label: shortened(name),
    data: kind === "curves" ? points.map((point) => ({ ...point, x: point.label })) : points,
    showLine: kind === "steps" || kind === "curves",
    stepped: kind === "steps",
    borderWidth: ratios ? 0 : 2,
    borderColor: COLORS[index % COLORS.length],
    backgroundColor: COLORS[index % COLORS.length] + (ratios ? "88" : ""),
  }));
  const label = ({ dataset, raw }) => `${dataset.label} ${raw.label}: ${raw.y.toFixed(2)}x`;
  const legend = { display: series.length > 1, position: "bottom", labels: { boxWidth: 8, boxHeight: 8 } };
  new Chart(canvas, {
    type: "scatter",
    data: { datasets },
    plugins: [guide(ratios)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: { x, y },
      plugins: { legend, tooltip: { callbacks: { label } } },
    },
  });
}

function sortBy(heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : !numeric;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const number = (row) => Number(cell(row).dataset.value || -Number.MAX_VALUE);
  const order = (one, other) =>
    numeric ? number(one) - number(other) : cell(one).textContent.localeCompare(cell(other).textContent);
  const rows = [...body.rows].sort((one, other) => (ascending ? 1 : -1) * order(one, other));
  for (const row of rows) body.append(row);
}

function markCommands(hint) {
  const asCode = (textContent) => Object.assign(document.createElement("code"), { textContent });
  hint.replaceChildren(...hint.textContent.split("`").map((part, index) => (index % 2 ? asCode(part) : part)));
}

document.querySelectorAll("canvas").forEach(draw);
document.querySelectorAll("p.quiet").forEach(markCommands);
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
