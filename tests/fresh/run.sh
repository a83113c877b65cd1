#!/usr/bin/env bash
# Tries what a new user would, as an ordinary user in a minimal Debian root made by debootstrap.
# Each step starts from its own copy of that root. With no steps named, all four run.
#
#     sudo ./dev fresh [STEP...]
#
#     checkout   the README's two commands and `./dev package`, on the last commit, with sudo
#     deb        the .deb runs the examples
#     wheel      with only Python, the wheel runs the examples and the pages, and works under pipx
#                and uv
#     git        pip names the packages that a build lacks, and then installs from a git URL
#
#     ROOT       the minimal root, which is made if it is not there, and never changed
#     SUITE      bookworm by default; MIRROR names another package mirror
#     DIST       where the packages are, without `checkout`; build/dist by default
#     PAGES      the pages whose `sh` blocks the wheel runs
set -euo pipefail
work=$PWD/build/fresh
suite=${SUITE:-bookworm}
minimal=${ROOT:-$work/$suite}
dist=${DIST:-build/dist}
pages=${PAGES:-README.md docs/tutorial.md}

# Runs a command in the step's root. It pivots, since the kernel refuses user namespaces inside a
# chroot and the sandbox's tests need them. The mounts end with the namespace.
as_root() {
    # shellcheck disable=SC2016
    unshare --mount --propagation private bash -ec '
        mount --bind "$1" "$1" && cd "$1" && shift
        for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
        pivot_root . mnt && umount --lazy /mnt && cd /
        exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
            {PIP_CERT,SSL_CERT_FILE}=/etc/ssl/certs/ca-certificates.crt "$@"' bash "$root" "$@"
}

# Calls a function of user.sh there, in the user's home.
as_user() {
    as_root runuser -u user -- env -C /home/user bash /user.sh "$@"
}

install_packages() {
    as_root apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# A copy of the minimal root that has a user, and reaches the mirrors as this machine does.
new_root() {
    rm -rf --one-file-system "$root"
    cp -a "$minimal" "$root"
    cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
    if [[ -d /usr/local/share/ca-certificates ]]; then
        cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
    fi
    cp tests/fresh/user.sh "$root/"
    as_root useradd --create-home user
    as_root apt-get -qq update
}

give_checkout_and_sudo() {
    git clone --quiet --no-hardlinks . "$root/home/user/assay"
    as_root chown -R user: /home/user
    install_packages sudo
    echo "user ALL=(ALL) NOPASSWD: ALL" >"$root/etc/sudoers.d/user"
}

step_checkout() {
    give_checkout_and_sudo
    as_user use_checkout
    dist=$root/home/user/assay/build/dist
}

step_deb() {
    cp "$dist"/*.deb "$root/assay.deb"
    as_root apt-get -qq install /assay.deb >/dev/null
    as_user run_examples /usr/share/assay/examples assay
}

step_wheel() {
    mkdir "$root"/{dist,pages}
    cp "$dist"/*.whl "$root/dist/"
    cp -r tasks "$root/"
    local page
    for page in $pages; do python3 tests/pages.py "$page" >"$root/pages/${page##*/}"; done
    install_packages python3-venv
    as_user use_wheel
    as_user use_tool_installers
}

step_git() {
    give_checkout_and_sudo
    install_packages python3-venv git
    as_user use_git_url
}

(($#)) || set -- checkout deb wheel git
for step; do
    declare -F "step_$step" >/dev/null || { echo "there is no step '$step'; see $0" >&2 && exit 2; }
done
mkdir -p "$work"
if [[ ! -d $minimal ]]; then
    debootstrap --variant=minbase "$suite" "$minimal.unfinished" ${MIRROR:+"$MIRROR"}
    mv "$minimal.unfinished" "$minimal"
fi
for step; do
    root=$work/$step
    new_root
    "step_$step"
    echo "$step: passed in a minimal root"
done
