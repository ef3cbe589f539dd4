// Shows frames that are already drawn. A character is 1 unit wide and 2 high.
const $ = (id) => document.getElementById(id);
const bytes = Uint8Array.from(atob($("data").textContent), (char) => char.charCodeAt(0));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const { frames, end, pictures, rows, layouts, blocks, panelLeft } = await new Response(unpacked).json();

const BOLD = 1, DIM = 2, UNDERLINE = 4, REVERSE = 8, FRAME_MS = 300;
// Words, a run of one block, or any other character. \uffff is the second column of a wide one.
const PIECES = /[!-~]+(?: [!-~]+)*|([█▀▄▆])\1*|[^ ]\uffff?/gu;
const last = frames.length - 1;
let at = 0, picked = null, timer = null, shot;

function add(tag, attributes, text = "") {
  const element = document.createElementNS($("stage").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.textContent = text;
  $("stage").append(element);
}

function paintRun(text, style, left, y) {
  let [fill, paper] = [style >> 16, (style >> 8) & 255].map((role) => `var(--${role})`);
  if (style & REVERSE) [fill, paper] = [paper, fill];
  const columns = (part) => [...part].length;
  if (paper != "var(--0)") add("rect", { x: left, y, width: columns(text), height: 2, fill: paper });
  if (style & UNDERLINE) add("rect", { x: left, y: y + 1.75, width: columns(text), height: 0.13, fill });
  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    const x = left + columns(text.slice(0, index)), width = columns(piece);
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
  return left + columns(text);
}

function paint(picture, left) {
  pictures[picture].forEach((row, y) =>
    rows[row].reduce((x, [text, style]) => paintRun(text, style, x, 2 * y), left));
}

function show(index) {
  at = $("slider").value = Math.max(0, Math.min(index, last));
  const frame = frames[at];
  shot = (at <= end && frame.shots[picked]) || frame.shots[frame.first];
  $("stage").replaceChildren();
  paint(shot.board, 0);
  paint(shot.panel, panelLeft);
  for (const [state, [x, top, right, bottom]] of layouts[shot.boxes]) {
    const box = { x, y: 2 * top, width: right - x, height: 2 * (bottom - top) };
    if (state == shot.outlined[0]) add("rect", { ...box, class: "selected" });
    if (shot.outlined.includes(state, 1)) add("rect", { ...box, class: "read" });
  }
  for (const name of ["where", "line", "detail"]) $(name).textContent = frame[name];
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
  const held = layouts[shot.boxes].filter(([state]) => state in frames[at].shots);
  if (x < panelLeft && held.length) {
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
$("key").hidden = !shot.outlined.length;
