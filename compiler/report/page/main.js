// Reads the program's description, and shows one method of it at a time.

/** Tells each tensor of the step that first writes it, and each step of its fallbacks. */
function link(method) {
  const byNode = new Map();
  for (const step of method.steps) {
    step.fallbacks = [];
    for (const index of step.outputs) method.tensors[index].writer ??= step;
    for (const node of step.source.split(", ")) byNode.set(node, [...(byNode.get(node) ?? []), step]);
  }
  for (const fallback of method.fallbacks) {
    const steps = byNode.get(fallback.node.split(", ")[0]) ?? [];
    // One node may have become several steps of one op, each with its fallback.
    const isTold = (step) => step.fallbacks.some((each) => each.backend === fallback.backend);
    fallback.step = steps.find((step) => step.op === fallback.op && !isTold(step))
      ?? steps.find((step) => step.backend !== fallback.backend);
    fallback.step?.fallbacks.push(fallback);
  }
}

function drawFigures(program, method) {
  const figures = [
    ["Flash", formatBytes(program.flash_bytes)],
    ["RAM", formatBytes(program.ram_bytes)],
    ["Multiplies in int8", `${Math.floor(program.int8_multiply_share * 1000) / 10}%`],
  ];
  if (method.steps.some((step) => "ms" in step))
    figures.push(["Time", formatTime(sum(method.steps.map((step) => step.ms ?? 0)))]);
  for (const output of (method.output_errors ?? []).slice(0, 3))
    figures.push([`SQNR of ${shorten(String(output.name))}`, formatSqnr(output.sqnr_db)]);
  fill("figures", figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
  const backends = [...new Set(method.steps.map((step) => step.backend))];
  fill("legend", backends.map((backend) => html("span", { class: colorOf(backend) }, backend)));
}

function show(program, method) {
  const folding = document.getElementById("folding");
  let root;
  const draw = (chosen) => {
    drawGraph(method, root, chosen, (node) => {
      node.isOpen = Boolean(node.children);
      draw(node.steps[0]);
    });
    drawDetails(method, chosen);
    document.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const fold = () => {
    root = foldSteps(method.steps, folding.value);
    draw();
  };
  const choose = (step) => {
    reveal(root, step);
    draw(step);
  };
  folding.onchange = document.getElementById("fold").onclick = fold;
  drawFigures(program, method);
  fold();
  drawTimes(method, choose);
  drawErrors(method, choose);
  drawArena(method, choose);
  drawSizes(program, method, choose);
  drawFallbacks(method, choose);
}

function main() {
  const program = JSON.parse(document.getElementById("data").textContent);
  document.title = `${program.name} – Precast`;
  fill("name", program.name);
  program.methods.forEach(link);
  const choice = document.getElementById("method");
  fill("method", program.methods.map((method) => html("option", {}, method.name)));
  document.getElementById("method-choice").hidden = program.methods.length < 2;
  choice.onchange = () => show(program, program.methods[choice.selectedIndex]);
  if (program.methods.length) choice.onchange();
}

main();
