// The list of rows. The address holds the view, so that Back, a reload and a link all restore it.

const PAGE_ROWS = 50;
const ADDRESS_DELAY_MS = 150; // browsers refuse to change the address as fast as a held key repeats

class Browser {
  /** What a row's buttons and the keys do, by name. A review adds its own. */
  actions = {
    open: () => this.openDocument(),
    next: () => this.moveTo(this.position + 1),
    previous: () => this.moveTo(this.position - 1),
    search: () => this.form.elements.text.focus(),
  };
  keys = { j: "next", k: "previous", o: "open", "/": "search" };
  /** A review's hooks: after the rows are filtered, and after one is drawn. */
  onFiltered = () => {};
  onDrawn = () => {};

  form = byId("filters");
  dialog = byId("document");
  view = {};
  shown = [];
  position = 0; // of the current row, among those shown
  #filter = null; // as last applied, so that a row stays in the list when it is decided
  #firstDrawn = null;
  #isTyping = false;
  #addressTimer = null;

  constructor(rows) {
    this.rows = rows;
    fillMenus(this.form, rows);
    this.#listen();
  }

  get current() {
    return this.shown[this.position];
  }

  /** Show the view that the address holds. */
  followAddress() {
    clearTimeout(this.#addressTimer);
    this.view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    this.show();
  }

  /** Make the page agree with the view. */
  show() {
    const { row, open, ...filter } = this.view;
    for (const control of this.form.elements) {
      const value = filter[control.name] ?? "";
      if (control.value !== value) control.value = value;
    }
    if (JSON.stringify(filter) !== this.#filter) {
      this.#filter = JSON.stringify(filter);
      this.shown = rowsIn(filter, this.rows);
      this.#firstDrawn = null;
      this.onFiltered();
    }
    this.position = Math.max(this.shown.indexOf(this.rows[row - 1]), 0);
    this.#drawList();
    this.#drawDialog(Boolean(open && this.current?.versions[0].layer.name));
  }

  /** Apply the filters again, to rows that have changed. */
  refilter() {
    this.#filter = null;
    this.show();
  }

  /** Make a row the current one, and bring it into view. */
  moveTo(position, { isStep = false } = {}) {
    if (!this.shown[position]) return;
    this.#go({ row: this.shown[position].id + 1 }, isStep);
    this.reveal();
  }

  /** Focus the current row, unless a document covers it. */
  reveal(block = "nearest") {
    if (this.dialog.open) return;
    const item = byId("rows").querySelector(".current");
    item?.focus({ preventScroll: true });
    item?.scrollIntoView({ block });
  }

  openDocument() {
    if (this.current) this.#go({ row: this.current.id + 1, open: "document" }, !this.dialog.open);
  }

  /** Change the view. Back undoes a step, and passes over any other change. */
  #go(changes, isStep) {
    const entries = Object.entries({ ...this.view, ...changes }).filter(([, value]) => value);
    const address = () => `#${new URLSearchParams(this.view)}`;
    const update = () => history.replaceState(null, "", address());
    clearTimeout(this.#addressTimer);
    if (isStep) update();
    this.view = Object.fromEntries(entries);
    if (isStep) history.pushState(null, "", address());
    else this.#addressTimer = setTimeout(update, ADDRESS_DELAY_MS);
    this.show();
  }

  #item(tag, row) {
    const item = element(tag, "row", element("div", "content", ...rowContent(row, this.view)));
    const buttons = element("div", "buttons");
    const hasDocument = tag === "li" && row.versions[0].layer.name;
    if (hasDocument) buttons.append(actionButton("open", "Document"));
    item.append(buttons);
    item.dataset.row = row.id;
    this.onDrawn(item, row);
    return item;
  }

  #drawList() {
    const first = this.position - (this.position % PAGE_ROWS);
    const last = Math.min(first + PAGE_ROWS, this.shown.length);
    const list = byId("rows");
    if (first !== this.#firstDrawn) {
      this.#firstDrawn = first;
      list.replaceChildren(...this.shown.slice(first, last).map((row) => this.#item("li", row)));
      const [from, to, total] = [first + 1, last, this.shown.length].map(formatted);
      byId("status").textContent = last ? `${from} to ${to} of ${total}` : "Nothing to show";
      byId("previous").ariaDisabled = first === 0;
      byId("next").ariaDisabled = last === this.shown.length;
    }
    [...list.children].forEach((item, index) => {
      const isCurrent = first + index === this.position;
      item.classList.toggle("current", isCurrent);
      item.tabIndex = isCurrent ? 0 : -1;
    });
  }

  #drawDialog(isOpen) {
    if (isOpen) {
      if (!this.dialog.open) this.dialog.showModal();
      byId("document-row").replaceChildren(this.#item("div", this.current));
      showDocument(this.current);
    } else if (this.dialog.open) {
      this.dialog.close();
      this.reveal();
    }
  }

  #onFilterInput({ target }) {
    const isTyping = target.name === "text";
    this.#go({ [target.name]: target.value, row: "" }, !(isTyping && this.#isTyping));
    this.#isTyping = isTyping;
  }

  #onRowClick({ target }) {
    const item = target.closest(".row");
    if (!item) return;
    this.#go({ row: Number(item.dataset.row) + 1 }, false);
    const isSelecting = !getSelection().isCollapsed;
    const opens = target.closest(".version") && !isSelecting;
    const action = target.closest("button")?.dataset.action ?? (opens ? "open" : null);
    this.actions[action]?.();
  }

  #onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input[type=search], select")) return;
    const onRow = { ArrowDown: "next", ArrowUp: "previous", Enter: "open" };
    const action = this.keys[key] ?? (target.matches("li.row") ? onRow[key] : null);
    if (!action) return;
    event.preventDefault();
    this.actions[action]();
  }

  #listen() {
    const turnPage = (pages) => this.moveTo(this.#firstDrawn + pages * PAGE_ROWS, { isStep: true });
    byId("previous").addEventListener("click", () => turnPage(-1));
    byId("next").addEventListener("click", () => turnPage(1));
    byId("rows").addEventListener("click", (event) => this.#onRowClick(event));
    byId("document-row").addEventListener("click", ({ target }) => {
      this.actions[target.dataset.action]?.();
    });
    this.form.addEventListener("input", (event) => this.#onFilterInput(event));
    this.form.addEventListener("focusout", () => (this.#isTyping = false));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.reveal();
    });
    const close = (event) => {
      event.preventDefault();
      this.#go({ open: "" }, false);
    };
    this.dialog.addEventListener("cancel", close);
    byId("close").addEventListener("click", close);
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("popstate", () => this.followAddress());
    addEventListener("pageshow", () => this.show());
  }
}
