// The Rate tab: a rater's way through a study, one task at a time.

import { get, post } from "./api.js";
import { bar, counted, el, fill, stylesheet, toast } from "./dom.js";
import { kbd, shortcuts } from "./keys.js";
import { KINDS } from "./rate-kinds.js";
import { Stopwatch } from "./rate-stopwatch.js";
import { recall, remember } from "./storage.js";
import { languageName } from "./text.js";

const API = "api/v1/studies/current";

export async function mount(section) {
  const [study] = await Promise.all([get(API), stylesheet("rate.css")]);
  const session = new Session(section, study);
  const rater = session.rater();
  await (rater ? session.join(rater) : session.welcome());
}

class Session {
  constructor(section, study) {
    this.study = study;
    this.kind = KINDS[study.kind];
    this.view = section.appendChild(el("div.column.stack.rate"));
    // `{ task, draft, watch, form }` while a task is open.
    this.open = null;
    this.progress = null;
    this.isBusy = false;
    const isWorking = () => this.open && !this.open.watch.isPaused;
    const calm = (run) => (given) => this.isBusy || given?.repeat || run(given);
    shortcuts(section, [
      ...this.kind.keys.map(({ action, ...rest }) => ({
        ...rest,
        when: isWorking,
        run: (given) => this.isBusy || this.open.form[action](given),
      })),
      {
        keys: this.kind.sendKeys,
        label: "Save, and go on",
        // Enter on one of the page's other buttons is that button's.
        when: ({ target }) => isWorking() && !target.closest("a, button:not(.choice)"),
        run: calm(() => this.send()),
      },
      {
        keys: ["Alt+Z", "Backspace"],
        label: "Go back one task",
        when: () => this.canGoBack(),
        run: calm(() => this.back()),
      },
      {
        keys: "Escape",
        label: "Pause, or go on",
        when: () => this.open,
        run: calm(() => this.togglePause()),
      },
    ]);
    window.addEventListener("pagehide", () => this.keepDraft());
  }

  /** This window's rater, or else the last one in this browser. */
  rater() {
    return history.state?.[this.study.id] ?? recall(`rater.${this.study.id}`);
  }

  setRater(name) {
    history.replaceState({ [this.study.id]: name }, "");
    remember(`rater.${this.study.id}`, name);
  }

  welcome() {
    this.leaveTask();
    this.progress = null;
    this.setRater(null);
    const name = el("input", { required: true, maxlength: 60, autocomplete: "off", dir: "auto" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.attempt(() => this.join(name.value, { isTyped: true }));
    };
    const languages = `${languageName(this.study.source)} to ${languageName(this.study.target)}`;
    fill(
      this.view,
      el(
        "form.card.stack.welcome",
        { onsubmit },
        el("p.label", `${this.kind.name} · ${languages}`),
        el("h2", { dir: "auto" }, this.study.title || "Rate translations"),
        el("p", this.kind.instructions),
        el(
          "p.muted",
          "You are not told who made a translation. Each answer is saved as you give it, so stop when you like, and come back under the same name.",
        ),
        el("label.stack.field", "Your name", name),
        el("div.row", el("button.primary.push", { type: "submit" }, "Start ", kbd("Enter"))),
      ),
    );
    name.focus();
  }

  async join(name, { isTyped = false } = {}) {
    this.progress = await post(`${API}/raters`, { rater: name });
    const { rater, done } = this.progress;
    this.setRater(rater);
    if (isTyped && done) toast(`Welcome back, ${rater}: ${counted(done, "task")} done.`);
    await this.go(done);
  }

  async go(position) {
    const { rater, total } = this.progress;
    const task = position < total && (await post(`${API}/tasks`, { rater, position }));
    this.leaveTask();
    if (!task) return this.finish();
    const key = `draft.${this.study.id}.${rater}.${position}`;
    const { seconds = 0, ...draft } = recall(key) ?? task.answer ?? {};
    const watch = new Stopwatch(seconds);
    const changed = () => {
      this.keepDraft();
      next.disabled = !this.open.form.isComplete();
    };
    const form = this.kind.form({ task, draft, study: this.study, changed });
    const next = el(
      "button.primary.push",
      { onclick: () => this.send(), disabled: !form.isComplete() },
      "Next ",
      kbd(this.kind.sendKeys[0]),
    );
    const pause = el(
      "button.quiet",
      { onclick: () => this.togglePause() },
      "Pause ",
      kbd("Escape"),
    );
    const work = el(
      "div.stack.task",
      { tabindex: -1, "data-position": position },
      form.node,
      el("div.row", this.backButton(position), pause, next),
    );
    const resume = el(
      "button.primary",
      { onclick: () => this.togglePause() },
      "Go on ",
      kbd("Escape"),
    );
    const paused = el(
      "div.empty.stack",
      { hidden: true },
      el("p", "Paused. The clock has stopped."),
      el("p", resume),
    );
    this.open = { task, key, draft, watch, form, work, paused };
    fill(this.view, this.heading(position), work, paused);
    this.view.parentElement.scrollTo(0, 0);
    this.focus();
  }

  finish() {
    const { total } = this.progress;
    const thanks = el(
      "div.empty.stack",
      el("h2", "That was the last one. Thank you."),
      el("p", `Your ${counted(total, "answer")} ${total === 1 ? "is" : "are"} saved.`),
      el("p", this.backButton(total)),
    );
    fill(this.view, this.heading(total), thanks);
  }

  heading(position) {
    const { rater, done, total } = this.progress;
    return el(
      "header.row.progress",
      el("h2", { dir: "auto" }, this.study.title || this.kind.name),
      position < done && el("span.badge.warn", "Changing an earlier answer"),
      el(
        "span.push.muted.figure",
        { role: "status" },
        `${Math.min(position + 1, total)} of ${total}`,
      ),
      el(
        "button.quiet",
        { onclick: () => this.welcome(), title: "Rate under another name" },
        el("bdi", rater),
        " · Change",
      ),
      bar(done / total),
    );
  }

  backButton(position) {
    return el(
      "button.quiet",
      { onclick: () => this.back(), disabled: !position },
      "Back ",
      kbd(this.kind.backKey ?? "Backspace"),
    );
  }

  position() {
    return this.open?.task.position ?? this.progress?.total ?? 0;
  }

  canGoBack() {
    return this.position() > 0;
  }

  back() {
    return this.attempt(() => this.go(this.position() - 1));
  }

  send() {
    const { task, key, draft, watch, form } = this.open;
    if (!form.isComplete()) return toast(this.kind.incomplete);
    return this.attempt(async () => {
      const { rater } = this.progress;
      const answer = { ...draft, seconds: watch.seconds() };
      try {
        this.progress = await post(`${API}/answers`, {
          rater,
          position: task.position,
          answer,
          amending: Boolean(task.answer),
        });
      } catch (error) {
        if (error.status !== 409) throw error;
        // The draft is kept, and is shown to whoever goes back to this task.
        await this.join(rater);
        throw new Error(
          "That task was answered in another window. Go back to it to give your answer instead.",
        );
      }
      task.answer = answer;
      this.open.key = null;
      remember(key, null);
      await this.go(this.progress.done);
    });
  }

  /** One request at a time, so that a second key press cannot answer a task that is not yet seen. */
  async attempt(work) {
    if (this.isBusy) return;
    this.isBusy = this.view.ariaBusy = true;
    try {
      await work();
    } catch (error) {
      toast(
        error.status === 0 ? `${error.message} Your work is kept here: try again.` : error.message,
        "bad",
      );
    } finally {
      this.isBusy = this.view.ariaBusy = false;
    }
  }

  togglePause() {
    const { watch, work, paused } = this.open;
    watch.setPaused(!watch.isPaused);
    work.hidden = watch.isPaused;
    paused.hidden = !watch.isPaused;
    this.keepDraft();
    this.focus();
  }

  focus() {
    const { work } = this.open;
    (work.querySelector("textarea, input") ?? work).focus({ preventScroll: true });
  }

  keepDraft() {
    const { key, draft, watch } = this.open ?? {};
    if (key) remember(key, { ...draft, seconds: watch.seconds() });
  }

  leaveTask() {
    this.keepDraft();
    this.open?.watch.stop();
    this.open = null;
  }
}
