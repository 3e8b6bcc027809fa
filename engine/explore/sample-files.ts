import type { FileType } from "../guess/file-types.js";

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

function pdfOf(text: string): string {
  const stream = `BT /F1 12 Tf 20 50 Td (${text}) Tj ET`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
    `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}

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
  pdf: ["tea.pdf", pdfOf("Steep green tea for two minutes.")],
  image: ["pixel.png", Buffer.from(PIXEL, "base64")],
  text: ["tea.txt", "Steep green tea\nfor two minutes.\n"],
};
