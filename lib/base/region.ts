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

function askIntl(): Region {
  if (typeof Intl === 'undefined') return {}
  const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions()
  return { timeZone, locale }
}
