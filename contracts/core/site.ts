// The small site that the sandbox serves for URL arguments. Recordings hold its address and its text, so neither may change.

export const SITE = { host: "127.0.0.1", port: 18_427 };
export const SITE_ORIGIN = `http://${SITE.host}:${SITE.port}`;

/** Two fields of the first page's form: how to find each, what an outline of the page calls it, and what it takes. */
export const SITE_FIELDS = {
  text: { selector: "#name", role: /textbox|input/i, values: [] },
  choice: { selector: "#fruit", role: /combobox|select/i, values: ["beta"] },
};

function page(title: string, body: string): string {
  // With an icon of its own, a browser does not ask for one at a moment of its choosing.
  return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>${title}</title><link rel="icon" href="data:,"></head>
<body>
<h1>${title}</h1>
${body}
</body>
</html>
`;
}

export const SITE_PAGES: ReadonlyMap<string, string> = new Map([
  [
    "/",
    page(
      "Alpha Garden",
      `<p>The garden grows <strong>apples</strong>, pears &amp; crème plums. <a href="/about">About the garden</a></p>
<form action="/thanks">
<label>Name <input id="name" name="name"></label>
<label>Fruit <select id="fruit" name="fruit"><option>alpha</option><option>beta</option></select></label>
<label><input id="gift" name="gift" type="checkbox"> Gift</label>
<button id="send">Send</button>
</form>
<script>console.log("The page is ready"); ondragover = ondrop = (event) => event.preventDefault()</script>`,
    ),
  ],
  [
    "/about",
    page(
      "About the garden",
      `<p>It was planted in rows, and each row holds one kind of tree. <a href="/">Home</a></p>
<ul><li>Apples</li><li>Pears</li></ul>
<table><tr><th>Row</th><th>Trees</th></tr><tr><td>North</td><td>12</td></tr></table>
<button id="ask" onclick="confirm('Go on?')">Ask</button>
<label>Photo <input id="photo" type="file"></label>`,
    ),
  ],
  ["/thanks", page("Thank you", '<p>Your order was sent. <a href="/">Home</a></p>')],
]);
