"""Install the project as a user would, in a clean environment outside the checkout, and use every front end.

The installation is read-only, its path has a space and an accent, and the console is cp1252.
Needs Java, and Qt's system libraries. Run: python .ci/installed.py [--git] [--python PATH]
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = {"idsvmr": "idsvmr", "gui/idsvmr_gui": "idsvmr_gui", "icons": "idsvmr_gui/icons"}
COMPILING = "Compiling the solver"
# File modes bind root too, once it gives up this right.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []


def run(*command, code=0, **options):
    """Return all that a command printed, having checked how it ended."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900, **options)
    output = done.stdout.decode("cp1252", "replace")
    assert done.returncode == code, f"{command} ended with {done.returncode}:\n{output}"
    assert "Traceback" not in output, output
    return output


def built_wheel(folder):
    """Build the source archive and, from that, the wheel, which must hold every file of the packages."""
    source = folder / "source"
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(ROOT, source, ignore=left_out)
    run(sys.executable, "-m", "build", "--outdir", folder, source)
    (wheel,) = folder.glob("*.whl")
    wanted = {
        f"{package}/{path.relative_to(source / home).as_posix()}"
        for home, package in PACKAGES.items()
        for path in (source / home).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == wanted, shipped ^ wanted
    shutil.rmtree(source)
    return wheel


class User:
    """Someone with an empty home, and an environment that they cannot change."""

    def __init__(self, folder, python):
        self.venv, self.home, self.work = folder / "program files", folder / "home", folder / "my work"
        self.home.mkdir()
        shutil.copytree(ROOT / "docs" / "tutorial", self.work)
        run(python, "-m", "venv", self.venv)
        self.environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ}
        self.environment |= {
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PYTHONIOENCODING": "cp1252",
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),  # only what is imported gets compiled
        }

    def install(self, *pip_command):
        allow_writing(self.venv, True)
        run(*pip_command, "--no-compile", cwd=self.work, env=without_python_path())
        allow_writing(self.venv, False)

    def idsvmr(self, line, code=0):
        print("idsvmr", line, flush=True)
        command = [*UNPRIVILEGED, self.venv / "bin" / "idsvmr", *shlex.split(line)]
        return run(*command, code=code, cwd=self.work, env=self.environment)

    def follow_advice(self, line):
        """Run a command that lacks its extra, and then the line that it suggests."""
        (error,) = self.idsvmr(line, code=1).splitlines()
        self.install(*shlex.split(error.partition("install it with: ")[2]))


def without_python_path():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def allow_writing(folder, allowed):
    run("chmod", "-R", "u+w" if allowed else "a-w", folder)


def use_without_extras(user):
    assert COMPILING in user.idsvmr("demo")
    assert list(user.home.rglob("*.nbc")), "the compiled solver is not kept in the user's home"
    user.idsvmr("fit january.csv -o deliveries.svm --keep customer")  # compiles leave-one-out too
    assert COMPILING not in user.idsvmr("fit february.csv -o february.svm --keep customer")
    user.idsvmr("plot deliveries.svm -o deliveries.png")
    assert "weka" in user.idsvmr("--help")
    assert "weka extra" in user.idsvmr("weka explorer january.csv", code=1)


def use_with_nowhere_to_keep_code(user):
    before = user.idsvmr("predict deliveries.svm march.csv").splitlines()
    allow_writing(user.home, False)
    after = user.idsvmr("predict deliveries.svm march.csv").splitlines()
    allow_writing(user.home, True)
    assert any(COMPILING in line for line in after)
    assert len(after) == len(before) + 1


def use_extras(user):
    user.follow_advice("weka install")
    assert "Weka has IDSVMR" in user.idsvmr("weka install")
    export = "gui --lesson unlearning --export lesson.gif"
    user.follow_advice(export)
    user.idsvmr(export)
    assert (user.work / "lesson.gif").read_bytes().startswith(b"GIF89a")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit by its URL, not a wheel")
    parser.add_argument("--python", default=sys.executable, help="the Python to install for")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="idsvmr é ") as name:
        folder = Path(name)
        project = f"git+{ROOT.as_uri()}" if options.git else built_wheel(folder)
        user = User(folder, options.python)
        user.install(user.venv / "bin" / "python", "-m", "pip", "install", project)
        use_without_extras(user)
        use_with_nowhere_to_keep_code(user)
        use_extras(user)
    print("The installed project works.")


if __name__ == "__main__":
    main()
