// The charts beside the graph. `choose` is given the step that the reader picks.

const MAX_ROWS = 500;

/** Each row has a label, a length, a figure, a color and perhaps a step. The longest is first. */
function drawBars(rows, choose) {
  rows.sort((lhs, rhs) => rhs.length - lhs.length);
  const elements = rows.slice(0, MAX_ROWS).map((row) =>
    html("div", { class: `row ${row.color}`, title: row.label, ...(row.step ? choosable(() => choose(row.step)) : {}) },
      html("span", { class: "label" }, row.label),
      html("span", { class: "fill", style: `width: ${(100 * row.length) / (rows[0].length || 1)}%` }),
      html("span", { class: "figure" }, row.figure)));
  if (rows.length > MAX_ROWS) elements.push(hint(`and ${rows.length - MAX_ROWS} smaller`));
  return html("div", { class: "rows" }, elements);
}

function drawTimes(method, choose) {
  const rows = method.steps.filter((step) => "ms" in step).map((step) =>
    ({ label: nameOf(step), length: step.ms, figure: formatTime(step.ms), color: colorOf(step.backend), step }));
  fill("time", rows.length ? drawBars(rows, choose)
    : hint("For times, pass what precast-run --profile --json prints as --profile."));
}

function drawErrors(method, choose) {
  if (!method.output_errors)
    return fill("error", hint("For errors, pass what precast compare --json prints as --compare."));
  // An error as large as the signal, or one that is no number, fills the bar.
  const lengthOf = (sqnr) => (Number(sqnr) > 0 ? 10 ** (-Number(sqnr) / 20) : 1);
  const rows = method.steps.filter((step) => "own" in step).map((step) =>
    ({ label: nameOf(step), length: lengthOf(step.own), figure: formatSqnr(step.own), color: "noise", step }));
  fill("error", drawBars(rows, choose), hint("Each bar is a layer's own error over its signal."));
}

function drawArena(method, choose) {
  const WIDTH = 420, HEIGHT = 270, LEFT = 58, BOTTOM = 18;
  if (method.arena_bytes === 0) return fill("arena", hint("This method needs no arena."));
  const across = (WIDTH - LEFT) / method.instructions, up = (HEIGHT - BOTTOM) / method.arena_bytes;
  const buffers = method.tensors.filter((tensor) => tensor.storage === "arena").map((tensor) => {
    const step = tensor.writer;
    return svg("rect", {
      class: `buffer ${step ? colorOf(step.backend) : "mixed"}`,
      x: LEFT + tensor.first_use * across, width: (tensor.last_use - tensor.first_use + 1) * across,
      y: HEIGHT - BOTTOM - (tensor.offset + tensor.bytes) * up, height: tensor.bytes * up,
      onclick: () => step && choose(step),
    }, svg("title", {}, `${formatBytes(tensor.bytes)}, ${formatTensor(tensor)}${step ? `, from ${nameOf(step)}` : ""}`));
  });
  const label = (x, y, text) => svg("text", { class: "axis", x, y, "text-anchor": "end" }, text);
  fill("arena", svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
    svg("rect", { class: "frame", x: LEFT, y: 0, width: WIDTH - LEFT, height: HEIGHT - BOTTOM }), buffers,
    label(LEFT - 4, 10, formatBytes(method.arena_bytes)), label(LEFT - 4, HEIGHT - BOTTOM, "0"),
    label(WIDTH, HEIGHT - 4, `${method.instructions} instructions →`)));
}

/** The whole of both files, with each tensor once, under the first step that reads it. */
function drawSizes(program, shownMethod, choose) {
  const stored = new Map();
  for (const method of program.methods)
    for (const step of method.steps)
      for (const tensor of step.inputs.map((index) => method.tensors[index]))
        if (tensor.storage === "constant" && !stored.has(tensor.offset))
          stored.set(tensor.offset, {
            label: `${nameOf(step)} ${formatTensor(tensor)}`, length: tensor.bytes,
            color: colorOf(step.backend), step: method === shownMethod && step,
          });
  const rows = [...stored.values()];
  for (const delegate of program.delegates)
    rows.push({ label: `code for ${delegate.backend}`, length: delegate.bytes + delegate.data_bytes, color: "mixed" });
  const rest = program.flash_bytes - sum(rows.map((row) => row.length));
  rows.push({ label: "instructions, names and padding", length: Math.max(rest, 0), color: "mixed" });
  fill("size", drawBars(rows.map((row) => ({ ...row, figure: formatBytes(row.length) })), choose));
}

function describeDecliner(fallback) {
  return fallback.backend === "quantizer" ? "not quantized" : `not on ${fallback.backend}`;
}

function drawFallbacks(method, choose) {
  if (method.fallbacks.length === 0) return fill("fallbacks", hint("There are none."));
  const cells = (tag, texts) => texts.map((text) => html(tag, {}, text));
  const rows = method.fallbacks.map((each) =>
    html("tr", each.step ? choosable(() => choose(each.step)) : {},
      cells("td", [each.node, each.op, describeDecliner(each), each.reason])));
  fill("fallbacks", html("div", { class: "rows" },
    html("table", {}, html("tr", {}, cells("th", ["Node", "Op", "It is", "Because"])), rows)));
}
