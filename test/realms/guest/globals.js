import { fails, gives } from '../../support/cases.js'

/** Each is evaluated by the guest and by Node itself, and must give the same. */
const AS_IN_NODE = [
  'new URL("//bücher.example:443/a/../b c?x=é#h", "https://a.example").href',
  '[URL.canParse("a"), [...new URLSearchParams("b=1&a=+&b=%zz")], new URLSearchParams([["a", "~*"]]).size]',
  '(() => { try { new URL("a") } catch (e) { return [e instanceof TypeError, e.code] } })()',
  '[...new TextEncoder().encode("\\ud800😀")]',
  '[new TextDecoder().decode(Uint8Array.of(239, 187, 191, 255, 97)), new TextDecoder("utf-16le").decode(Uint8Array.of(97, 0))]',
  '(() => { const d = new TextDecoder(); return d.decode(Uint8Array.of(195), { stream: true }) + d.decode(Uint8Array.of(169)) })()',
  '(() => { try { btoa("€") } catch (e) { return [e.name, e instanceof DOMException, atob(" YQ ")] } })()',
  '(() => { const a = { m: new Map([[1, /a/]]) }; a.a = a; const b = structuredClone(a); return [b.a === b, b.m.get(1).source] })()',
  '(() => { try { structuredClone(() => {}) } catch (e) { return e.name } })()',
  '[Buffer.from("é?>").toString("base64url"), Buffer.from("w6k_Pg", "base64url").toString(), Buffer.from("base64url").toString("hex")]',
  '[Buffer.concat([Buffer.alloc(1, 1), Buffer.from([2])]).readUInt16BE(), Buffer.byteLength("é"), Buffer.isEncoding("base64url")]',
  `(() => { const c = new AbortController(), any = AbortSignal.any([c.signal]), seen = []
    c.signal.onabort = (e) => seen.push(e.target === c.signal); c.abort(); c.abort("again")
    return [seen, any.reason.name, AbortSignal.abort(1).reason] })()`,
]

export const globalCases = [
  gives(
    'as in Node',
    `return [${AS_IN_NODE.join(',')}]`,
    AS_IN_NODE.map((expression) => (0, eval)(expression)),
  ),
  gives(
    'a global can be assigned before its library loads',
    'atob = () => "mine"; return [btoa("a"), atob("")]',
    ['YQ==', 'mine'],
  ),
  gives(
    'a global can be found by a computed name',
    'return typeof globalThis["Text" + "Encoder"]',
    'function',
  ),
  gives(
    'an iterator can have its own method of a missing name',
    'const it = [1].values(); it.take = 5; return [it.take, [2].values().take(1)]',
    [5, [2]],
  ),
  gives(
    'nothing that was added is enumerable',
    'new URL("a:b"); Object.groupBy([], String); const keys = []; for (const key in [].values()) keys.push(key); return keys',
    [],
  ),
  gives(
    'newer builtins',
    'return [Uint8Array.fromHex("ff").toBase64(), new Map().getOrInsert(1, 2), RegExp.escape("."), Math.sumPrecise([1, 2]), Error.isError(new Error())]',
    ['/w==', 2, '\\.', 3, true],
  ),
  gives(
    'an interval repeats until it is cleared by number',
    `let n = 0
    await new Promise((done) => { const id = +setInterval(() => { if (++n === 3) done(clearInterval(id)) }) })
    await new Promise((r) => setImmediate(r)); return n`,
    3,
  ),
  gives(
    'many timers fire in order of delay',
    `const seen = []
    await Promise.all(Array.from({ length: 300 }, (_, i) => new Promise((r) => setTimeout(() => r(seen.push([(i * 7) % 10, i])), (i * 7) % 10))))
    return seen.every(([ms, i], at) => at === 0 || ms > seen[at - 1][0] || (ms === seen[at - 1][0] && i > seen[at - 1][1]))`,
    true,
  ),
  gives(
    'a timer never fires early',
    'const start = performance.now(); await new Promise((r) => setTimeout(r, 15)); return performance.now() - start >= 15',
    true,
  ),
  gives(
    'polling with a timer lets replies in',
    'let done; external_echo({}).then(() => (done = true)); while (!done) await new Promise((r) => setTimeout(r)); return done',
    true,
  ),
  gives(
    'an unreferenced timer is dropped quietly',
    'setTimeout(() => {}, 1e4).unref(); clearTimeout(undefined); return 1',
    1,
  ),
  gives(
    'a failed JSON.parse says JSON',
    `return ['{', '', 'nope', '[1,]', '{"a":1}x', '"\\n', undefined].map((text) => { try { JSON.parse(text) } catch (e) { return e instanceof SyntaxError && /JSON/.test(e.message) } })`,
    Array(7).fill(true),
  ),
  fails(
    'an uncaught one too, on its line',
    'const text = "<html>"\nJSON.parse(text)',
    'SyntaxError',
    'JSON',
    2,
  ),
  gives(
    'a lone surrogate in the source stays',
    'return ["\ud800é", `😀\udfff`, /\udc00/.source, String.raw`\ud83d`]',
    ['\ud800é', '😀\udfff', '\udc00', '\ud83d'],
  ),
  gives('the last match', '/id-(\\d+)/.test("id-42"); return [RegExp.$1, RegExp.lastMatch]', ['42', 'id-42']),
  fails(
    'an abort listener that throws',
    'const c = new AbortController()\nc.signal.onabort = () => { throw new Error("heard") }\nc.abort(); return 1',
    'Error',
    '^heard$',
    2,
  ),
]
