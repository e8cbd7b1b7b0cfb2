import { gives, prints } from '../../support/cases.js'

export const consoleCases = [
  prints('no arguments and odd primitives', 'console.log(); console.log(1n, Symbol("s"), "")', [
    '',
    '1 Symbol(s) ',
  ]),
  prints(
    'specifiers without values stay',
    'console.log("%s and %s", "a"); console.log("5%d"); console.log("50% of", 8)',
    ['a and %s', '5%d', '50% of 8'],
  ),
  prints('a value is not read as a format', 'console.log("%s", "%d $&", 1)', ['%d $& 1']),
  prints(
    'what JSON would lose has a word',
    'console.log({ f() {}, p: external_echo({}), d: new Date(NaN), w: new WeakMap() })',
    ['{"f":[Function f],"p":[Promise: await it to get its value],"d":Invalid Date,"w":[WeakMap]}'],
  ),
  prints(
    'undefined fields are left out as in JSON',
    'console.log({ a: undefined, b: 1 }, { a: undefined, b: 1n })',
    ['{"b":1} {"b":"1"}'],
  ),
  prints('a getter that throws', 'console.log({ get a() { throw new Error("no") }, b: 1 })', [
    '{"a":[Threw no],"b":1}',
  ]),
  prints(
    'a revoked proxy',
    'const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); console.log(proxy)',
    ['[unreadable]'],
  ),
  prints('errors inside data', 'console.log([new RangeError("a")])', [
    '[{"name":"RangeError","message":"a"}]',
  ]),
  gives(
    'an iterator is not used up',
    'const keys = new Set([1]).keys(); console.log(keys); return keys',
    [1],
    { logsMatch: ['Iterator'] },
  ),
  prints('methods work detached', 'const { log } = console; ["a"].forEach((text) => log(text))', ['a']),
  gives(
    'the other methods',
    `console.group("g"); console.groupEnd(); console.count(); console.count(); console.countReset(); console.count()
    console.assert(true, "no"); console.assert(false, "%s!", "yes"); console.dir({ a: 1 }, { depth: null }); console.trace("t")
    console.time("x"); console.timeEnd("x"); console.clear(); console.table("text"); console.table({ a: { b: 1, c: 2 } }, ["c"])`,
    undefined,
    {
      logsMatch: [
        '^g$',
        ': 1$',
        ': 2$',
        ': 1$',
        '^Assertion failed: yes!$',
        '^{"a":1}$',
        '^t$',
        '^x: [\\d.]+ms$',
        '^text$',
        '^{"a":{"c":2}}$',
      ],
    },
  ),
  gives(
    'nothing is formatted once the log is full',
    `let reads = 0
    for (let i = 0; i < 3000; i++) console.log({ get a() { return ++reads } })
    return reads`,
    1001,
  ),
  gives(
    'giant values are not written out',
    `let tree = {}; for (let i = 0; i < 50; i++) tree = { a: tree, b: tree }
    let text = "x"; for (let i = 0; i < 28; i++) text += text
    console.log(text, { text }); console.log(Array(2 ** 32 - 1), tree); return 1`,
    1,
    { logsMatch: ['268435456 characters.*268435456 characters', '^\\[', 'truncated'] },
  ),
]
