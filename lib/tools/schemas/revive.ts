// Turns JSON back into the Dates, BigInts, Sets and Maps that a schema asks for. What does not fit is left as it
// is, for the validator to refuse.
import { isObject } from '../../base/objects.js'
import { listOf } from '../../base/schema-document.js'
import { Match } from '../../core/core.js'
import { matchPattern } from '../../core/patterns.js'
import { NUMERIC_KEY, type Revival, REVIVE, type SchemaNode } from './stand-ins.js'

const ISO_DATE = /^(\d{4}|[+-]\d{6})-(\d\d)-(\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/i

/** References can cycle without consuming any of the value. */
const MAX_HOPS = 32

function toDate(value: unknown): Date | undefined {
  const parts = typeof value === 'string' ? ISO_DATE.exec(value) : null
  if (!parts) return undefined
  const [text, year, month, day, time, , , zone] = parts
  // Date would roll 30 February over into March, and read a time without a zone in the host's.
  const midnight = new Date(`${year}-${month}-${day}`)
  const date = new Date(time && !zone ? `${text}Z` : text)
  return midnight.getUTCDate() === Number(day) && !Number.isNaN(date.getTime()) ? date : undefined
}

function toBigInt(value: unknown): bigint | undefined {
  const whole = typeof value === 'string' ? /^-?\d{1,10000}$/.test(value) : Number.isSafeInteger(value)
  return whole ? BigInt(value as string | number) : undefined
}

function toMap(value: unknown, node: SchemaNode): Map<unknown, unknown> | undefined {
  if (Array.isArray(value)) {
    const paired = value.every((entry) => Array.isArray(entry) && entry.length === 2)
    return paired ? new Map(value as [unknown, unknown][]) : undefined
  }
  if (!isPlain(value)) return undefined
  const numeric = isObject(node.propertyNames) && node.propertyNames.pattern === NUMERIC_KEY
  return new Map(
    Object.entries(value).map(([key, item]) => [numeric && key.trim() ? Number(key) : key, item]),
  )
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype
}

function hasType(value: unknown, type: unknown): boolean {
  if (Array.isArray(type)) return type.some((one) => hasType(value, one))
  if (type === 'integer') return Number.isInteger(value)
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value)
}

function itemNode(node: SchemaNode, index: number): unknown {
  if (Array.isArray(node.items)) return node.items[index] ?? node.additionalItems
  return listOf(node.prefixItems)[index] ?? node.items
}

function propertyNode(node: SchemaNode, key: string): unknown {
  const { properties } = node
  if (isObject(properties) && Object.hasOwn(properties, key)) return properties[key]
  const patterned = Object.entries(node.patternProperties ?? {}).find(
    ([pattern]) => matchPattern(pattern, key) === Match.YES,
  )
  return patterned ? patterned[1] : node.additionalProperties
}

export class Reviver {
  constructor(private readonly root: SchemaNode) {}

  /** Never changes `value`. */
  revive(value: unknown, node: unknown = this.root, hops = 0): unknown {
    if (!isObject(node) || hops > MAX_HOPS) return value
    const revival = node[REVIVE] as Revival | undefined
    if (revival === 'nothing') return value
    if (revival === 'date') return toDate(value) ?? value
    if (revival === 'bigint') return toBigInt(value) ?? value

    const branch = listOf(node.anyOf ?? node.oneOf).find((one) => this.fits(value, one, 0))
    for (const part of [this.target(node), branch, ...listOf(node.allOf)]) {
      if (part) value = this.revive(value, part, hops + 1)
    }
    value = this.reviveMembers(value, node)
    if (revival === 'set' && Array.isArray(value)) return new Set(value)
    return revival === 'map' ? (toMap(value, node) ?? value) : value
  }

  private reviveMembers(value: unknown, node: SchemaNode): unknown {
    if (Array.isArray(value) && (node.items || node.prefixItems)) {
      return value.map((item, index) => this.revive(item, itemNode(node, index) ?? true))
    }
    if (!isPlain(value) || !(node.properties || node.additionalProperties || node.patternProperties))
      return value
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.revive(item, propertyNode(node, key) ?? true)]),
    )
  }

  private target(node: SchemaNode): unknown {
    if (typeof node.$ref !== 'string') return undefined
    const steps = node.$ref.split('/').slice(1)
    return steps.reduce<unknown>(
      (place, step) => (place as SchemaNode | undefined)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')],
      this.root,
    )
  }

  /** Tells a union's branches apart by their first levels, so that the cost stays linear in the value. */
  private fits(value: unknown, node: unknown, hops: number, levels = 2): boolean {
    if (!isObject(node) || hops > MAX_HOPS) return node !== false
    if (node[REVIVE] === 'date') return toDate(value) !== undefined
    if (node[REVIVE] === 'bigint') return toBigInt(value) !== undefined
    if (node.not || (node.type && !hasType(value, node.type))) return false
    if (('const' in node && node.const !== value) || (node.enum && !listOf(node.enum).includes(value)))
      return false

    const fitsHere = (part: unknown): boolean => this.fits(value, part, hops + 1, levels)
    const branches = node.anyOf ?? node.oneOf
    if (branches && !listOf(branches).some(fitsHere)) return false
    if (!fitsHere(this.target(node)) || !listOf(node.allOf).every(fitsHere)) return false
    if (levels === 0) return true
    if (Array.isArray(value)) {
      return value.every((item, index) => this.fits(item, itemNode(node, index), 0, levels - 1))
    }
    if (!isPlain(value)) return true
    return (
      listOf(node.required).every((key) => Object.hasOwn(value, key as string)) &&
      Object.keys(value).every((key) => this.fits(value[key], propertyNode(node, key), 0, levels - 1))
    )
  }
}
