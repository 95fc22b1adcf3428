#!/usr/bin/env bash
# Installs the last commit as a user would, and from each kind of package, and uses them from elsewhere.
. "$(dirname "$0")/cli/lib.sh" /nonexistent
set -e
git clone -q "file://$ROOT" source
source/examples/quickstart.sh >shown
holds grep -q '^0,0.2357' shown
cmake -S source -B source/build -DCMOCKA= >/dev/null # as on a machine without cmocka
cmake --build source/build --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
cmake --install source/build --prefix "$PWD/installed" >/dev/null
(cd source/build && cpack >/dev/null)
mkdir packaged
tar -xzf source/build/tdpredict-*.tar.gz -C packaged --strip-components 1
dpkg-deb --extract source/build/tdpredict-*.deb debian
holds grep -q ldconfig <(dpkg-deb --ctrl-tarfile source/build/tdpredict-*.deb | tar -xO)
rm -rf source

for prefix in "$PWD/installed" "$PWD/packaged" "$PWD/debian/usr"; do
    holds cmp "$ROOT/LICENSE" "$prefix/share/doc/tdpredict/copyright"
    near "$("$prefix/bin/tdpredict" randomwalk --alpha 0.1 --episodes 100 | column 2 '$1 == 0 || $1 == 100')" '0.2357 0.0554' 0.01
    holds grep -q 'n\\-step' "$prefix/share/man/man1/tdpredict.1"
    # shellcheck disable=SC1091
    . "$prefix/share/bash-completion/completions/tdpredict"
    COMP_WORDS=(tdpredict control --method q) COMP_CWORD=3
    _tdpredict "$prefix/bin/tdpredict" q --method
    equal "${COMPREPLY[*]}" q-learning

    examples=$prefix/share/doc/tdpredict/examples
    read -ra flags < <(PKG_CONFIG_PATH=$(echo "$prefix"/lib*/pkgconfig) pkg-config --cflags --libs tdpredict)
    cc "$examples/own_env.c" "${flags[@]}" -o own_env
    cmake -S "$examples" -B "$prefix/examples" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build "$prefix/examples" >/dev/null
    equal "$(./own_env)" "$("$prefix/examples/own_env")"
    libraries=$(dirname "$prefix"/lib*/libtdpredict.so)
    cc "$examples/own_env.c" -I"$prefix/include" -L"$libraries" -Wl,-rpath,"$libraries" -ltdpredict -o shared_env
    holds grep -q "$libraries/libtdpredict.so.1" <(ldd shared_env)
    equal "$(./shared_env)" "$(./own_env)"
    near "$("$prefix/bin/tdpredict" solve "$prefix/examples/plugin.so" --set length=1 --set slip=0 --optimal | column 2)" 1
done
