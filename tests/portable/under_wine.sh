#!/usr/bin/env bash
# Runs this folder's tests on Windows' own Python, under Wine. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache=$PWD/.cache/windows
python=$cache/python

for program in wine x86_64-w64-mingw32-gcc micromamba uv; do
  command -v "$program" >/dev/null || { echo "$program is missing. See docs/platforms.md." >&2; exit 1; }
done

export WINEPREFIX=$cache/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
export WINEPATH="Z:${python//\//\\};Z:${python//\//\\}\\Library\\bin"
# Wine's PowerShell is a stub that runs nothing.
export PORTABLE_TESTS_SHELL=cmd

mkdir -p "$cache"
if [ ! -e "$python/python.exe" ]; then
  micromamba create --yes --quiet --prefix "$python" --platform win-64 --channel conda-forge python=3.11
fi
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$library" ]; then
  wine winecfg -v win10
  [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" tests/portable/process_prng.c -ladvapi32
fi
uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
  --target "$python/Lib/site-packages" --constraints constraints.txt --reinstall-package toolrig . pytest pytest-timeout

# Ends this prefix's own Wine, with whatever a failed test left in it.
trap 'wineserver --kill || true' EXIT
# Python under Wine needs its standard streams to be pipes or a terminal.
true | env -u PYTHONDONTWRITEBYTECODE wine "$python/python.exe" -m pytest tests/portable --confcutdir tests/portable \
  -p toolrig.testing.plugin -p no:cacheprovider "$@" 2>&1 | cat
