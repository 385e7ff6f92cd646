// Attaches to NVTX as Nsight does, and prints the ranges.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

namespace {

nvtxRangeId_t start(const char* name) { return std::printf("start %s\n", name); }
int push(const char* name) { return std::printf("push %s\n", name); }
int pop() { return std::puts("pop"); }

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(tables(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
  *table[NVTX_CBID_CORE_RangeStartA] = reinterpret_cast<NvtxFunctionPointer>(start);
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}
