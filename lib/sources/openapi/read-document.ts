// From what the host gives as the document to an `ApiDocument`.
import { fileURLToPath } from 'node:url'
import { type Fields, isObject, isThenable, messageOf } from '../../base/objects.js'
import { describeValue, wrongOption } from '../../base/options.js'
import { ApiDocument } from './document.js'
import { joinLinkedFiles } from './linked-files.js'
import { OWNER } from './options.js'
import { type DocumentAccess, DocumentOrigin, Unavailable } from './origin.js'
import { parseDocument } from './parse.js'

function unusable(problem: string): TypeError {
  return new TypeError(`${OWNER}: ${problem}`)
}

/** Puts the subject before the message of what `read` throws. A download that may work later is `retryable`. */
async function about<Result>(subject: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read()
  } catch (error) {
    throw Object.assign(
      unusable(`${subject} ${messageOf(error)}`),
      error instanceof Unavailable && { retryable: true },
    )
  }
}

function checkedRoot(root: unknown): Fields {
  if (typeof root === 'string')
    throw unusable(
      'a string must be the text of the document, not a path or a URL. Give those as a URL object',
    )
  if (!isObject(root))
    throw wrongOption(OWNER, 'the document', 'an object, JSON or YAML text, or a URL', root)
  const version = root.openapi ?? root.swagger ?? root.swaggerVersion
  if (version === undefined)
    throw unusable('this is no OpenAPI document: it has neither an "openapi" nor a "swagger" field')
  // A later version may have operations and parameters that would be lost without a word.
  if (!/^(2(\.|$)|3($|\.[012](\D|$)))/.test(String(version as string)))
    throw unusable(
      `the document's version is ${describeValue(version)}. OpenAPI 3.0 to 3.2 and Swagger 2 are read`,
    )
  return root
}

async function readFrom(url: URL, access: DocumentAccess): Promise<ApiDocument> {
  if (!/^(file|https?):$/.test(url.protocol))
    throw unusable("the document's URL must be a file:, http: or https: one")
  // A web address may hold a key.
  const subject = url.protocol === 'file:' ? fileURLToPath(url) : 'the document'
  const origin = new DocumentOrigin(url, access)
  const file = await about(subject, () => origin.readRoot())
  const root = checkedRoot(await about(subject, () => parseDocument(file.bytes, file.contentType)))
  return ApiDocument.of(root, await about(subject, () => joinLinkedFiles(root, file.url, origin)))
}

export async function readDocument(source: unknown, access: DocumentAccess): Promise<ApiDocument> {
  if (isThenable(source)) throw unusable('the document is a promise. Await it first')
  if (source instanceof URL) return readFrom(source, access)
  const isText = typeof source === 'string' || source instanceof Uint8Array
  return ApiDocument.of(
    checkedRoot(isText ? await about('the document', () => parseDocument(source)) : source),
  )
}
