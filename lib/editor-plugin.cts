// A plugin for TypeScript's language server. A program is the body of a function, so it may `return`, and no compiler
// option allows that in a file.
import type TypeScript from 'typescript'

/** "A 'return' statement can only be used within a function body." */
const RETURN_OUTSIDE_FUNCTION = 1108

const plugin: TypeScript.server.PluginModuleFactory = () => ({
  create: ({ languageService }) => ({
    ...languageService,
    getSemanticDiagnostics: (file) =>
      languageService.getSemanticDiagnostics(file).filter(({ code }) => code !== RETURN_OUTSIDE_FUNCTION),
  }),
})

export = plugin
