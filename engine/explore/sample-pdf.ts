// A PDF with what readers of PDFs look for: a title, several pages and lines, a table and an image. It is all ASCII.

const TABLE = [
  ["Kind", "Minutes", "Degrees"],
  ["Sencha", "2", "75"],
  ["Assam", "4", "95"],
  ["Mint", "6", "100"],
];

function textAt(left: number, bottom: number, text: string): string {
  return `BT /F1 12 Tf ${left} ${bottom} Td (${text}) Tj ET`;
}

function stream(content: string, keys = ""): string {
  return `<< ${keys}/Length ${content.length} >>\nstream\n${content}\nendstream`;
}

function page(contents: number): string {
  const resources = "<< /Font << /F1 7 0 R >> /XObject << /I1 8 0 R >> >>";
  return `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents ${contents} 0 R /Resources ${resources} >>`;
}

const OBJECTS = [
  "<< /Type /Catalog /Pages 2 0 R >>",
  "<< /Type /Pages /Kids [3 0 R 5 0 R] /Count 2 >>",
  page(4),
  stream(
    [
      textAt(20, 160, "Steep green tea for two minutes."),
      "q 40 0 0 20 20 100 cm /I1 Do Q",
      textAt(20, 60, "Serve it warm."),
    ].join("\n"),
  ),
  page(6),
  stream(
    TABLE.flatMap((cells, row) => cells.map((cell, column) => textAt(20 + 90 * column, 160 - 20 * row, cell))).join(
      "\n",
    ),
  ),
  "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  stream(
    "FF8800 0044CC>",
    "/Subtype /Image /Width 2 /Height 1 /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /ASCIIHexDecode ",
  ),
  "<< /Title (Tea) /Subject (How to steep it) >>",
];

/** The first object is the catalog, and the last holds the title. */
function pdfOf(objects: string[]): string {
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `<< /Size ${objects.length + 1} /Root 1 0 R /Info ${objects.length} 0 R >>`;
  return `${body}${table}trailer\n${trailer}\nstartxref\n${body.length}\n%%EOF\n`;
}

export const SAMPLE_PDF = pdfOf(OBJECTS);
