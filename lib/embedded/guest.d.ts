// Built by scripts/embed/guest.js from lib/realms/guest/.

/** An ASCII script whose value is an `InstallGuest`. */
export const guestRuntime: string
/** ASCII scripts that the runtime loads on first touch, by name. */
export const guestModules: Readonly<Record<string, string>>
