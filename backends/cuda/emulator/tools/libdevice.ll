; Stands in for libdevice.10.bc, which LLVM also reads as text. It defines nothing, so calls such
; as __nv_expf stay in the PTX, and ptx/libdevice.cc answers them.
target triple = "nvptx64-nvidia-cuda"
