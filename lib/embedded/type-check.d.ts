// Built by scripts/embed/type-check.js from lib/realms/type-check/.

/** An ASCII script whose value takes the TypeScript module, and gives the function that checks a program. */
export const typeCheck: string
