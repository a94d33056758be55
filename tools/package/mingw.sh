# shellcheck shell=bash
# The Windows toolchain: clang with Debian's MinGW-w64, and static libraries built from Debian's source packages.
# Their sources are compiled directly, since their configure scripts would take longer than the compiler.

# shellcheck source=tools/package/debian.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/debian.sh"

sysroot=$root/build-sysroot/windows
sources=$sysroot-sources
cross_file=$sysroot.ini
source_packages=(cjson libcsv libdeflate libisal expat libyaml utf8proc zlib freetype libjpeg-turbo pixman cairo)
# Debian's MinGW-w64 defaults to msvcrt.dll, which lacks C99 and UTF-8.
windows_compiler=(clang-22 --target=x86_64-w64-mingw32 -D_UCRT -D__MSVCRT_VERSION__=0xE00 "-isystem$sysroot/include")

# create_library NAME PKG_CONFIG_NAME "PUBLIC_FLAGS" "PRIVATE_FLAGS" SOURCE...
create_library() {
    local name=$1 module=$2 public_flags=$3 private_flags=$4 version=${PWD#"$sources/$package-"}
    shift 4
    rm -f ./*.o "$sysroot/lib/lib$name.a"
    # shellcheck disable=SC2086 # lists of words
    printf '%s\n' "$@" | xargs -n 4 -P "$(($(nproc) + 2))" "${windows_compiler[@]}" -c -w -std=gnu11 -O2 -DNDEBUG \
        -fvisibility=hidden -ffunction-sections -fdata-sections -I. $public_flags $private_flags ||
        fail "Failed to compile lib$name for Windows."
    x86_64-w64-mingw32-ar rcs "$sysroot/lib/lib$name.a" ./*.o
    printf '%s\n' "Name: $module" "Description: $module" "Version: ${version%%[+/]*}" "Cflags: $public_flags" \
        "Libs: -L$sysroot/lib -l$name" >"$sysroot/lib/pkgconfig/$module.pc"
}

install_headers() {
    cp -r "$@" "$sysroot/include"
}

build_cjson() {
    install_headers cJSON.h
    create_library cjson libcjson -DCJSON_HIDE_SYMBOLS -DENABLE_LOCALES cJSON.c
}

build_libcsv() {
    install_headers csv.h
    create_library csv libcsv '' '' libcsv.c
}

build_libdeflate() {
    install_headers libdeflate.h
    create_library deflate libdeflate '' '' lib/*.c lib/x86/*.c
}

# The decompressor, without the assembly code.
build_libisal() {
    mkdir -p "$sysroot/include/isa-l"
    cp include/{igzip_lib,types}.h "$sysroot/include/isa-l"
    create_library isal libisal '' '-Iinclude -Iigzip' crc/crc{_base,64_base,_base_aliases}.c \
        igzip/{adler32_base,encode_df,flatten_ll,huff_codes,hufftables_c,proc_heap_base}.c \
        igzip/igzip{,_base,_base_aliases,_icf_base,_icf_body,_inflate}.c
}

build_expat() {
    cd expat/lib || return
    install_headers expat.h expat_external.h
    printf '#define %s\n' 'BYTEORDER 1234' 'XML_CONTEXT_BYTES 1024' 'XML_DTD 1' 'XML_GE 1' 'XML_NS 1' >expat_config.h
    create_library expat expat -DXML_STATIC '' xmlparse.c xmlrole.c xmltok.c
}

build_libyaml() {
    install_headers include/yaml.h
    printf '#define YAML_VERSION_%s\n' 'MAJOR 0' 'MINOR 0' 'PATCH 0' 'STRING ""' >config.h
    create_library yaml yaml-0.1 -DYAML_DECLARE_STATIC -DHAVE_CONFIG_H src/{api,loader,parser,reader,scanner}.c
}

build_utf8proc() {
    install_headers utf8proc.h
    create_library utf8proc libutf8proc -DUTF8PROC_STATIC '' utf8proc.c
}

build_zlib() {
    install_headers zlib.h zconf.h
    create_library z zlib '' '' {adler32,compress,crc32,deflate,trees,zutil}.c
}

# TrueType and OpenType outlines, and the rasterizer.
build_freetype() {
    printf 'FT_USE_MODULE(%s)\n' 'FT_Driver_ClassRec, '{tt,cff}_driver_class \
        'FT_Module_Class, '{psaux,psnames,sfnt}_module_class 'FT_Renderer_Class, ft_smooth_renderer_class' \
        >include/freetype/config/ftmodule.h
    sed -i '/^#define FT_CONFIG_OPTION_\(USE_ZLIB\|SVG\)/d' include/freetype/config/ftoption.h
    install_headers include/*
    create_library freetype freetype2 '' '-DFT2_BUILD_LIBRARY' \
        src/base/ft{base,bitmap,debug,fstype,init,mm,synth,system}.c \
        src/{cff/cff,psaux/psaux,psnames/psnames,sfnt/sfnt,smooth/smooth,truetype/truetype}.c
}

# Without the assembly code, whose integer transforms give the same bytes.
build_libjpeg-turbo() {
    grep -v WITH_SIMD /usr/include/x86_64-linux-gnu/jconfig.h >jconfig.h
    sed 's/@INLINE@/inline __attribute__((always_inline))/; s/@THREAD_LOCAL@/__thread/; s/@SIZE_T@/8/; /#cmakedefine/d' \
        jconfigint.h.in >jconfigint.h
    cp jversion.h.in jversion.h
    install_headers jconfig.h jerror.h jmorecfg.h jpeglib.h
    # shellcheck disable=SC2046 # one argument for each file
    create_library jpeg libjpeg '' '' jsimd_none.c jcarith.c jdarith.c jaricom.c \
        $(sed -n '/^set(JPEG_SOURCES jcapimin/,/)/p' CMakeLists.txt | grep -oE '\w+\.c')
}

# cairo refers to pixman's compositor, which a vector PDF never calls, so it is not optimized.
build_pixman() {
    cd pixman || return
    install_headers pixman.h pixman-version.h
    # shellcheck disable=SC2046 # one argument for each file
    create_library pixman-1 pixman-1 '' '-O0 -DPACKAGE=pixman' $(grep -oE '[a-z0-9-]+\.c' Makefile.sources)
}

# The PDF surface and FreeType fonts. A plot has few paths, so it is not optimized either.
build_cairo() {
    cd src || return
    printf '#define CAIRO_HAS_%s 1\n' FT_FONT {IMAGE,MIME,OBSERVER,PDF,RECORDING}_SURFACE USER_FONT >cairo-features.h
    echo '#define CAIRO_FEATURES_H' >>cairo-features.h
    printf '#define HAVE_%s 1\n' CXX11_ATOMIC_PRIMITIVES FT_GET_X11_FONT_FORMAT FT_GLYPHSLOT_{EMBOLDEN,OBLIQUE} \
        FT_LOAD_SFNT_TABLE FT_DONE_MM_VAR STDINT_H UINT64_T ___UINT128_T >config.h
    printf '#define SIZEOF_%s\n' 'INT 4' 'LONG 4' 'LONG_LONG 8' 'VOID_P 8' >>config.h
    # The UCRT rounds a tie away from zero, and MinGW-w64 to even, as glibc does.
    printf '%s\n' '#include <stdio.h>' '#define _snprintf __mingw_snprintf' >>config.h
    install_headers cairo.h cairo-{deprecated,features,ft,pdf}.h ../cairo-version.h
    # A font subset's name is a hash of an array of long. Widened to 64 bits, it gives the name that Linux gives.
    local widen='uint64_t ids[font_subset->num_glyphs + 1]; for (i = 0; i < font_subset->num_glyphs; i++) ids[i] = font_subset->glyphs[i];'
    sed -i "s/hash = _hash_data ((unsigned char \*) (font_subset->glyphs),/$widen hash = _hash_data ((unsigned char *) ids,/
        s/num_glyphs \* sizeof(unsigned long), hash/num_glyphs * sizeof *ids, hash/" cairo-pdf-surface.c
    # The DLL initializes the mutexes in DllMain. Otherwise the first call does, which is not thread-safe.
    printf '%s\n' '#include "cairo-mutex.c"' \
        '__attribute__((constructor)) static void initialize_mutexes(void) { _cairo_mutex_initialize(); }' >mutex.c
    # shellcheck disable=SC2046 # one argument for each file
    create_library cairo cairo -DCAIRO_WIN32_STATIC_BUILD '-O0 -DHAVE_CONFIG_H -DWIN32_LEAN_AND_MEAN' mutex.c \
        $(sed -n '/^cairo_sources =/,/NULL/p; /^_cairo_font_subset_sources/,/NULL/p' Makefile.sources |
            grep -oE 'cairo[a-z0-9-]*\.c' | grep -vx cairo-mutex.c) \
        cairo-{deflate-stream,ft-font,pdf-interchange,pdf-operators,pdf-shading,pdf-surface,tag-attributes,tag-stack}.c
}

# The archive's current versions, as a new Debian system installs them. Delete build-sysroot to update them.
download_sources() (
    [[ -f $sources/packages && $(<"$sources/packages") == "${source_packages[*]}" ]] && exit
    log_message "Downloading Debian's source packages into $sources"
    rm -rf "$sources" "$sysroot"
    mkdir -p "$sources"
    cd "$sources" || exit
    run_private_apt "$sources/apt" amd64 source "${source_packages[@]}"
    rm -rf apt
    echo "${source_packages[*]}" >packages
)

write_cross_file() {
    local content
    content="[binaries]
c = [$(printf "'%s', " "${windows_compiler[@]}")]
c_ld = 'lld'
ar = 'x86_64-w64-mingw32-ar'
strip = 'x86_64-w64-mingw32-strip'
windres = 'x86_64-w64-mingw32-windres'
pkg-config = 'pkg-config'

[built-in options]
prefer_static = true
c_link_args = ['-static', '-B/usr/lib/llvm-22/bin', '-L$sysroot/lib', '-lucrt', '-Wl,--gc-sections,--strip-all,--no-insert-timestamp']

[properties]
pkg_config_libdir = '$sysroot/lib/pkgconfig'
library_directories = ['$sysroot/lib']
needs_exe_wrapper = true

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'"
    # Meson reconfigures when the file's modification time changes.
    [[ -f $cross_file && $(<"$cross_file") == "$content" ]] || echo "$content" >"$cross_file"
}

# Builds each library whose recipe changed, and writes Meson's cross file.
prepare_sysroot() {
    local package recipe
    download_sources
    mkdir -p "$sysroot"/{include,lib/pkgconfig,recipes}
    write_cross_file
    ln -sfn /usr/include/stb "$sysroot/include/stb"
    for package in "${source_packages[@]}"; do
        recipe=$(declare -f create_library "build_$package" && echo "${windows_compiler[*]}")
        [[ -f $sysroot/recipes/$package && $(<"$sysroot/recipes/$package") == "$recipe" ]] && continue
        log_message "Building $package for Windows"
        (
            cd "$sources/$package"-*/ || exit
            "build_$package"
        )
        echo "$recipe" >"$sysroot/recipes/$package"
    done
}
