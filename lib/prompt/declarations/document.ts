export * from '../../base/schema-document.js'
