// Writes the API reference from .jsii, a page for each language.
import { readFileSync, writeFileSync } from "node:fs";
import { Documentation, Language, MarkdownRenderer } from "jsii-docgen";

const PAGES = [
  { file: "API.md", title: "TypeScript", language: Language.TYPESCRIPT },
  { file: "API.python.md", title: "Python", language: Language.PYTHON },
];

const assembly = JSON.parse(readFileSync(".jsii", "utf8"));
const declared = new Set(
  Object.values(assembly.types).flatMap(({ methods = [], properties = [] }) =>
    [...methods, ...properties].map(({ name }) => name),
  ),
);

/** What each construct inherits from cdktf would bury its own members. */
function withoutInherited(construct) {
  const own = (members) => members.filter(({ id }) => declared.has(id.split(".").at(-1)));
  const { instanceMethods, staticMethods, properties, constants } = construct;
  return {
    ...construct,
    instanceMethods: own(instanceMethods),
    staticMethods: own(staticMethods),
    properties: own(properties),
    constants: own(constants),
  };
}

function introduction(current) {
  const links = PAGES.map(({ file, title }) => (file === current ? `**${title}**` : `[${title}](${file})`));
  return `${links.join(" | ")}\n\nConstructs also have the members of their cdktf base class, such as \`node\`.`;
}

const documentation = await Documentation.forProject(process.cwd());
for (const { file, language } of PAGES) {
  const { content } = await documentation.toJson({ language, readme: false, allSubmodules: true });
  const constructs = content.apiReference.constructs.map(withoutInherited);
  const schema = { ...content, apiReference: { ...content.apiReference, constructs } };
  const page = MarkdownRenderer.fromSchema(schema, {}).render();
  writeFileSync(
    file,
    page.replace(/^# .*/, (heading) => `${heading}\n\n${introduction(file)}`),
  );
}
