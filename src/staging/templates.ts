// Terraform reads every string in cdk.tf.json as a template, in which `${…}` and `%{…}` are expressions.

const ESCAPE_OR_EXPRESSION = /\$\$\{|%%\{|\$\{([\w.-]+)\}|[$%]\{/g;

/** A dotted name in an expression, such as `aws_s3_bucket.Logs.arn`. */
const REFERENCE = /[\w-]+(?:\.[\w-]+)+/g;

/**
 * The text of a template, or nothing if it takes Terraform to work that out.
 * @param lookUp gives the value of an expression that is one bare reference, if the caller knows it
 */
export function templateText(template: string, lookUp?: (reference: string) => string | undefined): string | undefined {
  let known = true;
  const text = template.replace(ESCAPE_OR_EXPRESSION, (match, reference?: string) => {
    const value = match.length === 3 ? match.slice(1) : reference && lookUp?.(reference);
    known &&= value !== undefined;
    return value ?? "";
  });
  return known ? text : undefined;
}

/** What the strings in a value may refer to: each dotted name and its prefixes, so `a.b.c` gives `a`, `a.b` and `a.b.c`. */
export function referencesIn(value: unknown): string[] {
  const names = JSON.stringify(value).match(REFERENCE) ?? [];
  return names.flatMap((name) => name.split(".").map((_, index, parts) => parts.slice(0, index + 1).join(".")));
}
