/* The names by which JavaScript sees a function. They mean nothing to a native compiler or linter. */
#ifndef CM_WASM_LINKAGE_H
#define CM_WASM_LINKAGE_H

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define EXPORT(name)
#define IMPORT(name)
#endif

#endif
