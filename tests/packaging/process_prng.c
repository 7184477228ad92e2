/* Wine 8 lacks bcryptprimitives.dll, which Windows has and Rust's standard library imports.
 * This stands in for it in tests, and is never shipped. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T length) {
  return RtlGenRandom(data, (ULONG)length);
}
