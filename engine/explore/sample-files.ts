import type { FileType } from "../guess/file-types.js";
import { SAMPLE_PDF } from "./sample-pdf.js";
import { zipOf } from "./zip.js";

const JAVASCRIPT = `export function area(width, height) {
  return width * height;
}

export function volume(width, height, depth) {
  const unused = 1;
  return area(width, height) * depth;
}
`;

const TYPESCRIPT = `export interface Box {
  width: number;
  height: number;
}

export function area(box: Box): number {
  return box.width * box.height;
}

export function volume(box: Box, depth: number): number {
  return area(box) * depth;
}
`;

const PYTHON = `import os


def area(width, height):
    return width * height


def volume(width, height, depth):
    return area(width, height) * depth
`;

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP438EAAAQRAYhxoDirAAAAAElFTkSuQmCC";

const OOXML = "http://schemas.openxmlformats.org";
const OFFICE_TYPE = "application/vnd.openxmlformats-officedocument";

function relationship(type: string, target: string): string {
  const one = `<Relationship Id="r1" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${one}</Relationships>`;
}

/** An Office file of these parts, each with its content type. The first is the main one. */
function officeFile(parts: Record<string, [type: string, xml: string]>, more: Record<string, string> = {}): Buffer {
  const entries = Object.entries(parts);
  const types = [
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    ...entries.map(([path, [type]]) => `<Override PartName="/${path}" ContentType="${OFFICE_TYPE}.${type}+xml"/>`),
  ];
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${OOXML}/package/2006/content-types">${types.join("")}</Types>`,
    "_rels/.rels": relationship("officeDocument", entries[0]?.[0] ?? ""),
    ...Object.fromEntries(entries.map(([path, [, xml]]) => [path, xml])),
    ...more,
  });
}

const SHEET_ROWS = [
  ["name", "size"],
  ["Alpha", 3],
  ["beta", 10],
].map((cells, index) => {
  const written = cells.map((cell, column) => {
    const content = typeof cell === "number" ? `><v>${cell}</v>` : ` t="inlineStr"><is><t>${cell}</t></is>`;
    return `<c r="${"AB"[column]}${index + 1}"${content}</c>`;
  });
  return `<row r="${index + 1}">${written.join("")}</row>`;
});

const WORKBOOK = officeFile(
  {
    "xl/workbook.xml": [
      "spreadsheetml.sheet.main",
      `<workbook xmlns="${OOXML}/spreadsheetml/2006/main" xmlns:r="${OOXML}/officeDocument/2006/relationships"><sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/></sheets></workbook>`,
    ],
    "xl/worksheets/sheet1.xml": [
      "spreadsheetml.worksheet",
      `<worksheet xmlns="${OOXML}/spreadsheetml/2006/main"><dimension ref="A1:B3"/><sheetData>${SHEET_ROWS.join("")}</sheetData></worksheet>`,
    ],
  },
  { "xl/_rels/workbook.xml.rels": relationship("worksheet", "worksheets/sheet1.xml") },
);

const DOCUMENT = officeFile({
  "word/document.xml": [
    "wordprocessingml.document.main",
    `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>Steep green tea.</w:t></w:r></w:p></w:body></w:document>`,
  ],
});

/** What a tool is given when the project has no file of the type that it asks for. */
export const SAMPLE_FILES: Partial<Record<FileType, [name: string, content: string | Buffer]>> = {
  javascript: ["shapes.js", JAVASCRIPT],
  typescript: ["boxes.ts", TYPESCRIPT],
  python: ["shapes.py", PYTHON],
  markdown: ["tea.md", "# Tea\n\nSteep green tea for two minutes.\n\n## Kinds\n\n- Sencha\n- Matcha\n"],
  csv: ["sizes.csv", "name,size\nAlpha,3\nbeta,10\nÉmile,3\n"],
  json: ["sizes.json", '[{"name":"Alpha","size":3},{"name":"beta","size":10}]\n'],
  yaml: ["sizes.yaml", "name: Alpha\nsizes:\n  - 3\n  - 10\n"],
  xml: ["sizes.xml", '<?xml version="1.0"?>\n<sizes><size name="Alpha">3</size></sizes>\n'],
  html: ["tea.html", "<!doctype html>\n<title>Tea</title>\n<h1>Tea</h1>\n<p>Steep it for two minutes.</p>\n"],
  css: ["tea.css", "h1 {\n  color: #ff8800;\n}\n"],
  pdf: ["tea.pdf", SAMPLE_PDF],
  image: ["pixel.png", Buffer.from(PIXEL, "base64")],
  spreadsheet: ["sizes.xlsx", WORKBOOK],
  document: ["tea.docx", DOCUMENT],
  archive: ["tea.zip", zipOf({ "tea.txt": "Steep green tea.\n" })],
  text: ["tea.txt", "Steep green tea\nfor two minutes.\n"],
};

/** For a server that searches files and cannot write any. Case, whole words, depth, dots and a limit each change a result. */
export const FILES_TO_SEARCH: Record<string, string> = {
  "Tea.md":
    "# Tea\n\nGreen tea is steeped briefly.\nA teapot holds four cups.\n\nBlack TEA takes longer.\nSo does herbal tea.\n",
  "green tea.md": "---\ntags: [tea]\n---\nSencha is a green tea. See [[Tea]]. #green\n",
  "prices.txt": "tea 3.50\nteapot 20\ncups 4\n",
  "shops/Oslo tea.md": "Green tea and cups, by the harbour.\n",
  ".tea.md": "A hidden note on green tea.\n",
};

/** Each is in those files, and two of them in their names. */
export const WORDS_TO_SEARCH = ["tea", "Tea", "TEA", "green", "cups", "te.", "green tea"];
