import { zod3KeepDefault, zod3ParseDefinition, zod3ToJsonSchema } from '../../embedded/converters.js'
import {
  bigintNode,
  type Conversion,
  dateNode,
  mapNode,
  REVIVE,
  type SchemaNode,
  setNode,
} from './stand-ins.js'

interface Definition {
  typeName: string
  description?: string
  unknownKeys?: string
  effect?: { type: string }
  schema: Zod3Schema
  keyType: Zod3Schema
  valueType: Zod3Schema
}

export interface Zod3Schema {
  _def: Definition
}

interface Place {
  currentPath: string[]
}

function standIn(def: Definition, place: Place, conversion: Conversion<Zod3Schema>): SchemaNode | undefined {
  switch (def.typeName) {
    case 'ZodDate':
      return dateNode()
    case 'ZodBigInt':
      return bigintNode(conversion.side)
    case 'ZodSet':
      return setNode(conversion.member(def.valueType))
    case 'ZodMap':
      return mapNode(conversion.member(def.keyType), conversion.member(def.valueType))
    case 'ZodPipeline':
      conversion.runsUserCode = true
      return undefined
    case 'ZodEffects':
      conversion.runsUserCode = true
      if (def.effect?.type === 'transform' && conversion.side === 'output') return {}
      if (def.effect?.type !== 'preprocess') return undefined
      return { ...zod3ParseDefinition(def.schema._def, place), [REVIVE]: 'nothing' }
  }
  return undefined
}

export function convertZod3(schema: Zod3Schema, conversion: Conversion<Zod3Schema>): SchemaNode {
  const node = zod3ToJsonSchema(schema, {
    pipeStrategy: conversion.side,
    // An object that strips unknown keys neither refuses nor invites them.
    removeAdditionalStrategy: 'strict',
    postProcess(node: SchemaNode | undefined, def: Definition) {
      if (def.unknownKeys === 'strip' && node?.additionalProperties === true) delete node.additionalProperties
      return node
    },
    override(
      def: Definition,
      place: Place,
      seen: { path: string[] } | undefined,
      again: boolean | undefined,
    ) {
      const node = standIn(def, place, conversion)
      if (node) return def.description ? { ...node, description: def.description } : node
      // Only recursion needs a reference; a schema that is merely used twice reads better in place.
      const reused = seen && !again && seen.path.some((step, index) => step !== place.currentPath[index])
      return reused ? zod3ParseDefinition(def, place, true) : zod3KeepDefault
    },
  })
  // Without it, tuples in the spelling of draft 7 and of 2020-12 are both understood.
  delete node.$schema
  return node
}
