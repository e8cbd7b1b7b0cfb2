// The data in a tool's text reply.

/** Escapes and quotes are matched too, to tell numbers from digits in a string. */
const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g

/** A rounded id names another record. So such an integer becomes a decimal string, as a BigInt does. */
function withLongIntegersQuoted(json: string): string {
  let isInString = false
  return json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString
    const isLong = !isInString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
    return isLong ? `"${token}"` : token
  })
}

export function parsedIfStructured(text: string): unknown {
  const json = text.trim()
  if (!json.startsWith('{') && !json.startsWith('[')) return text
  try {
    const data: unknown = JSON.parse(json)
    return /\d{16}/.test(json) ? JSON.parse(withLongIntegersQuoted(json)) : data
  } catch {
    return text
  }
}
