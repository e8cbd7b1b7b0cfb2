// A REST API's operations as tools.
export type { OpenApiOperation, ToolsFromOpenApiOptions } from './openapi/options.js'
export { type OpenApiTool, toolsFromOpenApi } from './openapi/tools.js'
