// A reply in JSON text arrives parsed, and models parse it all the same. So `JSON.parse` gives a reply back.

const { parse, stringify } = JSON

/** Gives the function that is told of each reply. Other objects are still read as text, as a match or a Buffer is. */
export function letJsonParseReplies(): (reply: unknown) => void {
  const replies = new WeakSet<object>()
  const add = replies.add.bind(replies)
  const has = replies.has.bind(replies) as (value: unknown) => boolean
  JSON.parse = (text, reviver): unknown => {
    if (!has(text)) return parse(text, reviver)
    return reviver ? parse(stringify(text), reviver) : text
  }
  return (reply) => void (typeof reply === 'object' && reply !== null && add(reply))
}
