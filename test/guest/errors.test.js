// Failures that lead to the repair.
import { IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { fails, gives, testCases } from '../support/cases.js'

const SUGGESTS_LIST = 'Did you mean external_list_items\\?'
const NO_SUGGESTION = { errorNotMatch: 'Did you mean' }

testCases(new IsolatedVmCodeModeTransport(), [
  fails(
    'a tool called from one place',
    'const a: number = 1\nconst r: unknown = await external_fail({ message: "x" })',
    'UpstreamError',
    '^x$',
    [2, 26],
  ),
  fails(
    'a tool called from several places',
    'await external_fail({}).catch(() => {})\n  await external_fail({ message: "x" })\nexternal_fail({})',
    'UpstreamError',
    '^x$',
    [2, 9],
  ),
  fails(
    'a tool called through an alias',
    'const call = external_fail\n\nawait call({ message: "x" })',
    'UpstreamError',
    '^x$',
    [3, 7],
  ),
  fails(
    'a tool passed as a callback',
    'const jobs = [{ message: "x" }]\nawait Promise.all(jobs.map(external_fail))',
    'UpstreamError',
    '^x$',
    2,
  ),
  fails(
    'a tool named in a comment first',
    '// external_fail() may fail\nawait external_fail({ message: "x" })',
    'UpstreamError',
    '^x$',
    2,
  ),
  fails(
    'a call after every kind of line break',
    'let a\r\nlet b\rlet c\nawait external_fail({ message: "x" })',
    'UpstreamError',
    '^x$',
    [4, 7],
  ),
  fails(
    'a call after stack traces were changed',
    'Error.stackTraceLimit = 0; Error.prepareStackTrace = () => "none"\nawait external_fail({ message: "x" })',
    'UpstreamError',
    '^x$',
    2,
  ),
  fails(
    'a failure after builtins were broken',
    'RegExp.prototype.exec = Array.prototype.map = JSON.stringify = null\nnull.x',
    'TypeError',
    'null',
    2,
  ),
  fails(
    'a failure after Object was emptied',
    'Object.create = Object.keys = null\nthrow new RangeError("kept")',
    'RangeError',
    '^kept$',
  ),
  fails(
    'a column after a rewritten cast',
    'enum E { A }; const v = <any>null; v.x',
    'TypeError',
    'null',
    [1, 38],
  ),
  fails(
    'an error class of the program',
    'class Missing extends Error {\n  name = "Missing"\n}\nthrow new Missing("no row")',
    'Missing',
    '^no row$',
    4,
  ),
  fails(
    'a thrown string',
    'const id = 7\nif (!id) throw "no id"\nthrow `bad id ${id}`',
    'Error',
    '^bad id 7$',
    3,
  ),
  fails(
    'a thrown object with a message',
    '\nthrow { message: "gone", status: 410 }',
    'Error',
    '^gone \\{"status":410\\}$',
    2,
  ),
  fails(
    'a thrown object that cannot be read',
    'const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); throw proxy',
    'Error',
    'cannot be read',
  ),
  fails(
    'a cause that loops',
    'const a = new Error("a"); a.cause = new Error("b", { cause: a }); throw a',
    'Error',
    '^a \\(caused by Error: b\\)$',
  ),
  fails(
    'a getter that throws in the result',
    'return {\n  get a() { throw new Error("getter") },\n}',
    'Error',
    '^getter$',
    2,
  ),
  fails(
    'a rejected promise in the result',
    'return {\n  a: new Promise((_, no) => setTimeout(() => no(new Error("late")), 1)),\n}',
    'Error',
    '^late$',
    2,
  ),
  fails(
    'a result that holds itself through a promise',
    'const a = {}; a.p = Promise.resolve(a); return a',
    'TypeError',
    'circular reference at p',
  ),
  fails(
    'an unawaited failure says so',
    'external_fail({ message: "x" }); return 1',
    'UpstreamError',
    '^x$',
    1,
    { warningsMatch: ['never awaited'] },
  ),

  fails('a camel-cased member', 'await tools.listItems({})', 'ReferenceError', SUGGESTS_LIST, 1),
  fails('an id in brackets', 'await codemode["list-items"]({})', 'ReferenceError', SUGGESTS_LIST, 1),
  fails('a prefixed member', 'await functions.external_list_items({})', 'ReferenceError', SUGGESTS_LIST, 1),
  fails('a dot for the underscore', 'await external.list_items({})', 'ReferenceError', SUGGESTS_LIST, 1),
  fails('a dot inside the name', 'await external_list.items({})', 'TypeError', SUGGESTS_LIST, 1),
  fails('a member of globalThis', 'await globalThis.listItems({})', 'TypeError', SUGGESTS_LIST, 1),
  fails('an undeclared variable', 'return items.length', 'ReferenceError', '^items is not defined$', 1),
  fails(
    'a method of an undeclared variable',
    'items.map((item) => item.id)',
    'ReferenceError',
    'items',
    1,
    NO_SUGGESTION,
  ),
  fails('adding to an undeclared set', 'seen.add(1)', 'ReferenceError', 'seen', 1, NO_SUGGESTION),
  fails('XMLHttpRequest', 'new XMLHttpRequest()', 'ReferenceError', 'network is not available.*external_', 1),
  fails(
    'fetch through globalThis',
    'await globalThis.fetch("/")',
    'TypeError',
    'network is not available',
    1,
  ),
  fails(
    'crypto.subtle',
    'await crypto.subtle.digest("SHA-256", new Uint8Array())',
    'TypeError',
    'only `randomUUID`',
    1,
  ),
  fails('setTimeout as a sleep', 'await setTimeout(10)', 'TypeError', 'new Promise', 1),

  fails(
    'spreading a promise',
    'return [...external_list_items({})]',
    'TypeError',
    'iterates over a Promise',
    1,
  ),
  fails(
    'a method of a promise',
    'const rows = external_list_items({})\n\nrows.map(String)',
    'TypeError',
    'Line 3 reads `map`',
    3,
  ),
  fails(
    'await that binds too late',
    'const items = await external_list_items({}).items\nreturn items.length',
    'TypeError',
    'Line 1 reads `items`',
    2,
  ),
  fails(
    'a field of a promise as an argument',
    'const r = external_add({ a: 1, b: 1 })\nawait external_add({ a: r.sum, b: 1 })',
    'ValidationError',
    'Line 2 reads `sum`',
    2,
  ),
  gives(
    'a promise spread into an object',
    'const page = external_echo({})\nreturn { id: 1, ...page }',
    { id: 1 },
    { warningsMatch: ['Line 2 copies the fields'] },
  ),
  gives(
    'an async test',
    'const asyncOk = () => false\nreturn [[1].filter(async () => false), [1].some(asyncOk)]',
    [[1], false],
    { warningsMatch: ['`filter` does not await'] },
  ),
  gives(
    'a stack that the program reads counts lines as the program does',
    'const first = new Error()\n\ntry { null.x } catch (third) { return [first, third].map((e) => /program.ts:(\\d+)/.exec(e.stack)[1]) }',
    ['1', '3'],
  ),
  gives('a promise in a template', 'return `${external_echo({})}`', '[object Promise]', {
    warningsMatch: ['as a string'],
  }),
  gives('a promise given to JSON.stringify', 'return JSON.stringify([external_echo({})])', '[{}]', {
    warningsMatch: ['as JSON'],
  }),
  gives(
    'proper uses of a promise raise no warning',
    `const p = external_echo({}); p.label = "a"
    console.log(p, [...[p]])
    for await (const value of [p]) await Array.fromAsync([p, value])
    return [p.label, p instanceof Object, typeof p.then, p.hasOwnProperty("x"), p]`,
    ['a', true, 'function', false, {}],
  ),
])
