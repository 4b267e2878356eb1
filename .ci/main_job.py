"""Mines, stores and queries a file of baskets through an installed module and its command.

Usage: python -I main_job.py SHOP.CSV [README.MD]

Given the README, it also runs its Python example, which needs the extra `pandas`.
"""

import csv
import gzip
import json
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import tallyset as ts

package = Path(ts.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not the installed package"
assert (package / "py.typed").is_file()
assert (package / "_core.pyi").is_file()

command = Path(sysconfig.get_path("scripts")) / ("tallyset" + sysconfig.get_config_var("EXE"))
program = command.read_bytes()
assert program.startswith((b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe")), "it is no native program"
assert b"__main__.py" not in program, "it only launches Python"

by_module = [sys.executable, "-I", "-m", "tallyset"]
assert subprocess.check_output([*by_module, "--version"]) == f"tallyset {ts.__version__}\n".encode()
assert subprocess.run([*by_module, "mine", "absent"], capture_output=True).returncode == 1

text = Path(sys.argv[1]).read_text(encoding="utf-8")
baskets = [row for row in csv.reader(text.splitlines()) if row]
Path("shop.csv.gz").write_bytes(gzip.compress(text.encode()))
expected = sum("pasta" in basket and "parmesan" not in basket for basket in baskets)
formula = "pasta & !parmesan"

ts.index("shop.csv.gz", min_count=20).save("module.tally")
assert ts.open("module.tally").query(formula) == (expected, expected)
assert ts.mine("module.tally").to_dict() == ts.mine(baskets, min_count=20).to_dict()

subprocess.run([command, "index", "shop.csv.gz", "-c20", "-o", "command.tally", "-q"], check=True)
assert Path("command.tally").read_bytes() == Path("module.tally").read_bytes()
answer = subprocess.check_output(
    [command, "query", "command.tally", formula, "-q", "--format=jsonl"]
)
assert json.loads(answer)["lower"] == expected

for readme in map(Path, sys.argv[2:]):
    # Wine lacks the call with which copytree would copy by default.
    examples = readme.with_name("examples")
    shutil.copytree(examples, "examples", copy_function=shutil.copyfile, dirs_exist_ok=True)
    [example] = re.findall(r"```python\n(.*?)```", readme.read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})

print("PASSED")
