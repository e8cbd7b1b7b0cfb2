// More programs of the corpus's kinds, chosen where engines could differ. The expectations are model-labelled.
import { fails, gives, prints } from '../../support/cases.js'

const shapes = [
  gives(
    'getter-in-arguments-runs-once',
    'let reads = 0\nconst { sum } = await external_add({ a: 1, get b() { return ++reads } })\nreturn [sum, reads]',
    [2, 1],
  ),
  gives(
    'getter-in-arguments-calls-a-tool',
    'let inner\nconst { sum } = await external_add({ a: 1, get b() { inner = external_add({ a: 5, b: 5 }); return 2 } })\nreturn [sum, (await inner).sum]',
    [3, 10],
  ),
  gives(
    'latin-1-at-every-offset-round-trips',
    'const texts = Array.from({ length: 20 }, (_, at) => "a".repeat(at) + "é")\n' +
      'const echoed = await Promise.all(texts.map((value) => external_echo({ value })))\n' +
      'return echoed.every((reply, at) => JSON.stringify(reply).includes(`"${texts[at]}"`))',
    true,
  ),
  gives('array-used-as-an-object', 'const counts = []\ncounts["tea"] = 2\nreturn counts', [], {
    warningsMatch: ['named field at tea'],
  }),
  gives(
    'tilde-fence-with-prose-around',
    'Here:\n~~~ts\nreturn (await external_add({ a: 1, b: 1 })).sum\n~~~\nDone.',
    2,
  ),
  gives(
    'const-main-arrow-never-called',
    'const main = async (): Promise<number> => (await external_add({ a: 1, b: 2 })).sum',
    3,
    { calls: 1 },
  ),
  fails(
    'main-with-console-error-handler',
    'async function main() {\n  await external_fail({ message: "down" })\n}\nmain().catch(console.error)',
    'UpstreamError',
    'down',
    2,
  ),
  gives(
    'overloads-and-type-guards',
    'function f(x: string): string\nfunction f(x: number): number\nfunction f(x: any) { return x }\nconst is = (x: unknown): x is string => typeof x === "string"\nreturn [f(1), is(f("a"))]',
    [1, true],
  ),
  gives(
    'own-names-shadow-globals',
    'const URL = "u", crypto = 1, name = 2, process = 3\nlet Buffer = 4\nfunction fetch() { return 5 }\nreturn [URL, crypto, name, process, Buffer, fetch()]',
    ['u', 1, 2, 3, 4, 5],
  ),
]

const errors = [
  fails(
    'reply-treated-as-a-response',
    'const res = await external_echo({})\nawait res.json()',
    'TypeError',
    'already parsed',
    2,
  ),
  fails(
    'part-of-reply-parsed-again',
    'JSON.parse((await external_echo({ a: {} })).a)',
    'SyntaxError',
    'already parsed',
    1,
  ),
  fails(
    'column-after-types',
    'const n: number = 1; const r: Promise<any> = external_fail({ message: "x" }); await r',
    'UpstreamError',
    '^x$',
    1,
  ),
  fails(
    'line-with-crlf-and-enum',
    'enum A {\r\n  X,\r\n}\r\nconst v: any = null\r\nv.go()',
    'TypeError',
    'null',
    5,
  ),
  fails(
    'line-of-call-inside-helper',
    'async function load() {\n  return external_fail({ message: "x" })\n}\nawait external_add({ a: 1, b: 1 })\nawait load()',
    'UpstreamError',
    '^x$',
    2,
  ),
  fails(
    'line-of-rethrown-tool-error',
    'try {\n  await external_fail({ message: "x" })\n} catch (e) {\n  e.message = "step 1: " + e.message\n  throw e\n}',
    'UpstreamError',
    '^step 1: x$',
    2,
  ),
  fails(
    'early-error-in-a-plain-program',
    'const a: number = 1\nawait external_add({ a, b: 1 })\nconst a = 2\nreturn a',
    'SyntaxError',
    "'a' has already been declared",
    [3, 7],
    { calls: 0 },
  ),
  fails('broken-regex-in-a-plain-program', 'const a: number = 1\nreturn /(/.test(a)', 'SyntaxError', '.', 2),
  fails('line-of-builtin-failure', 'const text = "{oops"\n\nJSON.parse(text)', 'SyntaxError', '.', 3),
  fails('line-inside-a-loaded-global', 'const a = 1\nnew URL("nowhere")', 'TypeError', 'Invalid URL', 2),
  fails(
    'line-when-message-quotes-a-stack',
    'const inner = new Error("inner")\n\nthrow new Error("failed: " + inner.stack)',
    'Error',
    'failed',
    3,
  ),
  fails(
    'line-of-invalid-arguments',
    'const limit = 0\nawait external_list_items({ limit })',
    'ValidationError',
    '^list-items: /limit must be >= 1, got 0',
    2,
    { calls: 0 },
  ),
  fails(
    'cause-is-shown',
    'try { await external_fail({ message: "disk full" }) }\ncatch (cause) { throw new Error("could not save", { cause }) }',
    'Error',
    'could not save.*UpstreamError: disk full',
    2,
  ),
  fails(
    'promise-any-shows-each-error',
    'await Promise.any([\n  external_fail({ message: "one" }),\n  external_fail({ message: "two" }),\n])',
    'AggregateError',
    'one.*two',
  ),
  fails('throw-undefined', 'throw undefined', 'Error', 'undefined'),
  fails(
    'deep-recursion-is-a-range-error',
    'const down = (n) => down(n + 1) + 1\ndown(0)',
    'RangeError',
    'stack',
  ),
  fails(
    'namespaced-tool-is-suggested',
    'const n = 1\nawait functions.add({ a: n, b: n })',
    'ReferenceError',
    'Did you mean external_add\\?',
    2,
  ),
  fails(
    'unprefixed-tool-is-suggested',
    'await list_items({})',
    'ReferenceError',
    'Did you mean external_list_items\\?',
    1,
  ),
  fails(
    'missing-await-then-loop',
    'const page = external_list_items({})\nfor (const item of page) console.log(item)',
    'TypeError',
    'missing `await`',
    2,
  ),
  fails(
    'missing-await-in-arguments',
    'const sum = external_add({ a: 1, b: 1 })\nawait external_echo({ rows: [sum] })',
    'TypeError',
    'rows\\[0\\] is a Promise.*await',
    2,
    { calls: 1 },
  ),
  gives(
    'missing-await-that-succeeds-warns',
    'const { items } = external_list_items({})\nreturn { items }',
    {},
    { warningsMatch: ['reads `items`.*await'] },
  ),
  fails(
    'process-fails-helpfully',
    'const a = 1\nreturn process.env.HOME',
    'ReferenceError',
    'not available',
    2,
  ),
  gives(
    'host-globals-are-undefined',
    'return [typeof fetch, typeof require, typeof process, typeof XMLHttpRequest]',
    Array(4).fill('undefined'),
  ),
]

const endings = [
  gives(
    'refusal-after-an-await',
    'await external_echo({})\nreturn external_add({}).catch((e) => e.name)',
    'ValidationError',
    { warningsMatch: ['1 of 1 call of add failed.*/a is required', 'retryOf'] },
  ),
  gives(
    'tools-by-computed-name',
    'const id = "add"\nreturn [typeof external_nope, await globalThis["external_" + id]({ a: 1, b: 2 })]',
    ['undefined', { sum: 3 }],
  ),
  gives(
    'unknown-tool-is-catchable',
    'try { await external_nope({}) } catch (e) { return e.name }',
    'NotAllowedError',
    { warningsMatch: ['1 of 1 call of nope failed'] },
  ),
  gives(
    'rejection-handled-later',
    'const p = external_fail({ message: "x" })\nawait external_sleep({ ms: 20 })\nreturn await p.catch((e) => e.message)',
    'x',
    { warningsMatch: ['1 of 1 call of fail failed', 'retryOf'] },
  ),
  fails(
    'rejection-in-async-foreach',
    '[1].forEach(async () => {\n  await external_add({ a: 1, b: 1 })\n  throw new RangeError("late")\n})\nreturn 1',
    'RangeError',
    '^late$',
    3,
  ),
  fails(
    'rejection-that-leaves-the-program-waiting',
    'await new Promise(async (resolve) => {\n  resolve(await external_fail({ message: "lost" }))\n})',
    'UpstreamError',
    'lost',
    2,
  ),
  fails(
    'exception-in-a-timer',
    'setTimeout(() => {\n  throw new Error("tick")\n})\nawait external_sleep({ ms: 10000 })',
    'Error',
    '^tick$',
    2,
  ),
  fails(
    'exception-in-a-microtask',
    'queueMicrotask(() => { throw new Error("micro") })\nreturn 1',
    'Error',
    '^micro$',
    1,
  ),
  gives(
    'result-is-read-after-calls-finish',
    'const sums = []\n;[1, 2].forEach(async (n) => sums.push((await external_add({ a: n, b: n })).sum))\nreturn sums',
    [2, 4],
  ),
  gives(
    'leftover-timers-are-dropped',
    'setInterval(() => console.log("tick"), 10000)\nsetTimeout(() => console.log("late"))\nreturn 1',
    1,
    { logs: [], warningsMatch: ['2 timers'] },
  ),
  gives(
    'timers-run-while-calls-remain',
    'const seen = []\nsetTimeout(() => seen.push("timer"), 1)\nexternal_sleep({ ms: 100 })\nreturn seen',
    ['timer'],
  ),
  gives(
    'timers-and-microtasks-keep-their-order',
    `const seen = []
    setTimeout((tag) => seen.push(tag), 4, "c")
    setTimeout(() => { seen.push("a"); Promise.resolve().then(() => seen.push("a2")) }, 1)
    setTimeout(() => seen.push("b"), 1)
    queueMicrotask(() => seen.push("micro"))
    await new Promise((r) => setTimeout(r, 8))
    return seen`,
    ['micro', 'a', 'a2', 'b', 'c'],
  ),
  gives('nothing-returned-or-logged-warns', 'const a = await external_add({ a: 1, b: 1 })', undefined, {
    warningsMatch: ['return'],
  }),
]

const values = [
  gives(
    'promises-inside-collections',
    `const later = new Promise((r) => setTimeout(r, 2, { n: external_add({ a: 1, b: 1 }) }))
    return { map: new Map([["a", external_add({ a: 2, b: 2 })]]), set: new Set([later]) }`,
    { map: { a: { sum: 4 } }, set: [{ n: { sum: 2 } }] },
  ),
  gives(
    'other-kinds-of-value',
    `class Point { x = 1 }
    return [/a/g, new URL("https://a.example/b"), Buffer.from("hi"), new Uint8Array([7]).buffer, new Map([[1, 2]]).keys(),
      (function* () { yield 1 })(), new Point(), Object(1n), new Map([[{ k: 1 }, 2]]), new Map([[1, "a"], ["1", "b"]])]`,
    [
      '/a/g',
      'https://a.example/b',
      [104, 105],
      [7],
      [1],
      [1],
      { x: 1 },
      '1',
      [[{ k: 1 }, 2]],
      [
        [1, 'a'],
        ['1', 'b'],
      ],
    ],
  ),
  gives(
    'what-json-cannot-hold-warns',
    'return { mean: NaN, run() {}, day: new Date("x") }',
    { mean: null, day: null },
    { warningsMatch: ['NaN at mean', 'function at run', 'invalid Date at day'] },
  ),
  fails(
    'function-as-the-result',
    'const total = () => 1\nreturn { toJSON: () => total }',
    'TypeError',
    'function',
  ),
  fails(
    'circular-arguments',
    'const a = { b: {} }\na.b.up = a\nawait external_echo(a)',
    'TypeError',
    'not JSON-serializable.*circular.*b\\.up',
    3,
    { calls: 0 },
  ),
  gives(
    'proto-key-stays-data',
    `const back = await external_echo({ ...JSON.parse('{"__proto__":{"admin":true}}'), at: new Date(0) })
    return [Object.keys(back), 'admin' in back, JSON.stringify(back.__proto__)]`,
    [['__proto__', 'at'], false, '{"admin":true}'],
  ),
  gives(
    'overwritten-builtins',
    `const day = new Date(0), set = new Set([1])
    JSON.stringify = JSON.parse = Object.prototype.toJSON = Array.prototype.toJSON = () => "broken"
    Array.prototype.push = Array.prototype.map = RegExp.prototype.exec = RegExp.prototype.test = Promise.prototype.then = null
    Object.prototype.extra = {}
    globalThis.Promise = globalThis.JSON = globalThis.Map = undefined
    console.log({ list: [1] })
    return [await external_echo({ list: [1], day }), set]`,
    [{ list: [1], day: '1970-01-01T00:00:00.000Z' }, [1]],
    { logs: ['{"list":[1]}'] },
  ),
]

const logsAndGlobals = [
  prints(
    'log-values-as-json',
    `const loop = { n: 1 }; loop.self = loop
    console.log(new Map([["a", new Set([1])]]), { n: NaN }, loop, new Date(0), Object.assign(new TypeError("x"), { code: 7 }))
    console.log("%s|%d|%i|%o|%%|%c!", "a", "2", 2.9, [1], "color: red")
    console.table([{ a: 1, b: 2 }], ["b"])`,
    [
      '{"a":[1]} {"n":NaN} {"n":1,"self":[Circular]} 1970-01-01T00:00:00.000Z TypeError: x {"code":7}',
      'a|2|2|[1]|%|!',
      '[{"b":2}]',
    ],
  ),
  gives(
    'recent-builtins',
    `const { promise, resolve } = Promise.withResolvers(); resolve(1)
    return [await promise, await Promise.try(() => 2), await Array.fromAsync([Promise.resolve(3)]), Map.groupBy([1, 2], (n) => n % 2),
      new Set([1, 2]).difference(new Set([1])), new Set([1, 2]).values().map((n) => n * 2).toArray(), [1, 2].findLast(Boolean),
      [1, 2].with(0, 5).toReversed(), "a".isWellFormed(), Object.hasOwn({ a: 1 }, "a")]`,
    [1, 2, [3], { 0: [2], 1: [1] }, [2], [2, 4], 2, [2, 5], true, true],
  ),
  gives(
    'abort-signal-timeout-and-others',
    `const unused = AbortSignal.timeout(10000), signal = AbortSignal.timeout(1)
    await new Promise((r) => setTimeout(r, 30))
    return [signal.reason.name, Buffer.from("??>").toString("base64url"), crypto.getRandomValues(new Uint32Array(2)).length, typeof performance.now()]`,
    ['TimeoutError', 'Pz8-', 2, 'number'],
  ),
]

export const morePrograms = [...shapes, ...errors, ...endings, ...values, ...logsAndGlobals]
