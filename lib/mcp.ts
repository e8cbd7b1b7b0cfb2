// MCP in both directions: a server's tools for a code mode, and a code mode as a server.
export type { McpClient } from './mcp/client/sdk-client.js'
export { type McpTool, type McpTools, toolsFromMcp, type ToolsFromMcpOptions } from './mcp/client/tools.js'
export { createMcpServer } from './mcp/server/sdk1.js'
export { createMcpServerFactory } from './mcp/server/sdk2.js'
