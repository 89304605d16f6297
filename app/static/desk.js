// The labelling desk. Each answer goes out with the ticket of the item on the screen, and the screen changes only
// when the server says that the answer is on its disk.

const READING_MS = 400; // nobody has read an item sooner, so such a press was meant for the one before
const BURST_MS = 100; // presses closer than this are one accident
const TYPING_MS = 700; // after a key that means nothing here, the next is probably part of a word
const PATIENCE_MS = 20_000;
const COMMANDS = { s: "skip", u: "undo", n: "note", m: "render", e: "expand", ArrowLeft: "back", ArrowRight: "forward", Escape: "resume" };

class Desk extends DeskScreen {
  constructor(root, options, openPage) {
    super();
    Object.assign(this, { root, options, openPage, typed: "", drawnAt: 0, pressedAt: 0, strayAt: 0, sharing: [], recent: [] });
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.listening = new AbortController();
    document.addEventListener("keydown", (event) => this.pressed(event), { signal: this.listening.signal });
    for (const tool of root.querySelectorAll("[data-do]")) tool.onclick = (event) => event.detail < 2 && this[tool.dataset.do]();
    this.parts.note.oninput = () => sessionStorage.setItem("note", JSON.stringify([this.card?.ticket.token, this.parts.note.value]));
    this.parts.item.addEventListener("toggle", () => this.hintAtMore(), { capture: true, signal: this.listening.signal });
    this.parts.item.onscroll = () => this.hintAtMore();
    this.parts.who.textContent = options.annotator;
    this.rendered = localStorage.getItem("rendered") === "true";
    const kept = sessionStorage.getItem("rubric");
    this.open(options.choices.includes(kept) ? kept : options.choices[0]);
  }

  async open(rubric) {
    if (this.busy) return;
    const before = this.rubrics;
    this.rubrics = [rubric, ...JSON.parse(sessionStorage.getItem(`along ${rubric}`) ?? "[]")];
    await this.send({ action: "open" });
    if (this.parts.error.hidden) sessionStorage.setItem("rubric", rubric);
    else this.rubrics = before ?? this.rubrics;
  }

  pressed(event) {
    const { key, target } = event;
    if (target === this.parts.note && !event.isComposing && (key === "Escape" || (key === "Enter" && !event.shiftKey))) {
      event.preventDefault();
      return this.parts.item.focus();
    }
    const elsewhere = target.closest?.("input, textarea, select, [role=dialog], [role=menu], [role=listbox]");
    if (elsewhere || !this.root.isConnected || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat) return target.closest?.("button") && event.preventDefault();
    const command = COMMANDS[key.length === 1 ? key.toLowerCase() : key];
    const isAnswer = /^[\d-]$/.test(key) || (key === "Enter" && this.typed);
    if (key.length === 1 && key !== " " && (!(command || isAnswer) || (key !== "n" && this.within(this.strayAt, TYPING_MS)))) {
      this.strayAt = Date.now();
      return this.say("muted", "To write a note, press N first.");
    }
    if (!command && !isAnswer) return;
    event.preventDefault();
    if (command) this[command]();
    else if (this.card) this.type(key);
  }

  // On a scale with both 1 and 10, "1" waits for a 0 or for Enter.
  type(key) {
    const { answers } = this.card;
    const starting = (typed) => answers.filter((answer) => answer.key.startsWith(typed));
    const typed = key === "Enter" ? this.typed : starting(this.typed + key).length ? this.typed + key : key;
    const exact = answers.find((answer) => answer.key === typed);
    const continues = this.typed && typed !== key;
    this.typed = "";
    if (exact && (key === "Enter" || starting(typed).length === 1)) return (continues || this.isMeant()) && this.save(exact.value);
    if (!starting(typed).length || !this.isMeant()) return;
    this.typed = typed;
    this.say("muted", exact ? `Press Enter for ${typed}, or type the next digit.` : `${typed}…`);
  }

  within(moment, ms) {
    return Math.abs(Date.now() - moment) < ms;
  }

  isMeant() {
    const hasty = this.busy || this.within(this.drawnAt, READING_MS) || this.within(this.pressedAt, BURST_MS);
    this.pressedAt = Date.now();
    if (hasty) blink(this.parts.answers);
    return !hasty;
  }

  answer(value) {
    if (this.card && this.isMeant()) this.save(value);
  }

  save(answer) {
    const { rubric, ticket } = this.card;
    this.send({ action: "answer", about: rubric, ticket, answer, note: this.parts.note.value.toWellFormed() });
  }

  skip() {
    this.answer("skip");
  }

  undo() {
    const last = this.recent[Math.max(this.place(), 0)];
    if (last && this.isMeant()) this.send({ action: "undo", about: last.rubric, label: last.label });
  }

  note() {
    this.parts.note.focus();
  }

  render() {
    if (this.busy || !this.card) return;
    localStorage.setItem("rendered", (this.rendered = !this.rendered));
    this.send({ action: "redraw", about: this.card.rubric, ticket: this.card.ticket });
  }

  expand() {
    const folds = [...this.parts.item.querySelectorAll("details")];
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
  }

  place() {
    return this.recent.findIndex((entry) => entry.label === this.card?.ticket.revises);
  }

  revisit(entry) {
    if (entry) this.send({ action: "revisit", about: entry.rubric, label: entry.label });
  }

  back() {
    this.revisit(this.recent[this.place() + 1]);
  }

  forward() {
    if (this.place() > 0) this.revisit(this.recent[this.place() - 1]);
    else this.resume();
  }

  resume() {
    this.typed = "";
    if (!this.card || this.card.ticket.revises) this.send({ action: "next" });
  }

  toggle(rubric) {
    if (this.busy) return;
    const [main, ...along] = this.rubrics;
    this.rubrics = [main, ...(along.includes(rubric) ? along.filter((name) => name !== rubric) : [...along, rubric])];
    sessionStorage.setItem(`along ${main}`, JSON.stringify(this.rubrics.slice(1)));
    this.send({ action: "next" });
  }

  async send(press) {
    if (this.busy) return;
    this.root.ariaBusy = this.busy = true;
    const { url, annotator, first = [] } = this.options;
    const body = JSON.stringify({ ...press, rubrics: this.rubrics, annotator, first, rendered: this.rendered });
    let reply;
    try {
      const response = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) });
      const isJson = response.headers.get("content-type") === "application/json";
      reply = isJson ? await response.json() : { error: await response.text() };
    } catch {
      reply = { error: "The app is not answering. Is it still running?" };
    }
    if (this.listening.signal.aborted) return; // another desk has the screen now
    this.parts.error.hidden = !("error" in reply);
    await ("error" in reply ? this.fail(press, reply.error) : this.draw(reply));
    this.root.ariaBusy = this.busy = false;
  }

  fail(press, why) {
    this.parts.error.textContent = press.action === "answer" ? `Not saved. ${why} Answer again to retry.` : why;
    this.say("", "");
  }
}

// Streamlit calls this when it mounts the component, and again whenever it reruns the page.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".desk");
  root.desk?.listening.abort();
  const desk = (root.desk = new Desk(root, data, (page) => setTriggerValue("page", page)));
  return () => desk.listening.abort();
}
