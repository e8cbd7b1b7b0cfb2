// A REST API's operations as tools.
export type { OpenApiOperation, ToolsFromOpenApiOptions } from './sources/openapi/options.js'
export { type OpenApiTool, toolsFromOpenApi } from './sources/openapi/tools.js'
