import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** The folders of src/, and which of the others each may import. */
const MAY_IMPORT = {
  forms: [],
  machine: [],
  client: ["forms"],
  lifecycle: ["forms", "client", "staging"],
  plugin: ["forms", "machine", "lifecycle"],
  staging: ["forms"],
  constructs: ["forms", "machine", "staging"],
  host: ["forms", "machine"],
  cli: ["forms", "machine", "client", "lifecycle", "host", "staging"],
};

/** Packages that only the named folders may import. */
const RESERVED = {
  cdktf: ["constructs"],
  constructs: ["constructs"],
  undici: ["client", "host"],
  "node:http2": ["plugin"],
};

const layers = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const forbidden = Object.keys(MAY_IMPORT).filter((other) => other !== folder && !allowed.includes(other));
  const message = "See the import table in docs/architecture.md.";
  const paths = Object.keys(RESERVED)
    .filter((name) => !RESERVED[name].includes(folder))
    .map((name) => ({ name, message }));
  const patterns = [{ regex: `^(\\.\\./)+(${forbidden.join("|")})(/|$)`, message }];
  return { files: [`src/${folder}/**`], rules: { "no-restricted-imports": ["error", { paths, patterns }] } };
});

export default typescript.config(
  { ignores: ["lib", "dist", ".tools", "**/cdktf.out", "**/.takoform"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ["error", "smart"] } },
  { files: ["src/**"], rules: { "@typescript-eslint/explicit-module-boundary-types": "error" } },
  // jsii needs a named interface for each construct's props, even one that adds nothing.
  { rules: { "@typescript-eslint/no-empty-object-type": ["error", { allowInterfaces: "with-single-extends" }] } },
  { files: ["**/*.js"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  { files: ["test/**"], languageOptions: { globals: globals.jest } },
  ...layers,
);
