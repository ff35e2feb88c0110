// The bar at the foot: progress, whether edits have reached their files, and sheets out and in.

import { post, posting, request } from "./api.js";
import { sentence } from "./candidates.js";
import { bar, counted, dialog, download, el, fill, toast } from "./dom.js";
import { API } from "./review-typing.js";
import { remember } from "./storage.js";

export class StatusBar {
  constructor(typing, list) {
    this.list = list;
    this.progress = el("span.row.figure");
    this.state = el("span.delivery", { role: "status" });
    const rename = (event) => remember("reviewer", (typing.reviewer = event.target.value.trim()));
    const name = el("input", {
      value: typing.reviewer,
      placeholder: "Your name",
      "aria-label": "Your name",
      maxlength: 100,
      size: 12,
      oninput: rename,
    });
    this.chooser = el("input", {
      type: "file",
      hidden: true,
      accept: ".xlsx,.xlf,.xliff,.sdlxliff,.csv,.tsv",
      onchange: () => this.#takeBack(),
    });
    this.node = el(
      "footer.row.status",
      this.progress,
      this.state,
      el("button.quiet.push", { onclick: () => this.#export() }, "Export"),
      el("button.quiet", { onclick: () => this.chooser.click() }, "Import"),
      this.chooser,
      name,
    );
  }

  show({ counts, waiting, files }) {
    const total = Object.values(counts).reduce((sum, count) => sum + count);
    const figures = [counts.approved, total].map((count) => count.toLocaleString("en"));
    fill(this.progress, bar(counts.approved / (total || 1)), `${figures.join(" of ")} approved`);
    this.list.showCounts(counts);
    const troubled = files.find(({ trouble }) => trouble);
    const absent = files.filter((file) => !file.is_here);
    if (troubled)
      this.#say(
        `${troubled.name} cannot be written, so its edits wait: ${troubled.trouble}`,
        "bad",
      );
    else if (waiting) this.#say(`Writing ${counted(waiting, "edit")}…`);
    else if (counts.held)
      this.#say(`${counted(counts.held, "segment")} with an edit held back`, "warn");
    else if (absent.length)
      this.#say(
        `${absent[0].name}${absent.length > 1 ? ` and ${absent.length - 1} more have` : " has"} no output in this checkout`,
        "warn",
      );
    else this.#say("Every edit is in its file");
  }

  showOffline() {
    this.#say("The server cannot be reached. Your typing is kept in this browser.", "bad");
  }

  #say(message, tone = "") {
    this.state.className = `delivery ${tone}`;
    if (this.state.textContent !== message) this.state.textContent = message;
  }

  async #export() {
    const button = (value, label) => el("button", { type: "submit", value }, label);
    const format = await dialog(
      "Export",
      el(
        "p",
        "The segments in the list go out for someone else to review. Import takes their work back.",
      ),
      el("div.row", button("xlsx", "Spreadsheet"), button("xlf", "XLIFF")),
      el("p", "The choices among candidates so far are ratings for `dragoman calibrate`."),
      el("div.row", button("choices", "Choices")),
    );
    if (!format) return;
    try {
      const isChoices = format === "choices";
      const response = await (isChoices
        ? request(`${API}/choices`)
        : request(`${API}/export`, posting({ ...this.list.query, format })));
      download(await response.blob(), isChoices ? "choices.jsonl" : `review.${format}`);
    } catch (error) {
      toast(sentence(error.message), "bad");
    }
  }

  async #takeBack() {
    const [file] = this.chooser.files;
    if (!file) return;
    const form = new FormData();
    form.set("file", file);
    this.chooser.value = "";
    try {
      const { summary, held, refused } = await post(`${API}/import`, form);
      const lines = (title, listed) =>
        listed.length > 0 && [
          el("h3.label", title),
          el(
            "ul",
            listed.map((line) => el("li", line)),
          ),
        ];
      const close = el("div.row", el("button.push", { type: "submit" }, "Close"));
      this.list.changed();
      await dialog(
        file.name,
        el("p", summary),
        lines("Held back, and first in the list", held),
        lines("Not taken", refused),
        close,
      );
    } catch (error) {
      toast(error.message, "bad");
    }
  }
}
