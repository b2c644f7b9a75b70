# The target is from another folder.
locum_add_kernels(kernel_host scale.cl DEFINES "ROUNDED(x)=(x + 0x1p23f - 0x1p23f)")
