/** The type names that TypeScript's standard and DOM libraries declare, separated by spaces. */
export const globalTypeNames: string
