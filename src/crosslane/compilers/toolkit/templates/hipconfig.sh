#!/bin/sh
# Where HIP is and what it is. CMake and Makefiles expect an answer with no line end.
prefix=@prefix@
[ $# -gt 0 ] || set -- --full
for question; do
    case $question in
    -p | --path | -R | --rocmpath) printf %s "$prefix" ;;
    -l | --hipclangpath) printf %s "$prefix/llvm/bin" ;;
    -P | --platform) printf amd ;;
    -c | --compiler) printf clang ;;
    -r | --runtime) printf rocclr ;;
    -v | --version) printf %s @hip_version@ ;;
    -C | --cpp_config) printf ' -I%s' "$prefix/include" ;;
    -n | --newline) echo ;;
    -f | --full | --check) printf 'HIP version: %s (crosslane)\nHIP_PATH: %s\n' @hip_version@ "$prefix" ;;
    *)
        echo "hipconfig: error: there is no option '$question'" >&2
        exit 2
        ;;
    esac
done
