#pragma once

// 1 for the meanings of OCCA 1.x, where sizes and copies count bytes; 2 for those of 2.x, where they count entries.
#ifndef RILL_OCCA_API
#define RILL_OCCA_API 2
#endif
