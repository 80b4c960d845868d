// The controls with which a curator decides.

const FILE_NAME = "decisions.jsonl";
const VERDICT_NAMES = { accept: "Accept", refuse: "Refuse" };
const DONE_NAMES = { accept: "Accepted", refuse: "Refused" };

/** The string that a change is about. */
function stringOf(row) {
  const version = row.versions.find((own) => own.label) ?? row.versions[0];
  row.string ??= mentionOf(version).trim().replace(/\s+/g, " ");
  return row.string;
}

class Reviewer {
  #byString = new Map(); // the rows in the filter

  constructor(browser, decisions) {
    this.browser = browser;
    this.decisions = decisions;
    Object.assign(browser.actions, {
      accept: () => this.#decideCurrent("accept"),
      refuse: () => this.#decideCurrent("refuse"),
      clear: () => this.#decideCurrent(null),
      "accept-string": () => this.#decideString("accept"),
      "refuse-string": () => this.#decideString("refuse"),
      undo: () => this.#undo(),
      save: () => this.#save(),
    });
    Object.assign(browser.keys, {
      a: "accept",
      r: "refuse",
      A: "accept-string",
      R: "refuse-string",
      c: "clear",
      u: "undo",
      s: "save",
    });
    browser.onFiltered = () => this.#onFiltered();
    browser.onDrawn = (item, row) => this.#addButtons(item, row);
    this.#listen();
    this.#refresh("");
  }

  #onFiltered() {
    const shown = this.browser.shown;
    this.#byString = Map.groupBy(shown, stringOf);
    for (const verdict of VERDICTS) {
      const button = byId(`${verdict}-all`);
      button.textContent = `${VERDICT_NAMES[verdict]} all ${formatted(shown.length)}`;
      button.ariaDisabled = !shown.length;
    }
  }

  #addButtons(item, row) {
    const buttons = item.querySelector(".buttons");
    buttons.prepend(...VERDICTS.map((verdict) => actionButton(verdict, VERDICT_NAMES[verdict])));
    const alike = this.#byString.get(stringOf(row)).length;
    if (alike > 1) {
      const all = VERDICTS.map((verdict) => actionButton(`${verdict}-string`, `${verdict} all`));
      buttons.append(element("div", "alike", `${formatted(alike)} of this string: `, ...all));
    }
    this.#showDecision(item, row);
  }

  #showDecision(item, row) {
    item.dataset.decision = row.decision ?? "";
    for (const verdict of VERDICTS) {
      const button = item.querySelector(`[data-action="${verdict}"]`);
      const isChosen = row.decision === verdict;
      button.ariaPressed = isChosen;
      button.textContent = (isChosen ? DONE_NAMES : VERDICT_NAMES)[verdict];
    }
  }

  /** Show the decisions as they now are, and say what was done. */
  #refresh(message) {
    const { decisions } = this;
    for (const item of document.querySelectorAll(".row")) {
      this.#showDecision(item, decisions.rows[item.dataset.row]);
    }
    const accepted = decisions.count("accept");
    const refused = decisions.count("refuse");
    const share = `${formatted(accepted + refused)} of ${formatted(decisions.rows.length)}`;
    const parts = `${formatted(accepted)} accepted, ${formatted(refused)} refused`;
    byId("progress").textContent = `${share} decided: ${parts}`;
    byId("progress-bar").value = accepted + refused;
    byId("undo").ariaDisabled = !decisions.canUndo;
    byId("unstored").hidden = decisions.isStored;
    byId("message").textContent = message;
  }

  #decide(rows, decision) {
    this.decisions.decide(rows, decision);
    const done = DONE_NAMES[decision] ?? "Cleared";
    this.#refresh(rows.length > 1 ? `${done} ${counted(rows.length, "change")}.` : "");
  }

  #decideCurrent(decision) {
    const { current, position } = this.browser;
    if (!current) return;
    this.#decide([current], decision);
    if (decision) this.browser.moveTo(position + 1);
  }

  #decideString(decision) {
    const { current, position, shown } = this.browser;
    if (!current) return;
    this.#decide(this.#byString.get(stringOf(current)), decision);
    this.browser.moveTo(shown.findIndex((row, index) => index > position && !row.decision));
  }

  #undo() {
    if (!this.decisions.canUndo) return;
    const rows = this.decisions.undo();
    this.#refresh("Undone.");
    this.browser.moveTo(this.browser.shown.indexOf(rows[0]));
  }

  #save() {
    const lines = this.decisions.lines();
    const link = element("a");
    link.href = URL.createObjectURL(new Blob([lines.join("")], { type: "application/jsonl" }));
    link.download = FILE_NAME;
    link.click();
    this.#refresh(`Saved ${counted(lines.length, "line")} as ${FILE_NAME}.`);
  }

  async #load(file) {
    let records;
    try {
      records = parseRecords(await file.text());
    } catch (error) {
      this.#refresh(`${file.name} was not loaded: ${error.message}.`);
      return;
    }
    const matched = this.decisions.load(records);
    const kept = this.decisions.kept.length;
    const others = kept ? ` Saving keeps ${counted(kept, "line")} on other changes.` : "";
    this.browser.refilter();
    this.#refresh(`Loaded ${counted(matched, "decision")}.${others}`);
  }

  #listen() {
    for (const verdict of VERDICTS) {
      const decideAll = () => this.#decide(this.browser.shown, verdict);
      byId(`${verdict}-all`).addEventListener("click", decideAll);
    }
    byId("undo").addEventListener("click", () => this.#undo());
    byId("save").addEventListener("click", () => this.#save());
    byId("load").addEventListener("click", () => byId("file").click());
    byId("file").addEventListener("change", async ({ target }) => {
      if (target.files.length) await this.#load(target.files[0]);
      target.value = "";
    });
    // Another tab with this page would otherwise overwrite what was decided here.
    addEventListener("storage", ({ key }) => {
      if (!key?.startsWith(this.decisions.storageKey)) return;
      this.decisions.restore();
      this.#refresh("");
    });
  }
}
