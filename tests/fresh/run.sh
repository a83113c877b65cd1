#!/usr/bin/env bash
# Runs the README's two commands, on the last commit, in a minimal Debian root made by debootstrap.
# Then installs the .deb in a second copy of that root, and runs an example as an ordinary user.
#
#     sudo ./dev fresh [SUITE]    # bookworm by default; MIRROR names another package mirror
set -euo pipefail
suite=${1:-bookworm}
work=$PWD/build/fresh

# inside ROOT COMMAND. It pivots, since the kernel refuses user namespaces inside a chroot and the
# sandbox's tests need them. The mounts end with the namespace.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --propagation private sh -ec '
        mount --bind "$1" "$1" && cd "$1"
        for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
        pivot_root . mnt && umount --lazy /mnt && cd /
        exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
            sh -ec "$2"' sh "$@"
}

# A copy of the minimal root that reaches the package mirrors as this machine does.
new_root() {
    rm -rf --one-file-system "$1"
    cp -a "$work/$suite" "$1"
    cp -L /etc/resolv.conf /etc/hosts "$1/etc/"
    if [[ -d /usr/local/share/ca-certificates ]]; then
        cp -rL /usr/local/share/ca-certificates "$1/usr/local/share/"
    fi
}

if [[ ! -d $work/$suite ]]; then
    mkdir -p "$work"
    debootstrap --variant=minbase "$suite" "$work/unfinished" ${MIRROR:+"$MIRROR"}
    mv "$work/unfinished" "$work/$suite"
fi

new_root "$work/developer"
git clone --quiet --no-hardlinks . "$work/developer/assay"
inside "$work/developer" 'cd assay; ./dev demo; ./dev test; ./dev package'

new_root "$work/user"
cp "$work"/developer/assay/build/dist/*.deb "$work/user/assay.deb"
# shellcheck disable=SC2016
inside "$work/user" '
    apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install /assay.deb >/dev/null
    useradd --create-home user && cd /home/user
    for task in /usr/share/assay/examples/summaries /usr/share/assay/examples/code; do
        runuser -u user -- assay run "$task/task.yaml" --outputs "$task"/outputs/*.jsonl
    done'
echo "passed in a minimal $suite root"
