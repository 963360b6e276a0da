# shellcheck shell=bash
# Sourced from the project's top folder. Lets cargo build the standard library for another system, with a private
# copy of the toolchain, so that rustup's own stays as it is and needs no further target.

cross=$PWD/target/cross
version=$(rustc --version | cut -d' ' -f2)
toolchain=$cross/rust-$version

if [[ ! -d $toolchain/lib/rustlib/src ]]; then
    sysroot=$(rustc --print sysroot)
    rm -rf "$toolchain" "$cross/source"
    mkdir -p "$toolchain"
    cp -a "$sysroot/bin" "$sysroot/lib" "$toolchain/"
    if [[ ! -d $toolchain/lib/rustlib/src ]]; then
        micromamba create --quiet --yes --prefix "$cross/source" --channel conda-forge --no-deps "rust-src=$version"
        cp -aL "$cross/source/lib/rustlib/src" "$toolchain/lib/rustlib/"
    fi
fi

export PATH=$toolchain/bin:$PATH
export CARGO_TARGET_DIR=$cross/build
export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
