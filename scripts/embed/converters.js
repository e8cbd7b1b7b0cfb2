// Bundles the schema libraries' converters, which as dependencies would make every user install zod and valibot.
import { build } from 'esbuild'
import { recordBundled } from '../lib/notices.js'

const contents = `
  export { toJSONSchema as zod4ToJsonSchema } from 'zod/v4/core'
  export { toJsonSchema as valibotToJsonSchema } from '@valibot/to-json-schema'
  export {
    ignoreOverride as zod3KeepDefault,
    parseDef as zod3ParseDefinition,
    zodToJsonSchema as zod3ToJsonSchema,
  } from 'zod-to-json-schema'
`

/**
 * Of zod 3 its converter reads only an enum whose values are its keys.
 * @type {import('esbuild').Plugin}
 */
const withoutZod3 = {
  name: 'without-zod-3',
  setup(bundler) {
    bundler.onResolve({ filter: /^zod\/v3$/ }, ({ path }) => ({ path, namespace: 'zod3' }))
    bundler.onLoad({ filter: /./, namespace: 'zod3' }, async () => {
      const { ZodFirstPartyTypeKind } = await import('zod/v3')
      return { contents: `export const ZodFirstPartyTypeKind = ${JSON.stringify(ZodFirstPartyTypeKind)}` }
    })
  },
}

/** @returns {Promise<string>} */
export default async function bundleConverters() {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    write: false,
    format: 'esm',
    target: 'es2022',
    minify: true,
    logLevel: 'error',
    plugins: [withoutZod3],
    metafile: true,
  })
  recordBundled(Object.keys(metafile.inputs))
  return outputFiles[0]?.text ?? ''
}
