// The package's `exports` hide its own declarations.
declare module 'event-target-shim' {
  export const Event: typeof globalThis.Event
  export const EventTarget: typeof globalThis.EventTarget
  export function defineEventAttribute(target: object, type: string): void
  export function setErrorHandler(handler: (thrown: unknown) => void): void
  export function setWarningHandler(handler: () => void): void
}
