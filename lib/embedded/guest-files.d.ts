// Built by scripts/embed/guest-files.js from lib/realms/guest/.

/** Further `guestModules`: those that read files. */
export const fileModules: Readonly<Record<string, string>>
