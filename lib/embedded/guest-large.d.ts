// Built by scripts/embed/guest-large.js from lib/realms/guest/modules/.

/** The rest of `guestModules`. */
export const largeGuestModules: Readonly<Record<string, string>>
