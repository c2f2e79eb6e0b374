#pragma once

// Libraries are built with hidden visibility, so only what carries this is an entry point.
#define TFMATRIX_EXPORT extern "C" __attribute__((visibility("default")))
