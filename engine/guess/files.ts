// What a file or folder holds, by its name alone.

const PACKAGES =
  /^(node_modules|bower_components|\.yarn|\.pnp\..+|\.pnpm-store|\.pixi|__pypackages__|__pycache__|vendor|.+\.(egg|dist)-info)$/;
const BUILD =
  /^([._]?(dist|build|out|output|lib|bin|esm|cjs|gen|next)([-_.]\w+)?|[._]*generated_*|\.smithery|\.mcpb)$/i;
const SCRIPT = /\.([cm]?[jt]sx?|py[ci]?|rb|php|sh|jar|class|dll)$/;
const COMPILED = /\.(node|wasm|dylib|so(\.\d+)*)$/;
const GENERATED_SOURCE = /(^|[._-])(version|build-?info|gen|generated|pb2?|pb2_grpc)\.\w+$/i;
const ASSET =
  /\.(html?|css|svg|png|jpe?g|gif|ico|webp|woff2?|ttf|otf|graphql|gql|proto|prisma|hbs|ejs|njk|j2|scm|tsbuildinfo)$/i;
const MANIFEST = /(^|[._-])(package|manifest|schemas?|openapi|swagger|catalog|version|deps|runtimeconfig)([._-]|$)/i;

export function isPackagesName(name: string): boolean {
  return PACKAGES.test(name);
}

export function isBuildName(name: string): boolean {
  return BUILD.test(name);
}

/** Code that an interpreter runs. */
export function isScriptName(name: string): boolean {
  return SCRIPT.test(name);
}

export function isCodeName(name: string): boolean {
  return isScriptName(name) || COMPILED.test(name) || name.endsWith(".map");
}

/** Code that a build leaves among the sources, such as `_version.py` or a native module. */
export function isGeneratedName(name: string): boolean {
  return COMPILED.test(name) || (isScriptName(name) && GENERATED_SOURCE.test(name));
}

/** What builds make beside code. A running server keeps its rows and notes in other kinds of file. */
export function isAssetName(name: string): boolean {
  return ASSET.test(name) || (MANIFEST.test(name) && /\.(json|ya?ml)$/.test(name));
}

/** `.env`, `.env.local` or `prod.env`. An example holds no real values. */
export function isDotenvName(name: string): boolean {
  return /^\.env(rc|\..+)?$|\.env$|^\.dev\.vars$/.test(name) && !/example|sample|template|\.dist$/i.test(name);
}
