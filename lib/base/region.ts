// Where a program believes that it is. Dates and numbers are formatted by it, so a replay needs the same.

export interface Region {
  /** An IANA name. */
  timeZone?: string
  /** A BCP 47 tag. */
  locale?: string
}

let known: { variable: string | undefined; region: Region } | undefined

/** The same object until `process.env.TZ` changes. Node settles its locale as it starts. */
export function hostRegion(): Region {
  const variable = globalThis.process?.env.TZ
  if (!known || known.variable !== variable) known = { variable, region: askIntl() }
  return known.region
}

/** Without a name for its zone, as under `TZ=JST-9`, a region is the same only as itself. */
export const isSameRegion = (one: Region, other: Region): boolean =>
  one === other ||
  (one.timeZone !== undefined && one.timeZone === other.timeZone && one.locale === other.locale)

/** Where a run is to be carried out, given what its record says. It is `hostRegion()` itself if it is the same. */
export function regionOf(recorded: Region | undefined): Region {
  const host = hostRegion()
  const { timeZone = host.timeZone, locale = host.locale } = recorded ?? host
  return timeZone === host.timeZone && locale === host.locale ? host : { timeZone, locale }
}

function askIntl(): Region {
  if (typeof Intl === 'undefined') return {}
  const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions()
  return { timeZone, locale }
}

/** The value of `LANG` or `LC_ALL` that gives a new Node this locale. None for the one that it has without. */
export function posixLocale(locale: string | undefined): string | undefined {
  return locale === 'en-US' ? undefined : locale?.replaceAll('-', '_')
}
