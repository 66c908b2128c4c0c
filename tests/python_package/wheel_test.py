"""Packs this build as a wheel, and uses that in a new venv outside the checkout."""

import os
import re
import shutil
import sys
import sysconfig
import unittest
from pathlib import Path

from support import BUILD, SOURCE, Case


class Wheel(Case):
    def test_is_the_whole_set_up(self) -> None:
        pip = (
            os.environ["SKEIN_WHEEL_PYTHON"],
            "-m",
            "pip",
            "--isolated",
            "--no-cache-dir",
        )
        offline = ("--no-index", "--no-deps", "--no-build-isolation")
        plain = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        tools = {**plain, "PATH": os.environ["PATH"]}
        built = f"--config-settings=cmake.define.SKEIN_BUILT={BUILD}"
        self.output_of(*pip, "wheel", *offline, built, SOURCE, env=tools)
        (wheel,) = self.folder.glob("*.whl")
        self.assertRegex(wheel.name, r"^skein_profiler-[0-9.]+-cp310-abi3-linux_")

        venv = self.folder / "a venv"
        python = venv / "bin/python"
        self.output_of(sys.executable, "-m", "venv", "--without-pip", venv, env=plain)
        self.output_of(*pip, "--python", python, "install", *offline, wheel, env=plain)
        # For DuckDB.
        (packages,) = venv.glob("lib/python3.*/site-packages")
        (packages / "others.pth").write_text(sysconfig.get_path("platlib"))
        script = shutil.copy(Path(__file__).with_name("use_installed.py"), self.folder)
        printed = self.output_of(python, script, env=plain)
        self.assertEqual(
            printed, f"{venv}/libexec/skein/lib/libskein.so.1\n[(3,)]\n[(3,)]\n"
        )

        parts = venv / "libexec/skein"
        sources = {path.name for path in BUILD.glob("lib/skein/*.so")}
        self.assertEqual({path.name for path in parts.glob("lib/skein/*.so")}, sources)
        self.assertEqual(
            self.foreign_libraries(venv, packages / "skein/_native.abi3.so"), {"libc"}
        )
        needed = self.foreign_libraries(
            venv, parts / "bin/skein", *parts.glob("lib/skein/*.so")
        )
        self.assertEqual(needed, {"libc", "libgcc_s", "libm", "libstdc++"})
        typed = {path.name for path in (SOURCE / "src/python/skein").glob("*.*")}
        self.assertLessEqual(
            typed, {path.name for path in (packages / "skein").iterdir()}
        )

        self.output_of(
            *pip, "install", *offline, "--target", "target", wheel, env=plain
        )
        count = "import skein; print(len(list(skein.open('trace.skein').table('trace').rows())))"
        printed = self.output_of(
            sys.executable, "-c", count, env={**plain, "PYTHONPATH": "target"}
        )
        self.assertEqual(printed, "1\n")

    def foreign_libraries(self, venv: Path, *files: Path) -> set[str]:
        found = re.findall(r"(\S+?)\.so\S* => (.*)", self.output_of("ldd", *files))
        return {name for name, path in found if not path.startswith(str(venv))}


if __name__ == "__main__":
    unittest.main()
