/* The stretches of a program that it runs again as a whole when a call in them fails, and their calls. */
#ifndef CM_LEDGER_BLOCKS_H
#define CM_LEDGER_BLOCKS_H

#include "functions.h"

#define CM_MAX_BLOCK_CALLS 48

typedef struct cm_block_call {
  uint32_t tool; /* see cm_source_hash */
  uint16_t block;
  bool is_unordered; /* its block has a loop, or makes calls together */
} cm_block_call;

typedef struct cm_blocks {
  size_t count;
  size_t bytes_read;
  cm_block_call calls[CM_MAX_BLOCK_CALLS]; /* each block's in the order of its text */
} cm_blocks;

void cm_blocks_add(cm_blocks *blocks, const cm_functions *functions, cm_text code);
/* When a call of `failed` fails, the program may call `tool` again. An empty `failed` stands for any tool. */
bool cm_blocks_go_back_to(const cm_blocks *blocks, cm_text tool, cm_text failed);

#endif
