/** Takoform's runtime has no dates. This one pins workerd's behaviour, whichever miniflare the project has. */
export const COMPATIBILITY_DATE = "2026-04-21";
