// Built by scripts/embed/preparer.js from lib/realms/prepare/.

/** An ASCII script whose value is a `Prepare`. It needs nothing but the ECMAScript builtins. */
export const preparer: string
/** Names the code caches that belong to it. */
export const preparerDigest: string
