// Builds the application into dist/, and the report as the one file dist/report.html.
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { build } from "vite";

const placeholder = "ASSAY_REPORT_DATA";
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

async function buildReport() {
  const { output } = await build({
    build: {
      write: false,
      cssCodeSplit: false,
      rollupOptions: { input: "src/report/main.tsx", output: { format: "iife" } },
    },
  });
  // These would change where the browser takes the script element to end.
  const script = output.find((file) => file.isEntry).code.replace(/<(?=\/?script|!--)/gi, "\\x3C");
  const style = output.find((file) => file.fileName.endsWith(".css")).source;
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const page = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="assay-data">${placeholder}</script>
<script>${script}</script>
</body>
</html>
`;
  if (page.split(placeholder).length !== 2) throw new Error(`${placeholder} must occur once`);
  await writeFile("dist/report.html", page);
}

await build();
await buildReport();
