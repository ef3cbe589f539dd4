// Puts together what Python has drawn and written. On the board, a character is 1 wide and 2 high.
const $ = (id) => document.getElementById(id);
const bytes = Uint8Array.from(atob($("data").textContent), (char) => char.charCodeAt(0));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const { frames, end, rows, boxes, layouts, sums, columns, texts, tags, blocks } = await new Response(unpacked).json();

const BOLD = 1, DIM = 2, UNDERLINE = 4, REVERSE = 8, FRAME_MS = 300;
// Words, a run of one block, or any other character. \uffff is the second column of a wide one.
const PIECES = /[!-~]+(?: [!-~]+)*|([█▀▄▆])\1*|[^ ]\uffff?/gu;
const last = frames.length - 1;
let at = 0, picked = null, timer = null;

function add(tag, attributes, text = "") {
  const element = document.createElementNS($("stage").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.textContent = text;
  $("stage").append(element);
}

function paintRun(text, style, left, y) {
  let [fill, paper] = [style >> 16, (style >> 8) & 255].map((role) => `var(--${role})`);
  if (style & REVERSE) [fill, paper] = [paper, fill];
  const widthOf = (part) => [...part].length;
  if (paper != "var(--0)") add("rect", { x: left, y, width: widthOf(text), height: 2, fill: paper });
  if (style & UNDERLINE) add("rect", { x: left, y: y + 1.75, width: widthOf(text), height: 0.13, fill });
  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    const x = left + widthOf(text.slice(0, index)), width = widthOf(piece);
    if (piece[0] in blocks) {
      const [dx, dy, wide, high, opacity] = blocks[piece[0]];
      add("rect", { x: x + dx, y: y + 2 * dy, width: width * wide, height: 2 * high, fill, opacity });
    } else {
      add("text", {
        x: x + width / 2, y: y + 1.55, fill, textLength: width, opacity: style & DIM ? 0.6 : 1,
        "font-weight": style & BOLD ? "bold" : "normal",
      }, piece.replace("\uffff", ""));
    }
  }
  return left + widthOf(text);
}

function paintBoard(frame, selected, read) {
  $("stage").replaceChildren();
  frame.board.forEach((row, y) =>
    rows[row].reduce((x, [text, style]) => paintRun(text, style, x, 2 * y), 0));
  for (const [state, [x, top, right, bottom]] of boxes[frame.boxes]) {
    const box = { x, y: 2 * top, width: right - x, height: 2 * (bottom - top) };
    if (state == selected) add("rect", { ...box, class: "selected" });
    if (read.includes(state)) add("rect", { ...box, class: "read" });
  }
}

// A child that is a string becomes text, never markup.
function make(tag, children, className = "", style = {}) {
  const element = Object.assign(document.createElement(tag), { className });
  Object.assign(element.style, style);
  element.append(...children);
  return element;
}

function actionRow(frame, label, choice) {
  const tag = `${tags[frame.tags[choice]]} ${texts[frame.loss[choice]]}`.trim();
  const bar = make("span", [], "bar", { width: `${frame.bars[choice]}%` });
  const cells = [make("span", [label]), make("span", [texts[frame.q[choice]]]), bar, make("span", [tag])];
  return make("div", cells, frame.shown[choice] ? "shown" : "");
}

// A blank names one of the frame's numbers. Words that were set apart stay at the right.
function words(frame, [parts, style, isApart]) {
  const filled = parts.map((part) => (Array.isArray(part) ? texts[frame[part[0]][part[1]]] : part));
  return make("span", filled, isApart ? "aside" : "", {
    color: `var(--${style >> 16})`,
    fontWeight: style & BOLD ? "bold" : "",
    textDecoration: style & UNDERLINE ? "underline" : "",
  });
}

function fillPanel(frame, place, lines) {
  const layout = layouts[frame.layout], { title, remark, actions } = layout[place];
  const first = layout.slice(0, place).reduce((count, panel) => count + panel.actions.length, 0);
  const [old, value] = [texts[frame.old[place]], texts[frame.new[place]]];
  $("state").textContent = title;
  $("old").textContent = old == value ? "V  " : `V  ${old} → `;
  $("new").textContent = value;
  $("remark").textContent = remark;
  const headings = actions.length ? frame.headings : [];
  $("headings").replaceChildren(...headings.map((text) => make("span", [texts[text]])));
  $("actions").replaceChildren(...actions.map((label, row) => actionRow(frame, label, first + row)));
  $("actions").scrollTop = $("actions").querySelector(".shown span")?.offsetTop - $("actions").clientHeight / 2;
  $("sum").replaceChildren(...lines.map((line) => make("div", line.map((each) => words(frame, each)))));
}

// A frame names each of its columns by its place among them all.
function unfolded({ words, first, boxes, layout, ...places }) {
  const own = Object.entries(places).map(([name, place]) => [name, columns[place]]);
  return { words, first, boxes, layout, ...Object.fromEntries(own) };
}

function show(index) {
  at = $("slider").value = Math.max(0, Math.min(index, last));
  const frame = unfolded(frames[at]), states = layouts[frame.layout].map((panel) => panel.state);
  const selected = states.includes(picked) ? picked : frame.first, place = states.indexOf(selected);
  const [lines, read] = sums[frame.sums[place]];
  paintBoard(frame, selected, read);
  fillPanel(frame, place, lines);
  [$("where").textContent, $("line").textContent, $("detail").textContent] = frame.words;
}

function pause() {
  timer = clearInterval(timer);
  $("play").textContent = "play";
}

function go(index) {
  pause();
  show(index);
}

function play(from) {
  go(from);
  $("play").textContent = "pause";
  timer = setInterval(() => (at < last ? show(at + 1) : pause()), FRAME_MS);
}

$("stage").onclick = (event) => {
  const { x, y } = new DOMPoint(event.x, event.y).matrixTransform($("stage").getScreenCTM().inverse());
  const distance = ([, [left, top, right, bottom]]) =>
    Math.hypot(Math.max(left - x, 0, x - right), Math.max(2 * top - y, 0, y - 2 * bottom));
  const states = layouts[frames[at].layout].map((panel) => panel.state);
  const held = boxes[frames[at].boxes].filter(([state]) => states.includes(state));
  if (held.length) {
    [[picked]] = held.sort((a, b) => distance(a) - distance(b));
    show(at);
  }
};

const actions = {
  back: () => go(at - 1),
  step: () => go(at + 1),
  play: () => (timer ? pause() : play(at < last ? at : 0)),
  finish: () => go(at < end ? end : last),
  rollout: () => play(end + 1),
  theme: () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme == "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  },
};
const keys = {
  ArrowLeft: actions.back, ArrowRight: actions.step, " ": actions.play,
  Home: () => go(0), End: actions.finish, r: actions.rollout,
};
for (const name in actions) $(name).onclick = actions[name];
onkeydown = (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
};
$("slider").oninput = () => go(Number($("slider").value));
$("slider").max = last;
$("rollout").disabled = end == last;
show(0);
