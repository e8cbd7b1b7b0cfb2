import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Outbox } from '../../../dist/engines/sandbox/outbox.js'
import { encodeFrame, FrameDecoder, ProtocolError } from '../../../dist/realms/runner/protocol.js'

const TOKEN = 'token'
const frame = (text, type = 1) => ({ type, id: 7, detail: 0, text })

function piecesOf(...frames) {
  const pieces = []
  for (const each of frames) encodeFrame(TOKEN, each, (piece) => pieces.push(piece))
  return pieces
}

function decodeAll(chunks, maxBytes = () => 100_000) {
  const decoder = new FrameDecoder(TOKEN, maxBytes)
  return chunks.flatMap((chunk) => [...decoder.decode(chunk)])
}

test('frames survive stray output between their pieces, in any chunking, even one that breaks characters', () => {
  const frames = [frame(''), frame('a;\n[[token]]\0'), frame('é😀'.repeat(1_500)), frame('x'.repeat(2_940))]
  const stray = ['no newline', '[[tok', '\r\n', '😀;', '[[other]]4,0,0,0,MQ==;\n', '[']
  const text = piecesOf(...frames).map((piece, index) => stray[index % stray.length] + piece)
  const bytes = Buffer.from(text.join(''))
  for (const size of [1, 2, 3, 7, 64, 4_095, 4_097, bytes.length]) {
    const chunks = []
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.toString('utf8', at, at + size))
    assert.deepEqual(decodeAll(chunks), frames, `in chunks of ${size}`)
  }
})

test('the longest piece can be written atomically', () => {
  const longest = { type: 99, id: 2 ** 32 - 1, detail: 2 ** 32 - 1, text: 'x'.repeat(10_000) }
  encodeFrame(`codemode-${crypto.randomUUID()}`, longest, (piece) => assert.ok(piece.length <= 4_096))
})

test('a short frame may come between the pieces of a long one', () => {
  const [long, short] = [frame('x'.repeat(4_000)), frame('', 12)]
  const [first, second] = piecesOf(long)
  assert.deepEqual(decodeAll([first, ...piecesOf(short), second]), [short, long])
})

test('a frame past its cap is refused at its first piece', () => {
  const [first] = piecesOf(frame('x'.repeat(5_001)))
  assert.throws(() => decodeAll([first], () => 5_000), /5001 bytes, where 5000 are allowed/)
})

test('broken pieces are refused', () => {
  const [first, , third] = piecesOf(frame('x'.repeat(8_000)))
  for (const chunks of [
    ['[[token]]', 'A'.repeat(5_000)],
    ['[[token]]1,0,0,0,not base64;'],
    ['[[token]]1,-1,0,0,;'],
    ['[[token]]1,4294967296,0,0,;'],
    [first, third],
    [first, piecesOf(frame('x'.repeat(4_000), 2))[0]],
  ]) {
    assert.throws(() => decodeAll(chunks), ProtocolError, chunks[0].slice(0, 40))
  }
})

test('the outbox has one write under way, and batches what collects behind it', async () => {
  const writes = []
  const outbox = new Outbox(assert.ifError)
  outbox.add('a')
  outbox.open((text) => new Promise((resolve) => writes.push({ text, resolve })))
  outbox.add('b')
  outbox.add('c')
  assert.equal(writes.length, 1)
  assert.equal(outbox.backlog, 2)
  writes[0].resolve()
  await null
  assert.deepEqual(
    writes.map(({ text }) => text),
    ['a', 'bc'],
  )
})
