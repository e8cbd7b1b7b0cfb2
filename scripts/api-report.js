// `npm run api` records the public API in api/, a file for each entry. With --check it fails if they differ.
import { mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, join } from 'node:path'
import { ensureDependencies, readJson } from './lib/dependencies.js'
import { buildTypes } from './lib/product.js'
import { capture, main, root, SetupError } from './lib/project.js'

const check = process.argv.includes('--check')

/** @param {string} types An entry's declaration file. */
const settingsFor = (types) => ({
  packageJsonFullPath: join(root, 'package.json'),
  configObjectFullPath: undefined,
  configObject: {
    projectFolder: root,
    mainEntryPointFilePath: join(root, types),
    newlineKind: 'lf',
    compiler: {
      overrideTsconfig: { compilerOptions: readJson('tsconfig.json').compilerOptions, files: [types] },
    },
    apiReport: {
      enabled: true,
      reportFileName: basename(types, '.d.ts'),
      reportFolder: join(root, 'api'),
      reportTempFolder: join(root, 'build/api'),
      // A type that a public signature mentions is part of the API, whether or not it has a public name.
      includeForgottenExports: true,
    },
    tsdocMetadata: { enabled: false },
    messages: { extractorMessageReporting: { default: { logLevel: 'none' } } },
  },
})

await main(() => {
  ensureDependencies()
  ensureDependencies('test/system/package')
  buildTypes()
  const requireTool = createRequire(join(root, 'test/system/package/'))
  const { CompilerState, Extractor, ExtractorConfig } = requireTool('@microsoft/api-extractor')
  const entries = Object.values(readJson('package.json').exports).flatMap((entry) => entry.types ?? [])
  const configs = entries.map((types) => ExtractorConfig.prepare(settingsFor(types)))
  const compilerState = CompilerState.create(configs[0], {
    additionalEntryPoints: entries.map((types) => join(root, types)),
  })
  mkdirSync('api', { recursive: true })
  for (const config of configs) Extractor.invoke(config, { compilerState, localBuild: !check })
  if (!check) return
  try {
    capture('diff', ['-ru', 'api', 'build/api'])
  } catch (error) {
    const { message } = /** @type {Error} */ (error)
    throw new SetupError(`${message}\nThe public API has changed. If you meant it to, run: npm run api`)
  }
})
