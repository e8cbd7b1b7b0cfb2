# Build with `node scripts/build-addon.js`, which puts cJSON and UnifiedSource.cc into the build folder.
{
  'variables': {'sanitizer%': ''},
  'targets': [{
    'target_name': 'codemode_isolate',
    'sources': [
      'cJSON.c',
      'UnifiedSource.cc',
      '<!@(find csrc/ -name "*.c" -not -path "*/wasm/*")',
    ],
    'include_dirs': ['.', 'csrc', 'cjson', 'node-addon-api', 'uv'],
    'defines': [
      # Without it, cJSON misreads 1.5 under a locale with a decimal comma.
      'ENABLE_LOCALES',
      'CJSON_HIDE_SYMBOLS',
      'NAPI_VERSION=9',
      'NAPI_CPP_EXCEPTIONS',
      'NODE_ADDON_API_CPP_EXCEPTIONS_ALL',
      # A Worker can be terminated in the middle of any call.
      'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
    ],
    'cflags!': ['-O3', '-fno-exceptions'],
    'cflags': ['-O2', '-fvisibility=hidden', '-ffunction-sections', '-fdata-sections'],
    'cflags_c': ['-std=c11'],
    'cflags_cc!': ['-fno-exceptions', '-std=gnu++17'],
    'cflags_cc': ['-std=gnu++20', '-fvisibility-inlines-hidden'],
    'conditions': [
      ['OS=="linux"', {
        'ldflags': [
          # Our threads may outlive the Worker that loaded the addon, so its code must stay mapped.
          '-Wl,-z,nodelete',
          # A private libstdc++ lets the binary load on systems older than the compiler.
          '-static-libstdc++',
          '-Wl,--exclude-libs,ALL',
          '-Wl,--gc-sections',
        ],
      }],
      # scripts/sanitize-binding.js
      ['sanitizer!=""', {
        'cflags!': ['-O2'],
        'cflags': ['-O1', '-g1', '-fno-omit-frame-pointer', '-fsanitize=<(sanitizer)'],
        'cflags_cc': ['-include', 'test/system/sanitize/planted.h'],
        # The sanitizer has to see the calls into libstdc++.
        'ldflags!': ['-static-libstdc++'],
        'ldflags': ['-fsanitize=<(sanitizer)'],
      }],
    ],
    'xcode_settings': {
      'CLANG_CXX_LANGUAGE_STANDARD': 'gnu++20',
      'GCC_C_LANGUAGE_STANDARD': 'c11',
      'GCC_ENABLE_CPP_EXCEPTIONS': 'YES',
      'GCC_OPTIMIZATION_LEVEL': '2',
      'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES',
      'MACOSX_DEPLOYMENT_TARGET': '13.5',
    },
  }],
}
