// Programs that differ from working ones by a few tokens, where two parsers are most likely to part ways.

const TOKEN = /[\w$]+|=>|\.\.\.|[=!]==?|&&|\|\||\?[?.]|\+\+|--|\s+|[^]/g
const EXTRAS =
  String.raw`\n \r\n \r // /* */ <!-- --> #! @ \ \u0061 010 08 1_ 0b1 1e 1.5n << >> >>> >= >>= ** ${'`'} ${'```'} ${'${'}
  abstract accessor any arguments as assert asserts async await class const constructor 'constructor' declare enum eval
  export extends function get global globalThis implements import in infer interface intrinsic is keyof let main
  module module.exports= exports.run= require.main===module namespace new of out override package private public readonly require return satisfies set static string
  super this ts type typeof undefined unique using var void with yield 'use\x20strict' external_x Map Set`
    .split(/\s+/)
    .map((token) => token.replace('\\n', '\n').replace('\\r', '\r').replace('\\x20', ' '))

/** Each is a few fragments that can follow one another in many ways. */
const VOCABULARIES = [
  'a|a|b|<|<|>|>|(a)|(|)|,|[|]|[]|\n|!|=|-1|`t`|/a/|{a}|{a:b}|typeof|new|.a|&|?.',
  'a|b|(a)|(a)|()|(a?)|({a})|([a])|=>|=>|?|:|:|async|<a>|,|\n|{}|(|)|is|await|=',
  'a|b|as|as|satisfies|const|!|+|<|>|&|&&|?|:|\n|(a)|[a]|[]|=|++|;|keyof|readonly|(|)|in|.a',
  'a|a|type|interface|let|=|{}|{|}|:|\n|\n|;|(a)|[a]|if(a)|else|return|function a()|async|do|while(a)|/a/',
  'let a=|let b=|a|b|()|;|\n|async()=>1|external_a()|new Map()|Promise.all(a)|!|&&|?1:2|if(a)|if(b())|a.some(|Object.keys(|JSON.stringify(|)|)|[a]|{a}|(|await|as a',
].map((fragments) => fragments.split('|'))

/** The same choices for the same seed. */
function chooser(seed) {
  let state = seed
  const below = (bound) =>
    Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound)
  return { below, pick: (list) => list[below(list.length)] }
}

export function* scramble(seed) {
  const { below, pick } = chooser(seed)
  for (;;) {
    const vocabulary = pick(VOCABULARIES)
    const fragments = Array.from({ length: 2 + below(9) }, () => pick(vocabulary))
    yield `;${fragments.join(' ')}\nreturn 1`
  }
}

export function* mutate(programs, seed) {
  const { below, pick } = chooser(seed)
  const tokenLists = programs.map((program) => program.match(TOKEN))
  const stretch = (tokens) => tokens.slice(below(tokens.length)).slice(0, 1 + below(below(12)))

  for (;;) {
    const tokens = [...pick(tokenLists)]
    for (let changes = 1 + below(below(5)); changes > 0; changes--) {
      const source = pick([
        () => [],
        () => ['\n'],
        () => [pick(EXTRAS)],
        () => [' ', pick(EXTRAS), ' '],
        () => stretch(tokens),
        () => stretch(pick(tokenLists)),
      ])
      tokens.splice(below(tokens.length + 1), below(below(6)), ...source())
    }
    yield tokens.join('')
  }
}
