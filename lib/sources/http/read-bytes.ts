// A response's body, up to a limit.
import { Buffer } from 'node:buffer'

/** Stops reading at `limit` bytes, counted after decompression. */
export async function readBytes(
  response: Response,
  limit: number,
): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, limit)), isCut: size > limit }
}
