# Installs what a step of .ci/run needs, unless it is there.

# need_debian PACKAGE...
need_debian() {
	if ! command -v apt-get >/dev/null; then
		echo "there is no apt here; this step expects what Debian calls: $*" >&2
		return
	fi
	local package sudo=env
	if ((EUID)); then sudo=sudo; fi
	for package; do
		if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
			$sudo apt-get update -qq
			$sudo DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
			return
		fi
	done
}

# need_conda PROGRAM VERSION puts that release of a conda-forge program on PATH.
need_conda() {
	local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mlp-ci/$1-$2
	PATH=$prefix/bin:$PATH
	if [[ $("$1" --version 2>/dev/null) == *" $2."* ]]; then return; fi
	if ! command -v micromamba >/dev/null; then
		echo "this step needs $1 $2: put that on PATH, or install micromamba, which then fetches it" >&2
		return 1
	fi
	micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2"
	hash -r
}

# need_python NAME PACKAGE... prints the path of a Python that has those conda-forge packages.
need_python() {
	local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mlp-ci/python-$1
	if [[ ! -x $prefix/bin/python ]]; then
		micromamba create -q -y -p "$prefix" -c conda-forge python=3.12 "${@:2}" >&2 || return
	fi
	echo "$prefix/bin/python"
}

# need_prefix PACKAGE VERSION prints the folder of that conda-forge package, and puts nothing on PATH.
need_prefix() {
	local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mlp-ci/$1-$2
	if [[ ! -d $prefix/bin ]]; then
		micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2" >&2 || return
	fi
	echo "$prefix"
}
