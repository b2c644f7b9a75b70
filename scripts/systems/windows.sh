# For scripts/cross: Windows x86-64, under Wine, whose OpenCL.dll leads to this machine's PoCL.
export WINEPREFIX=$prefix/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b'
export OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY

link_headers
build_libraries
build_googletest

configure -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_PREFIX_PATH=/ -DBoost_INCLUDE_DIR="$prefix/include"
