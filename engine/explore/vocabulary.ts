// Few values, so that calls collide. They differ in case, share beginnings, and sort differently in bytes and by locale.

export const NAMES = ["Alpha", "beta", "Gamma Ray", "alpha", "Émile", "Alpha Two", "zürich", "Omega", "delta", "東京"];

export const SLUGS = ["alpha", "beta", "gamma", "alpha-two", "omega", "delta"];

export const NUMBERED = Array.from({ length: 30 }, (_, index) => `item${index + 1}`);

export const LABELS = ["work", "Person", "urgent", "work/plans", "idea", "Work", "café"];

export const SENTENCES = [
  "Likes green tea",
  "Fix the Login page",
  "speaks Français",
  "Plan the trip to Oslo",
  "fix slow search",
  "Met Alpha at noon",
  "Review the quarterly budget with the whole team",
];

export const TEXTS = [
  "first line\nSecond Line\nthird line\nfourth line\nlast line",
  "# Plan\n\nSee [[Alpha]] and [the notes](notes.md).\n\n- buy tea #work\n- call Émile #idea\n",
  "function main() {\n  if (ready) {\n    start();\n  }\n  start();\n}\n",
  "---\ntags: [work, urgent]\ntitle: Tea\n---\nGreen tea, then more green tea. #work/plans\n",
  "one\r\ntwo\r\nthree\r\n",
];

/** What a replacement pattern, an escape, a query or a URL treats in a way of its own. */
export const MARKS = ["$$", "$&", "\\", '"', "'", "%", "#", "?"];

/** One text with every mark, so that a single write and read show whether any is mishandled. */
export const MARKED_TEXT = String.raw`Costs $$5 or $& $1, "a" it's C:\new\1 50% %20 #2 <b> why?`;

/** What trimming, cutting, escaping and a test for emptiness treat differently. */
export const AWKWARD_TEXTS = ["", "  padded  ", ...MARKS];

export const LONG_TEXT = Array.from(
  { length: 30 },
  (_, index) => `Row ${index + 1} of a text that runs past 1 KiB`,
).join("\n");

/** Whether a text is one of ours that has marks, or an ordinary value with a mark at its end. */
export function isAwkward(text: string): boolean {
  return text.includes("Costs $") || MARKS.some((mark) => text.replace(/\.\w{1,4}$/, "").endsWith(mark));
}

export const FILES = [
  "Alpha.md",
  "notes.md",
  "beta.txt",
  "Émile notes.md",
  "docs/guide.md",
  "docs/notes.md",
  "docs/deep/plan.txt",
  "Archive/old.md",
  ".hidden.txt",
  "Photo.PNG",
  "sound.mp3",
];

export const FOLDERS = ["docs", "docs/deep", "Archive", "src/lib"];

export const GLOBS = ["*", "**/*", "*.md", "**/*.md", "**/*.txt", "docs", "docs/**", "deep", "notes*"];

/** Long past or far ahead, so that none of them falls due. */
export const DATES = ["2020-01-15", "2020-03-01", "2021-12-31", "2099-06-30"];

/** Several on one day, so that periods overlap and touch. */
export const DATE_TIMES = [
  ...DATES.map((date) => `${date}T09:30:00Z`),
  ...["10:30", "12:00", "15:00"].map((time) => `2099-06-30T${time}:00Z`),
];

/** For a slot whose key, description or refusals ask for one of these forms. */
export const FORMS = {
  month: ["2020-01", "2020-03", "2099-06"],
  time: ["09:30", "10:30", "15:00", "09:30:00Z"],
  zone: ["UTC", "Europe/Oslo", "Asia/Tokyo"],
  code: ["USD", "EUR", "ABC", "eur"],
  colour: ["#ff8800", "#0A0B0C", "#5bc0de", "#8a2be2", "red"],
  json: ['{"name":"Alpha","tags":["work","idea"],"size":3}', '[{"name":"beta","size":1},{"name":"Émile"}]', "{}"],
  csv: ["name,size\nAlpha,3\nbeta,10\nÉmile,3\n", 'name,note\r\ndelta,"tea, green"\r\nOmega,\r\n'],
  commas: ["work,urgent", "idea, Work", "work"],
  version: ["1.2.3", "1.10.0", "2.0.0-beta.1"],
  expression: ["2 + 3 * 4", "(7 - 10) / 2", "2 ^ 3 - 1"],
  branch: ["main", "feature/login", "fix-search"],
  commit: ["HEAD", "3f786850e387550fdab836ed7e6dc881de23001b"],
  person: ["Alpha Beta", "Émile", "Omega"],
  identifier: ["alpha", "beta_two", "Gamma"],
  city: ["Oslo", "Zürich", "New York", "東京"],
  country: ["NO", "US", "Japan"],
  language: ["en", "fr", "en-US"],
  programmingLanguage: ["javascript", "typescript", "python"],
  phone: ["+12025550142", "+12025550187"],
  mimeType: ["text/plain", "application/json", "image/png"],
  extension: [".md", "txt"],
  sheet: ["Sheet1", "Budget"],
  cells: ["A1:B3", "A1:A1", "B2"],
  selector: ["h1", "a", "input", "button", "body"],
  httpMethod: ["GET", "POST", "get", "DELETE"],
  keyboardKey: ["a", "Tab", "ArrowDown"],
  program: ["1 + 2", "() => 1 + 2", "print(1 + 2)", "function add(a, b) {\n  return a + b;\n}\n"],
};

/** For a shell in the sandbox. */
export const COMMANDS = ["echo alpha", "echo beta | wc -c", "echo gamma; exit 3"];

/** Most keep running and answer what they are sent, since other tools need a live process. */
export const BACKGROUND_COMMANDS = ["echo ready; cat", "echo waiting; cat -n", "echo gamma; exit 3"];

export const NUMBERS = {
  latitude: [59.91, 40.71, -33.87],
  longitude: [10.75, -74.01, 151.21],
  year: [2020, 2021, 2099],
  pixels: [800, 600],
};
