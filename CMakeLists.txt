# The C core with its tests and fuzz targets. `npm test` and `npm run fuzz` drive this file.
cmake_minimum_required(VERSION 3.20)
project(codemode_core C CXX)

option(CM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CM_FUZZ "Build the libFuzzer targets, sanitized, instead of the tests (needs clang)" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

execute_process(
  COMMAND node --input-type=module --eval
          "console.log((await import('./scripts/lib/cjson.js')).cjsonSourceDirectory())"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE CJSON_DIR OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)

if(CM_SANITIZE OR CM_FUZZ)
  set(SANITIZERS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${SANITIZERS} -g1 -fno-omit-frame-pointer)
  add_link_options(${SANITIZERS})
endif()
if(CM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
# The core is optimised as it is in the addon. The tests are not, since compiling them takes the most time.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-O2>)

add_library(cjson STATIC "${CJSON_DIR}/cJSON.c")
target_include_directories(cjson SYSTEM PUBLIC "${CJSON_DIR}")
target_compile_definitions(cjson PRIVATE ENABLE_LOCALES)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS csrc/*.c)
list(FILTER CORE_SOURCES EXCLUDE REGEX "/csrc/wasm/")
add_library(core STATIC ${CORE_SOURCES})
target_include_directories(core PUBLIC . csrc)
target_compile_options(core PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
target_link_libraries(core PUBLIC cjson m)

if(CM_FUZZ)
  file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS test/csrc/fuzz/*_fuzz.c)
  foreach(source IN LISTS FUZZ_SOURCES)
    cmake_path(GET source STEM target)
    add_executable(${target} "${source}")
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${target} PRIVATE core)
  endforeach()
else()
  if(CMAKE_CROSSCOMPILING)
    # The installed library is for this machine. Debian ships the source with it.
    add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
  else()
    find_package(GTest REQUIRED)
  endif()
  enable_testing()
  # One program per file, so that `cmake --build … --target json_test` builds no other test.
  file(GLOB TEST_SOURCES CONFIGURE_DEPENDS test/csrc/*_test.cc)
  foreach(source IN LISTS TEST_SOURCES)
    cmake_path(GET source STEM target)
    add_executable(${target} "${source}")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
    target_link_libraries(${target} PRIVATE core GTest::gtest_main)
    add_test(NAME ${target} COMMAND ${target} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endforeach()
endif()
