async function start() {
  const data = await inflate(byId("data").textContent);
  const rows = unpackRows(data);
  const browser = new Browser(rows);
  if (data.review) {
    const key = byId("data").dataset.key;
    new Reviewer(browser, new Decisions(rows, { key, ...data.review }));
  }
  browser.followAddress();
  // A link to the section would replace the view in the address.
  byId("skip").addEventListener("click", (event) => {
    event.preventDefault();
    byId("browser").focus();
  });
  byId("browser").ariaBusy = false;
  if (location.hash) browser.reveal("center");
}

start().catch((error) => {
  byId("status").textContent = "The list cannot be shown. It needs a browser of 2024 or later.";
  throw error;
});
