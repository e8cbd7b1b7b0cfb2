// Hashes, gzip, zip, XML and YAML in programs.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { test } from 'node:test'
import { deflateRawSync, deflateSync, gunzipSync, gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'

const TEXT = 'name,units\nPiña,3\n'
const ARCHIVE = Buffer.from(
  zipSync({
    'data/': new Uint8Array(),
    'data/märz.csv': Buffer.from(TEXT),
    'stored.txt': [Buffer.from('tea'), { level: 0 }],
    '__MACOSX/data/._märz.csv': Buffer.from('x'),
  }),
)
const DIRECTORY_ENTRY = 'PK\x01\x02'

/** `edit` gets a copy of the archive, and the offset of each of its entries in the central directory. */
function edited(edit, archive = ARCHIVE) {
  const bytes = Buffer.from(archive)
  for (let at = 0; (at = bytes.indexOf(DIRECTORY_ENTRY, at + 1)) > 0;) edit(bytes, at)
  return bytes
}

/** It states the most that so many deflated bytes can hold. */
const ZIP_BOMB = edited(
  (bytes, at) => (bytes.writeUInt16LE(8, at + 10), bytes.writeUInt32LE(3e8, at + 24)),
  zipSync({ zeros: [new Uint8Array(3e5), { level: 0 }] }),
)
const levels = (line) => Array.from({ length: 12 }, (_, n) => line(n + 1, n)).join('\n')
const XML_BOMB = `<!DOCTYPE a [<!ENTITY e0 "laughter">${levels((n, last) => `<!ENTITY e${n} "${`&e${last};`.repeat(10)}">`)}]><a>&e12;</a>`
const YAML_BOMB = `e0: &e0 laughter\n${levels((n, last) => `e${n}: &e${n} [${`*e${last},`.repeat(10)}]`)}`

export function testFiles({ run, name: transport }) {
  /** The program has the tool's reply as `data`, and `problem(f)` for what a function throws. */
  async function resultOf(code, data) {
    const start = `const data = await external_read()
      const problem = async (f) => { try { await f() } catch (e) { return e.name + ': ' + e.message } }\n`
    const tools = { read: { execute: () => ({ ...data }) } }
    const { result, error, warnings } = await run(start + code, { tools, timeout: 120_000 })
    assert.deepEqual([error, warnings], [undefined, undefined])
    return result
  }
  const matchAll = (texts, patterns) =>
    patterns.forEach((pattern, at) => assert.match(`${texts[at]}`, pattern))

  test('crypto.subtle.digest', async () => {
    const names = ['MD5', 'SHA-1', 'SHA-256', 'SHA-384', 'SHA-512']
    const [hashes, problems] = await resultOf(`
      const bytes = new TextEncoder().encode(' Piña').subarray(1)
      const hex = async (name) => Buffer.from(await crypto.subtle.digest(name, bytes)).toString('hex')
      return [await Promise.all([...${JSON.stringify(names)}, { name: 'sha-1' }].map(hex)),
        [await problem(() => hex('CRC')), await problem(() => crypto.subtle.digest('MD5', 'text'))]]`)
    assert.deepEqual(
      hashes,
      [...names, 'SHA-1'].map((name) => createHash(name.replace('-', '')).update('Piña').digest('hex')),
    )
    matchAll(problems, [/no "CRC".*SHA-256/, /takes bytes.*TextEncoder/])
  })

  test('DecompressionStream, in each way that programs use it', async () => {
    const gzip = gzipSync(TEXT)
    const damaged = Buffer.from(gzip).fill(0, gzip.length - 8, gzip.length - 4)
    const [texts, packed, problems] = await resultOf(
      `const through = (stream, ...parts) => ReadableStream.from(parts.map((part) => Uint8Array.from(part))).pipeThrough(stream)
      const open = (format, ...parts) => new Response(through(new DecompressionStream(format), ...parts)).text()
      const stream = new DecompressionStream('gzip'), writer = stream.writable.getWriter()
      await writer.write(Buffer.from(data.gzip))
      await writer.close()
      let decoded = ''
      const blob = new Blob([Buffer.from(data.gzip)])
      for await (const text of blob.stream().pipeThrough(new DecompressionStream('gzip')).pipeThrough(new TextDecoderStream())) decoded += text
      return [
        [new TextDecoder().decode((await stream.readable.getReader().read()).value), decoded, await open('deflate', data.deflate),
          await open('deflate-raw', data.raw), await open('gzip', ...data.gzip.map((byte) => [byte])), await open('gzip', data.gzip, data.gzip)],
        await new Response(new Response('tea').body.pipeThrough(new CompressionStream('gzip'))).arrayBuffer(),
        [await problem(() => open('gzip', data.gzip.slice(0, -9))), await problem(() => open('gzip', data.damaged)),
          await problem(() => open('gzip', [1, 2, 3])), await problem(() => open('zip'))]]`,
      { gzip, damaged, deflate: deflateSync(TEXT), raw: deflateRawSync(TEXT) },
    )
    assert.deepEqual(texts, [...Array(5).fill(TEXT), TEXT + TEXT])
    assert.equal(gunzipSync(Buffer.from(packed)).toString(), 'tea')
    matchAll(problems, [/cut short/, /incorrect data check/, /not gzip/, /unzip\(bytes\)/])
  })

  test('unzip', async () => {
    const [files, problems] = await resultOf(
      `const texts = (...args) => Object.entries(unzip(...args)).map(([path, bytes]) => path + ':' + bytes)
      return [[texts(data.zip), texts(data.base64), texts(data.unflagged), texts(data.zip, { filter: (path) => path.endsWith('.txt') }),
          parseCsv(unzip(data.zip)['data/märz.csv'])],
        await Promise.all([data.locked, data.damaged, data.zip.slice(0, -30), data.gzip, data.bomb, null].map((each) => problem(() => unzip(each))))]`,
      {
        zip: ARCHIVE,
        base64: ARCHIVE.toString('base64'),
        unflagged: edited((bytes, at) => bytes.writeUInt16LE(0, at + 8)),
        locked: edited((bytes, at) => (bytes[at + 8] |= 1)),
        damaged: Buffer.from(ARCHIVE.toString('latin1').replace('tea', 'sea'), 'latin1'),
        bomb: ZIP_BOMB.toString('base64'),
        gzip: gzipSync(TEXT),
      },
    )
    const all = [`data/märz.csv:${TEXT}`, 'stored.txt:tea']
    assert.deepEqual(files, [all, all, all, ['stored.txt:tea'], [{ name: 'Piña', units: '3' }]])
    matchAll(problems, [
      /encrypted/,
      /stored.txt is damaged/,
      /no zip archive/,
      /DecompressionStream/,
      /^RangeError.*memory/,
      /got null/,
    ])
  })

  test('parseXml', async () => {
    const feed = `\ufeff\n<?xml version="1.0"?><!DOCTYPE feed [<!ENTITY co "Tea &amp; &#x43;o"><!ENTITY by 'by &co;'>]>
      <feed xml:lang="en"><!-- c --><title>&by;</title><item id="007"/><item id="8"> a <b>bold</b> word </item>
        <dc:note><![CDATA[1 < 2]]></dc:note><empty/><__proto__>x</__proto__></feed>`
    const [documents, problems] = await resultOf(
      `return [[JSON.stringify(parseXml(data.feed)), parseXml('<a><b>1</b></a>', { arrays: ['b'] }), parseXml(data.latin)],
        await Promise.all(data.bad.map((text) => problem(() => parseXml(text))))]`,
      {
        feed,
        latin: Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>ñ</a>', 'latin1'),
        bad: [
          '<a>\n<b></a>',
          XML_BOMB,
          '<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>',
          '<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>',
        ],
      },
    )
    assert.deepEqual(documents, [
      '{"feed":{"@xml:lang":"en","title":"by Tea & Co","item":[{"@id":"007"},{"@id":"8","b":"bold","#text":"a bold word"}],"dc:note":"1 < 2","empty":"","__proto__":"x"}}',
      { a: { b: ['1'] } },
      { a: 'ñ' },
    ])
    matchAll(problems, [
      /^SyntaxError: parseXml.*line 2/,
      /^RangeError.*entity.*memory/,
      /contains itself/,
      /entity.*&e;/,
    ])
  })

  test('parseYaml', async () => {
    const text =
      'base: &b { on: no, day: 2026-01-02 }\r\nitem: { <<: *b, id: 9007199254740993, zip: 01234, n: 12, f: 1.5 }\r\n---\r\n'
    const [documents, problems] = await resultOf(
      `return [[parseYaml(data.text).item, parseYaml('a\\n---\\nb', { all: true }), parseYaml('# nothing')],
        await Promise.all(data.bad.map((text) => problem(() => parseYaml(text))))]`,
      { text, bad: ['a\n---\nb', 'a: 1\na: 2', YAML_BOMB, '&a [*a]'] },
    )
    const item = { on: 'no', day: '2026-01-02', id: '9007199254740993', zip: '01234', n: 12, f: 1.5 }
    assert.deepEqual(documents, [item, ['a', 'b'], null])
    matchAll(problems, [
      /2 documents.*all: true/,
      /^SyntaxError.*duplicated.*2:1/,
      /^RangeError.*alias.*memory/,
      /alias/,
    ])
  })

  test(
    'gzip that expands past the memory is an error to catch',
    { skip: transport !== 'process' && 'one engine is enough' },
    async () => {
      const text = await resultOf(
        `return problem(() => new Response(new Response(data.bomb).body.pipeThrough(new DecompressionStream('gzip'))).text())`,
        { bomb: Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(2 ** 20)))) },
      )
      assert.match(text, /^RangeError.*more than 64 MB.*memory/)
    },
  )

  test('TextDecoder knows the encodings of East Asia', async () => {
    const code = `return [new TextDecoder('shift_jis').decode(Uint8Array.of(0x92, 0x83)), new TextDecoder('GBK').decode(Uint8Array.of(0xb2, 0xe8))]`
    assert.deepEqual(await resultOf(code), ['茶', '茶'])
  })
}
