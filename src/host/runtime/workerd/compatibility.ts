/** Takoform has no compatibility dates. This date pins workerd's behaviour, whichever miniflare the project has. */
export const COMPATIBILITY_DATE = "2026-04-21";
