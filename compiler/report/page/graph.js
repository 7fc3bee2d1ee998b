// Draws what is unfolded of a method's steps. dagre lays it out.

const MAX_LABEL = 30;

/** The end of a name tells most. */
function shorten(label) {
  const [first, ...others] = label.split(", ");
  const text = first.length > MAX_LABEL ? `…${first.slice(1 - MAX_LABEL)}` : first;
  return others.length ? `${text} +${others.length}` : text;
}

function summarize(method, node) {
  const [step] = node.steps, result = method.tensors[step.outputs[0]];
  const parts = [node.children ? `${node.steps.length} steps ▸` : result && formatTensor(result)];
  if (node.steps.some((each) => "ms" in each))
    parts.push(formatTime(sum(node.steps.map((each) => each.ms ?? 0))));
  if (node.steps.some((each) => each.fallbacks.length)) parts.push("⚠");
  return parts.filter(Boolean).join(" · ");
}

function layOut(method, shown) {
  const layout = new dagre.graphlib.Graph();
  layout.setGraph({ ranksep: 24, nodesep: 16, marginx: 6, marginy: 6 });
  const add = (id, label, note, rest) => {
    const lines = [shorten(label), note];
    const width = 20 + 7.3 * Math.max(...lines.map((line) => line.length));
    layout.setNode(id, { label, lines, width, height: 38, ...rest });
  };
  const addPort = (index) => {
    const tensor = method.tensors[index];
    add(`tensor ${index}`, tensor.name ?? "", formatTensor(tensor), { kind: "port" });
    return `tensor ${index}`;
  };

  const writers = new Map();
  method.tensors.forEach((tensor, index) => {
    if (tensor.storage === "input") writers.set(index, addPort(index));
  });
  shown.forEach((node, position) => {
    const id = `node ${position}`, backends = new Set(node.steps.map((step) => step.backend));
    const color = backends.size > 1 ? "mixed" : colorOf(node.steps[0].backend);
    add(id, node.label, summarize(method, node), { node, kind: node.children ? `group ${color}` : color });
    for (const step of node.steps) {
      for (const index of step.inputs)
        if (writers.has(index) && writers.get(index) !== id) layout.setEdge(writers.get(index), id, {});
      for (const index of step.outputs) {
        writers.set(index, id);
        if (method.tensors[index].storage === "output") layout.setEdge(id, addPort(index), {});
      }
    }
  });
  dagre.layout(layout);
  return layout;
}

/** `choose` is given a node of the tree. */
function drawGraph(method, root, chosen, choose) {
  const layout = layOut(method, method.steps.length ? listShown(root) : []);
  const edges = layout.edges().map((edge) => {
    const points = layout.edge(edge).points.map((point) => `${point.x},${point.y}`).join(" ");
    return svg("polyline", { class: "edge", points, "marker-end": "url(#arrow)" });
  });
  const nodes = layout.nodes().map((id) => {
    const { label, lines, kind, node, x, y, width, height } = layout.node(id);
    const attributes = {
      class: `node ${kind}${node?.steps.includes(chosen) ? " chosen" : ""}`,
      transform: `translate(${x},${y})`,
      ...(node ? choosable(() => choose(node)) : {}),
    };
    return svg("g", attributes, svg("title", {}, label),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: node ? 5 : 18 }),
      svg("text", { y: -3 }, lines[0]), svg("text", { y: 12 }, lines[1]));
  });
  const arrow = svg("marker", { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0,0L6,3L0,6z" }));
  const { width, height } = nodes.length ? layout.graph() : { width: 0, height: 0 };
  // A wide graph shrinks for as long as it can be read, and then scrolls.
  const style = `width: clamp(${0.7 * width}px, 100%, ${width}px)`;
  fill("graph", svg("svg", { viewBox: `0 0 ${width} ${height}`, style }, arrow, edges, nodes));
}

function drawDetails(method, step) {
  if (!step) return fill("details", hint("Click a step for its details, or a thick box to unfold it."));
  const list = (indices) => indices.map((index) => formatTensor(method.tensors[index])).join(", ");
  const lines = [`On ${step.backend}: ${list(step.inputs)} → ${list(step.outputs)}`];
  if ("ms" in step) lines.push(`It takes ${formatTime(step.ms)}.`);
  if ("own" in step)
    lines.push(`SQNR: ${formatSqnr(step.own)} alone, ${formatSqnr(step.accumulated)} in a run.`);
  for (const fallback of step.fallbacks)
    lines.push(`⚠ ${describeDecliner(fallback)}: ${fallback.node} (${fallback.op}): ${fallback.reason}`);
  fill("details", html("strong", {}, nameOf(step)), lines.map((line) => html("p", {}, line)));
}
