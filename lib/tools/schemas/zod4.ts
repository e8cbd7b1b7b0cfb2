// zod 4 and zod/mini.
import { zod4ToJsonSchema } from '../../embedded/converters.js'
import {
  bigintNode,
  type Conversion,
  dateNode,
  mapNode,
  NEVER,
  REVIVE,
  type SchemaNode,
  setNode,
} from './stand-ins.js'

export interface Zod4Schema {
  _zod: {
    bag?: { Class?: unknown }
    def: {
      type: string
      checks?: { _zod: { def: { check: string } } }[]
      defaultValue: unknown
      in: Zod4Schema
      innerType: Zod4Schema
      keyType: Zod4Schema
      valueType: Zod4Schema
    }
  }
  '~standard': { jsonSchema?: Record<string, (options: object) => SchemaNode> }
  meta?(): object | undefined
}

function standIn(schema: Zod4Schema, conversion: Conversion<Zod4Schema>): SchemaNode | undefined {
  const { def } = schema._zod
  if (def.checks?.some((check) => check._zod.def.check === 'custom')) conversion.runsUserCode = true
  switch (def.type) {
    case 'date':
      return dateNode()
    case 'bigint':
      return bigintNode(conversion.side)
    case 'default':
      // zod leaves this one out.
      return def.innerType._zod.def.type === 'bigint' ? { default: String(def.defaultValue) } : undefined
    case 'set':
      return setNode(conversion.member(def.valueType))
    case 'map':
      return mapNode(conversion.member(def.keyType), conversion.member(def.valueType))
    case 'undefined':
      return NEVER
    case 'pipe':
      conversion.runsUserCode = true
      return def.in._zod.def.type === 'transform' ? { [REVIVE]: 'nothing' } : undefined
    case 'custom':
      conversion.runsUserCode = true
      return schema._zod.bag?.Class === Date ? dateNode() : undefined
    case 'transform':
    case 'promise':
      conversion.runsUserCode = true
  }
  return undefined
}

export function convertZod4(schema: Zod4Schema, conversion: Conversion<Zod4Schema>): SchemaNode {
  const target = 'draft-2020-12'
  const libraryOptions = {
    unrepresentable: 'any',
    override: (node: { zodSchema: Zod4Schema; jsonSchema: SchemaNode }) =>
      Object.assign(node.jsonSchema, standIn(node.zodSchema, conversion)),
  }
  const own = schema['~standard'].jsonSchema?.[conversion.side]
  if (own) return own({ target, libraryOptions })
  // Before 4.1.13 each copy of zod keeps its descriptions to itself.
  const metadata = schema.meta && { get: (member: Zod4Schema) => member.meta?.() }
  return zod4ToJsonSchema(schema, { ...libraryOptions, target, io: conversion.side, metadata })
}
