import { valibotToJsonSchema } from '../../embedded/converters.js'
import {
  bigintNode,
  type Conversion,
  dateNode,
  mapNode,
  NEVER,
  type SchemaNode,
  setNode,
} from './stand-ins.js'

export interface ValibotSchema {
  kind: string
  type: string
  key: ValibotSchema
  value: ValibotSchema
}

function standIn(schema: ValibotSchema, conversion: Conversion<ValibotSchema>): SchemaNode | undefined {
  switch (schema.type) {
    case 'date':
      return dateNode()
    case 'bigint':
      return bigintNode(conversion.side)
    case 'set':
      return setNode(conversion.member(schema.value))
    case 'map':
      return mapNode(conversion.member(schema.key), conversion.member(schema.value))
    case 'undefined':
      return NEVER
    case 'non_optional':
    case 'non_nullable':
    case 'non_nullish':
      return conversion.member((schema as unknown as { wrapped: ValibotSchema }).wrapped)
  }
  return undefined
}

const KEEPS_TYPE = /^(trim|to_(lower|upper|min|max)_|normalize|brand|flavor|readonly|(filter|sort)_items)/

/** What a transformation leaves of the type before it. */
function transformed(action: ValibotSchema): SchemaNode | undefined {
  if (action.kind !== 'transformation' || KEEPS_TYPE.test(action.type)) return undefined
  if (action.type === 'to_date') return dateNode()
  if (action.type === 'to_bigint') return bigintNode('output')
  const type = /^to_(string|number|boolean)$/.exec(action.type)?.[1]
  return type ? { type } : {}
}

export function convertValibot(schema: ValibotSchema, conversion: Conversion<ValibotSchema>): SchemaNode {
  return valibotToJsonSchema(schema, {
    target: 'draft-2020-12',
    typeMode: conversion.side,
    // Refinements have no JSON Schema; the schema itself enforces them.
    errorMode: 'ignore',
    overrideSchema: (node: { valibotSchema: ValibotSchema }) => standIn(node.valibotSchema, conversion),
    overrideAction: (node: { valibotAction: ValibotSchema }) =>
      conversion.side === 'output' ? transformed(node.valibotAction) : undefined,
  })
}
