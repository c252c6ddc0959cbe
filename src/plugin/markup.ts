const COLOURS = "default|black|red|green|yellow|blue|magenta|cyan|white|gray";
const STYLES = "bold|dim|underline|blink_slow|blink_fast|invert|hidden|reset|reset_bold";
const MARKUP = new RegExp(`\\[(_?(?:light_|dark_)?(?:${COLOURS})_?|${STYLES})\\]`, "gi");

/** Terraform turns words such as `[red]` and `[hidden]` in a diagnostic into control codes. In round brackets they stay text. */
export function withoutMarkup(text: string): string {
  return text.replace(MARKUP, "($1)");
}
