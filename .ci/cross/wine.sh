# shellcheck shell=bash
# Sourced from the project's top folder. Afterwards `cargo test` builds for Windows and runs the tests under Wine.

# shellcheck source=.ci/cross/toolchain.sh
source .ci/cross/toolchain.sh

.ci/apt-install wine wine64 gcc-mingw-w64-x86-64-win32

export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES=winemenubuilder.exe= LC_ALL=C.UTF-8
random_library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [[ ! -f $random_library ]]; then
    # Without the overrides it would offer to download Mono and Gecko.
    WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= wineboot --init
    wine winecfg -v win10
    [[ -f $random_library ]] || x86_64-w64-mingw32-gcc -Wall -Werror -shared -o "$random_library" .ci/cross/prng.c
fi

export CARGO_BUILD_TARGET=x86_64-pc-windows-gnu CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
# One build both lints and makes the programs.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
