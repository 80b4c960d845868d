// The decisions made so far. Each is a row's `decision`, and the browser's storage has a copy.

const STORED_AS = { accept: "a", refuse: "r" };
const PLACE_KEYS = ["path", "line", "column"];

class Decisions {
  kept = []; // the loaded records that match no row
  isStored = true;
  #steps = [];
  #storedKept = null; // so that a key press need not write them again

  constructor(rows, { key, earlier, contextBytes }) {
    this.rows = rows;
    this.storageKey = `annonorm ${key}`;
    this.contextBytes = contextBytes;
    for (const row of rows) row.decision = row.record.decision;
    if (earlier.length) this.#merge(earlier);
    this.restore();
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  count(decision) {
    return this.rows.reduce((total, row) => total + (row.decision === decision), 0);
  }

  /** Give some rows a decision, or null for none, as one step. */
  decide(rows, decision) {
    const changing = rows.filter((row) => row.decision !== decision);
    if (!changing.length) return;
    this.#remember(changing);
    for (const row of changing) row.decision = decision;
    this.#store();
  }

  /** Take in a file's records as one step, and return how many decisions found their rows. */
  load(records) {
    this.#remember(this.rows);
    const matched = this.#merge(records);
    this.#store();
    return matched;
  }

  /** Take back the last step, and return its rows. */
  undo() {
    const { rows, decisions, kept } = this.#steps.pop();
    rows.forEach((row, index) => (row.decision = decisions[index]));
    this.kept = kept;
    this.#store();
    return rows;
  }

  /** The lines of the decisions file. */
  lines() {
    const decided = this.rows.filter((row) => row.decision);
    const records = decided.map((row) => recordOf(row, this.contextBytes));
    return [...this.kept, ...records].map((record) => `${jsonText(record)}\n`);
  }

  /** Take the decisions from the browser's storage, if it has any for this page. */
  restore() {
    try {
      const letters = localStorage.getItem(this.storageKey);
      if (letters?.length !== this.rows.length) return;
      const verdictOf = (letter) => VERDICTS.find((verdict) => STORED_AS[verdict] === letter);
      this.rows.forEach((row, index) => (row.decision = verdictOf(letters[index]) ?? null));
      this.kept = JSON.parse(localStorage.getItem(`${this.storageKey} kept`)) ?? this.kept;
      this.#storedKept = this.kept;
    } catch {
      this.isStored = false;
    }
  }

  #store() {
    try {
      const letters = this.rows.map((row) => STORED_AS[row.decision] ?? "-");
      localStorage.setItem(this.storageKey, letters.join(""));
      if (this.kept !== this.#storedKept) {
        localStorage.setItem(`${this.storageKey} kept`, JSON.stringify(this.kept));
        this.#storedKept = this.kept;
      }
      this.isStored = true;
    } catch {
      this.isStored = false;
    }
  }

  #remember(rows) {
    this.#steps.push({ rows, decisions: rows.map((row) => row.decision), kept: this.kept });
  }

  #merge(records) {
    const keyOf = (row) => changeKey(row.record, row.versions[0].layer.passage);
    const free = Map.groupBy(this.rows, keyOf);
    const strangers = [];
    let matched = 0;
    for (const record of records) {
      const twins = free.get(changeKey(record));
      if (!twins) {
        strangers.push(record);
      } else if (record.decision) {
        // Equal changes in copies of a document are told apart by their places.
        const isAtPlace = (row) => PLACE_KEYS.every((key) => row.record[key] === record[key]);
        const index = Math.max(twins.findIndex(isAtPlace), 0);
        const row = twins.length > 1 ? twins.splice(index, 1)[0] : twins[0];
        row.decision = record.decision;
        matched += 1;
      }
    }
    this.#keep(strangers);
    return matched;
  }

  /** Add records to those kept. A new decision on a change replaces the old one. */
  #keep(records) {
    const decided = new Set(records.filter((own) => own.decision).map((own) => changeKey(own)));
    const older = this.kept.filter((own) => !decided.has(changeKey(own)));
    const known = new Set(older.map((own) => changeKey(own)));
    this.kept = [...older, ...records.filter((own) => !known.has(changeKey(own)))];
  }
}
