// Built by scripts/embed/guest-web.js from lib/realms/guest/.

/** Further `guestModules`: those that give the web's globals. */
export const webModules: Readonly<Record<string, string>>
