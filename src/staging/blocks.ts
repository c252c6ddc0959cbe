import { Attributes, fromAttributes } from "../forms/attributes";
import { FORMS } from "../forms/catalog";
import { references } from "../forms/spec";
import { Form } from "../forms/types";

export const CONFIG_FILE = "cdk.tf.json";

/** A resource as cdk.tf.json has it. */
export interface Block {
  readonly form: Form;
  readonly written: Attributes & { readonly lifecycle?: Record<string, unknown> };
}

export interface StackDocument {
  readonly resource?: Record<string, Record<string, Block["written"]>>;
}

/** A stack's Takoform resources, by their addresses in Terraform. */
export function blocksOf(document: StackDocument | undefined): Map<string, Block> {
  const ofForm = (form: Form) =>
    Object.entries(document?.resource?.[form.terraformType] ?? {}).map(
      ([id, written]) => [`${form.terraformType}.${id}`, { form, written }] as const,
    );
  return new Map(FORMS.flatMap(ofForm));
}

/** The addresses of the resources that a block's spec refers to. */
export function referredTo({ form, written }: Block): string[] {
  // JSON text holds no reference, and may not parse until Terraform has evaluated it.
  const fields = Object.fromEntries(Object.entries(form.fields).filter(([, { type }]) => type !== "json"));
  return references(form, fromAttributes(fields, written)).flatMap(
    ({ name }) => /^\$\{(\w+\.[\w-]+)\.name\}$/.exec(name)?.[1] ?? [],
  );
}
