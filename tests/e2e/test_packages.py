"""Installed outside the checkout, from a git URL, the tarball and the .deb, it pulls.

These are whole builds, so they are not optimised.  Nothing is installed in the system's folders.
"""

import os
import shutil
import subprocess

import pytest

from harness import ADA, BO, SOURCE, usage

pytestmark = pytest.mark.slow

JOBS = f"-j{os.cpu_count()}"
CONFIGURE = ["--quiet", "--disable-dependency-tracking", "CFLAGS=-O0"]


def run(folder, *command, **env):
    """Returns standard output."""
    clean = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    result = subprocess.run(command, cwd=folder, env=clean | env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """By way of a new repository, so that changes not yet committed are tested too."""
    origin = tmp_path / "origin.git"
    run(tmp_path, "git", "init", "--quiet", "--bare", origin)
    git = ["git", f"--git-dir={origin}", f"--work-tree={SOURCE}"]
    run(tmp_path, *git, "add", "--all")
    run(tmp_path, *git, "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "All")
    run(tmp_path, "git", "clone", "--quiet", origin.as_uri(), "clone")
    return tmp_path / "clone"


def install(tree, prefix):
    run(tree, "./configure", f"--prefix={prefix}", *CONFIGURE)
    run(tree, "make", JOBS, "install")
    shutil.rmtree(tree)


@pytest.fixture
def check_installed(node, make_leaf):
    group = ADA.manifest("dk.snak")
    post = BO.post(group)
    node.load(ADA.ripe(), BO.ripe(), group, post)
    leaf = make_leaf(node)

    def check(prefix):
        run(leaf.home, prefix / "bin/unseen-pull")
        assert post.id in run(leaf.home, prefix / "bin/unseen-ctl", "list")
        for name in usage.PROGRAMS:
            assert run(leaf.home, prefix / "bin" / name, "--version").startswith(name)
            assert list(prefix.glob(f"share/man/man1/{name}.1*"))
            assert (prefix / "share/bash-completion/completions" / name).is_file()

    return check


def test_from_a_git_url(clone, tmp_path, check_installed):
    prefix = tmp_path / "prefix"
    run(clone, "autoreconf", "--install")
    install(clone, prefix)
    check_installed(prefix)
    for variant in ("system", "user"):
        unit = prefix / "lib/systemd" / variant / "unseen-pull.service"
        assert f"ExecStart={prefix}/bin/unseen-pull --public\n" in unit.read_text()


def test_from_the_tarball_that_passed_distcheck(clone, tmp_path, check_installed):
    run(clone, "autoreconf", "--install")
    run(clone, "./configure", *CONFIGURE)
    run(clone, "make", JOBS, "distcheck", f"DISTCHECK_CONFIGURE_FLAGS={' '.join(CONFIGURE)}")
    (tarball,) = clone.glob("unseen-*.tar.gz")
    run(tmp_path, "tar", "-xf", tarball)
    (tree,) = tmp_path.glob("unseen-*")
    sources = run(clone, "git", "ls-files", "--", ":!.*").splitlines()
    assert [name for name in sources if not (tree / name).exists()] == []

    shutil.rmtree(clone)
    install(tree, tmp_path / "prefix")
    check_installed(tmp_path / "prefix")


def test_from_the_debian_package(clone, tmp_path, check_installed):
    package = run(clone, "contrib/debian/build", DEB_BUILD_OPTIONS="noopt nocheck").strip()
    assert "libsodium" in run(clone, "dpkg-deb", "--field", package, "Depends")
    root = tmp_path / "root"
    run(clone, "dpkg-deb", "--raw-extract", package, root)
    shutil.rmtree(clone)
    check_installed(root / "usr")

    assert "systemd-sysusers" in (root / "DEBIAN/postinst").read_text()
    assert "unseen-pull.timer" in (root / "DEBIAN/prerm").read_text()
    assert not (root / "DEBIAN/preinst").exists()  # which would stop the timer on an upgrade
    assert not (root / "etc").exists()
    (service,) = root.glob("**/systemd/system/unseen-push.service")
    assert "ExecStart=/usr/bin/unseen-push --min-age 120\n" in service.read_text()
    assert "passphrase:/etc/unseen.passphrase\n" in service.read_text()
